package dev.merapi.internal.emit.ptx;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Scalar;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds a word of narrow lanes without putting it together lane by lane: it was loaded so, or one instruction makes it. */
final class PtxWords {
    /** The NaN of {@code BFloat16.of}, twice. It lies between infinity and the hardware's NaN. */
    private static final String BFLOAT_NANS = "0x7fc07fc0";

    private final Assembler out;
    private final int target;

    PtxWords(Assembler out, int target) {
        this.out = out;
        this.target = target;
    }

    /** The register that a vector's load puts one of its words in. */
    String loaded(Value vector, int word) {
        return out.part(vector, -1 - word, Type.I32);
    }

    /** A register with the low bits of two or four values side by side, or null if there is no short way. */
    @Nullable
    String of(List<Value> lanes) {
        Value first = bare(lanes.getFirst());
        if (first.op() instanceof Op.Extract(int lane))
            return isLoaded(lanes, first.operand(0), lane) ? loaded(first.operand(0), lane / lanes.size()) : null;
        Value second = bare(lanes.getLast());
        if (lanes.size() != 2 || !first.op().equals(second.op())) return null;
        if (first.op() == Op.Convert.TO_BFLOAT) return bfloats(first.operand(0), second.operand(0));
        if (first.op() != Op.Convert.TO_HALF || target < 80) return null;
        return out.compute(
                Type.I32, "cvt.rn.f16x2.f32", out.register(second.operand(0)), out.register(first.operand(0)));
    }

    String bfloats(Value low, Value high) {
        String pair = out.compute(Type.I32, "cvt.rn.bf16x2.f32", out.register(high), out.register(low));
        String nans = out.compute(Type.I32, "mov.b32", BFLOAT_NANS);
        return target >= 90
                ? out.compute(Type.I32, "min.s16x2", pair, nans)
                : out.compute(Type.I32, "vmin2.s32.s32.s32", pair, nans, pair);
    }

    private static boolean isLoaded(List<Value> lanes, Value vector, int first) {
        Scalar scalar = switch (vector.op()) {
            case Op.Load load -> load.scalar();
            case Op.ReadOnlyLoad load -> load.scalar();
            default -> Scalar.INT;
        };
        if (scalar.bytes() * lanes.size() != Integer.BYTES || first % lanes.size() != 0) return false;
        for (int i = 0; i < lanes.size(); i++) {
            Value lane = bare(lanes.get(i));
            if (!lane.op().equals(new Op.Extract(first + i)) || !lane.operand(0).equals(vector)) return false;
        }
        return true;
    }

    private static Value bare(Value lane) {
        return lane.op() == Op.Convert.SHORT ? lane.operand(0) : lane;
    }
}
