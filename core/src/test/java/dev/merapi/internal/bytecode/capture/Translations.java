package dev.merapi.internal.bytecode.capture;

import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.bytecode.JavaKernel;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.kernel.Invocation;
import java.util.function.Function;

/** The front end behind a tree of shapes, with no later stage and no disk. */
public final class Translations<K> {
    private final ShapeTree<K> shapes;

    public Translations(Target target, boolean boundsChecks, Function<KernelCode, K> finish) {
        this(target, boundsChecks, finish, ShapeTree.CAPACITY);
    }

    Translations(Target target, boolean boundsChecks, Function<KernelCode, K> finish, int capacity) {
        shapes = new ShapeTree<>(
                root -> {
                    Transcript host = new Transcript(null, root, root);
                    KernelCode code = JavaKernel.translate(host, target, boundsChecks);
                    return new ShapeTree.Compiled<>(() -> finish.apply(code), host.shape());
                },
                capacity);
    }

    public Bound<K> bind(Invocation invocation) {
        return shapes.bind(invocation);
    }
}
