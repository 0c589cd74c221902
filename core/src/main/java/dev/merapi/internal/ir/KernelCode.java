package dev.merapi.internal.ir;

import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.kernel.BlockShape;

/** What a front end makes and an emitter takes: one kernel, built for one target. */
public record KernelCode(Procedure entry, BlockShape shape, Target target, UsualArguments usual) {
    public KernelCode(Procedure entry, BlockShape shape, Target target) {
        this(entry, shape, target, UsualArguments.NONE);
    }

    public int warpSize() {
        return target.warpSize();
    }
}
