package dev.merapi.internal.ir;

import dev.merapi.internal.kernel.BlockShape;

/**
 * What a front end makes and an emitter takes: one kernel.
 *
 * @param warpSize the warp size that the code was built for
 */
public record KernelCode(Procedure entry, BlockShape shape, int warpSize) {}
