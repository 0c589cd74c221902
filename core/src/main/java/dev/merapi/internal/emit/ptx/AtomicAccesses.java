package dev.merapi.internal.emit.ptx;

import static dev.merapi.internal.emit.ptx.Assembler.signed;
import static dev.merapi.internal.emit.ptx.Assembler.unsigned;
import static dev.merapi.internal.emit.ptx.Assembler.untyped;

import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.emit.HostAtomics;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.AtomicKind;
import dev.merapi.internal.kernel.Scope;
import dev.merapi.internal.kernel.Space;

/** Prints relaxed atomics, whose scope is all threads that reach the memory, and fences. */
final class AtomicAccesses {
    /**
     * The hardware's float addition in global memory flushes subnormal inputs and results to zero. With an addend of at
     * least this magnitude, a subnormal input is lost in rounding anyway, and no sum is subnormal.
     */
    private static final float EXACT_ADDEND = 0x1p-101f;

    private final Assembler out;
    private final PtxAccesses accesses;
    private final Target target;

    AtomicAccesses(Assembler out, PtxAccesses accesses, Target target) {
        this.target = target;
        this.out = out;
        this.accesses = accesses;
    }

    private String relaxed(Space space, Value atomic) {
        String scope =
                space == Space.SHARED ? "cta" : HostAtomics.needsSystemScope(target, space, atomic) ? "sys" : "gpu";
        return ".relaxed." + scope + PtxAccesses.suffix(space);
    }

    void load(Space space, Value value) {
        out.op(
                "ld" + relaxed(space, value) + untyped(value.type()),
                out.register(value),
                accesses.address(space, value));
    }

    void store(Space space, Value value) {
        Value stored = value.operand(1);
        out.op(
                "st" + relaxed(space, value) + untyped(stored.type()),
                accesses.address(space, value),
                out.register(stored));
    }

    void compareAndExchange(Space space, Value value) {
        out.op(
                "atom" + relaxed(space, value) + ".cas" + untyped(value.type()),
                out.register(value),
                accesses.address(space, value),
                out.operand(value.operand(1)),
                out.operand(value.operand(2)));
    }

    void update(Space space, AtomicKind kind, Value value) {
        Type type = value.type();
        String operation = relaxed(space, value)
                + switch (kind) {
                    case ADD -> ".add" + (type.isFloat() ? signed(type) : unsigned(type));
                    case MIN -> ".min" + signed(type);
                    case MAX -> ".max" + signed(type);
                    case UNSIGNED_MIN -> ".min" + unsigned(type);
                    case UNSIGNED_MAX -> ".max" + unsigned(type);
                    case AND -> ".and" + untyped(type);
                    case OR -> ".or" + untyped(type);
                    case XOR -> ".xor" + untyped(type);
                    case EXCHANGE -> ".exch" + untyped(type);
                };
        String address = accesses.address(space, value);
        String operand = out.register(value.operand(1));
        boolean wanted = out.isUsed(value) || kind == AtomicKind.EXCHANGE;
        boolean flushes = kind == AtomicKind.ADD && type == Type.F32 && space == Space.GLOBAL;
        String done = out.newLabel();
        if (flushes) addIfTiny(value, address, operand, done);
        if (wanted) out.op("atom" + operation, out.register(value), address, operand);
        else out.op("red" + operation, address, operand);
        if (flushes) out.label(done);
    }

    /** Adds a tiny addend by compare-and-swap and jumps to {@code done}; falls through for any other. */
    private void addIfTiny(Value value, String address, String addend, String done) {
        String old = out.register(value);
        String large = out.newLabel();
        String retry = out.newLabel();
        String limit = Assembler.immediate(Type.F32, Float.floatToRawIntBits(EXACT_ADDEND));
        out.op(
                "@" + out.compute(Type.BOOL, "setp.geu.f32", out.compute(Type.F32, "abs.f32", addend), limit) + " bra",
                large);
        out.op("ld" + relaxed(Space.GLOBAL, value) + ".b32", old, address);
        out.label(retry);
        String expected = out.compute(Type.I32, "mov.b32", old);
        String sum = out.compute(Type.F32, "add.rn.f32", expected, addend);
        // Adding zero is common and changes nothing, so it must not contend.
        out.op("@" + out.compute(Type.BOOL, "setp.eq.b32", sum, expected) + " bra", done);
        out.op("atom" + relaxed(Space.GLOBAL, value) + ".cas.b32", old, address, expected, sum);
        out.op("@" + out.compute(Type.BOOL, "setp.ne.b32", old, expected) + " bra", retry);
        out.op("bra", done);
        out.label(large);
    }

    void fence(Scope scope) {
        out.op(
                switch (scope) {
                    case BLOCK -> "fence.acq_rel.cta";
                    case DEVICE -> "fence.acq_rel.gpu";
                    case SYSTEM -> "fence.acq_rel.sys";
                });
    }
}
