package dev.merapi.internal.ir.pass;

import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.ir.KnownBits;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Verifier;
import dev.merapi.internal.ir.pass.Simplification.Unroll;

/** Runs the passes in their order. The device's own compiler does the rest. */
public final class Optimizer {
    /** Promotion can reveal more to unroll and to promote, as when a variable holds another's address. */
    private static final int MAX_PROMOTIONS = 6;

    private Optimizer() {}

    /** Rewrites the kernel and its callees in place. The kernel's parameters stay, used or not. */
    public static void optimize(KernelCode code) {
        // A kernel of a fixed block shape is tuned by hand, and its loops stay as they are written.
        boolean overlapTrips = code.target().has(Target.Feature.OVERLAPPED_TRIPS)
                && code.shape().threads() == 0;
        Procedure kernel = code.entry();
        Inlining.run(kernel);
        Splitting.run(kernel, widestAccess(code));
        optimize(kernel, code, overlapTrips);
        for (Procedure callee : kernel.withCallees()) {
            if (!callee.isKernel()) optimize(callee, code, false);
        }
    }

    private static void optimize(Procedure procedure, KernelCode code, boolean overlapTrips) {
        assert verified(procedure);
        Pruning.run(procedure);
        simplify(procedure, code, Unroll.NEVER);
        IfConversion.run(procedure);
        simplify(procedure, code, Unroll.WHOLLY);
        for (int round = 0; round < MAX_PROMOTIONS && Promotion.run(procedure); round++) {
            Pruning.run(procedure);
            simplify(procedure, code, Unroll.WHOLLY);
        }
        if (IfConversion.run(procedure)) simplify(procedure, code, Unroll.NEVER);
        boolean checks = hasChecks(procedure);
        if (checks && ProvedChecks.run(procedure, known(procedure, code))) simplify(procedure, code, Unroll.NEVER);
        if (overlapTrips && CountedLoop.occursIn(procedure)) simplify(procedure, code, Unroll.PARTLY);
        if (checks) {
            if (CheckMerging.run(procedure, known(procedure, code))) simplify(procedure, code, Unroll.NEVER);
            FaultSinking.run(procedure);
        }
        ConstantDivision.run(procedure);
        if (widestAccess(code) > 0) AccessMerging.run(procedure, known(procedure, code), widestAccess(code));
        assert verified(procedure);
    }

    private static int widestAccess(KernelCode code) {
        return code.target().has(Target.Feature.WIDE_ACCESSES) ? Target.WIDE_ACCESS_BYTES : 0;
    }

    private static boolean hasChecks(Procedure procedure) {
        for (Block block : procedure.blocks()) {
            if (block.terminator() instanceof Terminator.Fault) return true;
        }
        return false;
    }

    private static KnownBits known(Procedure procedure, KernelCode code) {
        return new KnownBits(procedure, code.shape(), code.warpSize());
    }

    private static void simplify(Procedure procedure, KernelCode code, Unroll unroll) {
        Simplification.run(procedure, new KnownBits(code.shape(), code.warpSize()), unroll);
        Pruning.run(procedure);
    }

    private static boolean verified(Procedure procedure) {
        Verifier.verify(procedure);
        return true;
    }
}
