package dev.merapi.internal.compile;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.artifact.Artifact;
import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.bytecode.capture.Bound;
import dev.merapi.internal.bytecode.capture.ShapeTree;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.kernel.Invocation;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The kernels of lambdas for one target. Each shape of captured objects is compiled once, or taken from the disk. After
 * that, a launch only checks classes and copies values. A shape and its kernel are dropped when it has long been unused and
 * room is needed, or with a class loader that it names.
 *
 * @param <K> what the caller makes of an artifact
 */
public final class LambdaKernels<K> {
    private final Target target;
    private final boolean boundsChecks;
    private final Consumer<KernelSource> watcher;
    private final Function<Artifact, K> adopt;
    private final ShapeTree<K> shapes = new ShapeTree<>(this::findOrCompile, ShapeTree.CAPACITY);

    /**
     * Makes one.
     *
     * @param watcher is shown each new shape, with no lock held
     * @param adopt is called once for each shape. Other threads with that shape wait for it, so it must run no user code.
     */
    public LambdaKernels(
            Target target, boolean boundsChecks, Consumer<KernelSource> watcher, Function<Artifact, K> adopt) {
        this.target = target;
        this.boundsChecks = boundsChecks;
        this.watcher = watcher;
        this.adopt = adopt;
    }

    /**
     * The kernel that runs {@link Invocation#run}, with this invocation's values. It may run the user's static initializers.
     *
     * @throws ComputeException if the code cannot run on the target
     */
    public Bound<K> bind(Invocation invocation) {
        return shapes.bind(invocation);
    }

    private ShapeTree.Compiled<K> findOrCompile(Object root) {
        Invocation invocation = (Invocation) root;
        if (target.isIdle()) {
            Outline outline = new Outline(invocation);
            return new ShapeTree.Compiled<>(() -> adopt.apply(outline.artifact()), outline.shape());
        }
        KernelSource.Lambda source = new KernelSource.Lambda(invocation, boundsChecks);
        Lookup lookup = new Lookup(ArtifactFormat.describe(target) + " " + boundsChecks, invocation, invocation.body());
        Artifact stored = lookup.find(ArtifactFormat.FORMAT);
        Supplier<K> finish = stored != null ? () -> adopt.apply(stored) : compile(source, lookup);
        watcher.accept(source);
        return new ShapeTree.Compiled<>(finish, lookup.transcript().shape());
    }

    /** Runs the front end, and leaves the rest to whichever thread with this shape comes first. */
    private Supplier<K> compile(KernelSource.Lambda source, Lookup lookup) {
        Warmup.race(target);
        KernelCode code = source.translate(lookup.transcript(), target);
        return () -> {
            Artifact artifact = Compiler.finish(code);
            lookup.store(artifact, ArtifactFormat.FORMAT);
            return adopt.apply(artifact);
        };
    }
}
