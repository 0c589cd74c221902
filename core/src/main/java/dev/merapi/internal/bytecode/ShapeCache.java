package dev.merapi.internal.bytecode;

import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.kernel.Invocation;
import dev.merapi.kernel.KernelBody;
import java.util.function.Function;

/**
 * Compiles each shape of captured objects once. After that, a launch only checks classes and copies values. A shape
 * and its result are dropped when it has long been unused and room is needed, or with a class loader that it names.
 *
 * @param <K> what the caller makes of a kernel's code
 */
public final class ShapeCache<K> {
    private static final Callee RUN = new Callee(Invocation.class, "run", "()V");

    private final Target target;
    private final Compilation.Settings settings;
    private final Function<KernelCode, K> finish;
    private final ShapeTree<K> shapes;

    /**
     * {@code finish} is called once for each shape, with code that has not been optimized. Other threads with that
     * shape wait for it, so it must run no user code.
     */
    public ShapeCache(Target target, boolean boundsChecks, Function<KernelCode, K> finish) {
        this(target, boundsChecks, finish, ShapeTree.CAPACITY);
    }

    ShapeCache(Target target, boolean boundsChecks, Function<KernelCode, K> finish, int capacity) {
        this.shapes = new ShapeTree<>(root -> compile((Invocation) root), capacity);
        this.settings = new Compilation.Settings(target.warpSize(), boundsChecks, null);
        this.finish = finish;
        this.target = target;
    }

    /**
     * The kernel that runs {@link Invocation#run}, with this invocation's values.
     *
     * @throws ComputeException if the code cannot run on a device
     */
    public Bound<K> bind(Invocation invocation, Runnable ifNew) {
        Bound<K> known = shapes.find(invocation);
        if (known != null) return known;
        Bound<K> made = shapes.bind(invocation);
        ifNew.run();
        return made;
    }

    public Bound<K> bind(Invocation invocation) {
        return shapes.bind(invocation);
    }

    private ShapeTree.Compiled<K> compile(Invocation invocation) {
        Block entry = new Block();
        Compilation compilation = new Compilation(entry, settings, new Procedures());
        Datum root = compilation.captures.root(invocation);
        if (compilation.run(() -> compilation.calls.invokeVirtual(RUN, root)) != null) compilation.out.returns();
        Procedure procedure = Procedure.kernel(nameOf(invocation.body()), entry);
        KernelCode code = new KernelCode(procedure, invocation.shape(), target);
        return new ShapeTree.Compiled<>(() -> finish.apply(code), compilation.captures);
    }

    /** The class and the method in which the body was written. */
    private static String nameOf(KernelBody body) {
        if (!Closure.isLambda(body.getClass())) return shortName(body.getClass());
        Callee target = Closure.of(body).target;
        String method = target.name;
        int end = method.indexOf('$', "lambda$".length());
        if (method.startsWith("lambda$") && end > 0) method = method.substring("lambda$".length(), end);
        return String.join(".", shortName(target.owner), method);
    }

    private static String shortName(Class<?> type) {
        return type.getName().substring(type.getName().lastIndexOf('.') + 1);
    }
}
