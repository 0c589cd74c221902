package dev.merapi.internal.ir;

import static dev.merapi.internal.ir.Effect.ATOMIC;
import static dev.merapi.internal.ir.Effect.CALLS;
import static dev.merapi.internal.ir.Effect.CONVERGES_BLOCK;
import static dev.merapi.internal.ir.Effect.CONVERGES_WARP;
import static dev.merapi.internal.ir.Effect.DIFFERS;
import static dev.merapi.internal.ir.Effect.FAULTS;
import static dev.merapi.internal.ir.Effect.HINTS;
import static dev.merapi.internal.ir.Effect.ORDERS;
import static dev.merapi.internal.ir.Effect.PINNED;
import static dev.merapi.internal.ir.Effect.RECURSES;
import static dev.merapi.internal.ir.Effect.REPORTS;
import static dev.merapi.internal.ir.Effect.SLOW;

import dev.merapi.internal.kernel.Coordinate;
import dev.merapi.internal.kernel.Space;
import java.util.ArrayList;
import java.util.List;

/** What an operation does. {@link #of} is the one table of that: passes, analyses and emitters keep no lists of their own. */
public final class Effects {
    /**
     * One way in which an operation reaches memory.
     *
     * @param operand the index of the operand that is the address, or {@link #INSIDE}
     */
    public record Reach(Space space, int operand, boolean reads, boolean writes) {
        /** A function computes the address. */
        public static final int INSIDE = -1;
    }

    static final Effects NONE = new Effects(0, List.of());

    private static final int HARMLESS = DIFFERS.bit | SLOW.bit | CALLS.bit | RECURSES.bit;

    private final int flags;
    private final List<Reach> reaches;

    private Effects(int flags, List<Reach> reaches) {
        this.flags = flags;
        this.reaches = reaches;
    }

    public static Effects of(Op op) {
        return switch (op) {
            case Op.Const _ -> NONE;
            case Op.Binary binary -> binary.divides() ? NONE.with(SLOW) : NONE;
            case Op.Unary unary -> unary == Op.Unary.SQRT ? NONE.with(SLOW) : NONE;
            case Op.Lanewise _, Op.Address _, Op.Bounded _, Op.Pack _, Op.Extract _, Op.Insert _ -> NONE;
            case Op.Position position -> position.coordinate() == Coordinate.THREAD_INDEX ? NONE.with(DIFFERS) : NONE;
            case Op.LaneIndex _ -> NONE.with(DIFFERS);
            case Op.Parameter _, Op.Result _ -> NONE.with(PINNED);
            case Op.Load load -> at(load.space(), true, false);
            case Op.ReadOnlyLoad _ -> at(Space.GLOBAL, true, false);
            case Op.Store store -> at(store.space(), false, true);
            case Op.AtomicLoad load -> at(load.space(), true, false).with(ATOMIC);
            case Op.AtomicStore store -> at(store.space(), false, true).with(ATOMIC);
            case Op.Atomic update -> at(update.space(), true, true).with(ATOMIC);
            case Op.CompareAndExchange update -> at(update.space(), true, true).with(ATOMIC);
            case Op.Prefetch _ -> at(Space.GLOBAL, false, false).with(HINTS);
            case Op.Fence _ -> NONE.with(ORDERS);
            case Op.Barrier _ -> NONE.with(CONVERGES_BLOCK).with(ORDERS);
            case Op.WarpBarrier _ -> NONE.with(CONVERGES_WARP).with(ORDERS);
            case Op.Shuffle _, Op.Ballot _ -> NONE.with(CONVERGES_WARP);
            // It needs the whole warp, but no pass moves a load, and one that nothing uses must be free to go.
            case Op.TileLoad _ -> at(Space.SHARED, true, false).with(DIFFERS);
            case Op.WarpProduct _ -> NONE.with(CONVERGES_WARP);
            case Op.GroupProduct _ -> NONE.with(CONVERGES_WARP).with(ORDERS);
            case Op.BoxCopy _ -> at(Space.GLOBAL, true, false).with(ORDERS);
            case Op.Handshake _ -> NONE.with(ORDERS);
            case Op.Independent _ -> NONE.with(HINTS);
            case Op.MaskedLoad _ -> at(Space.GLOBAL, true, false);
            case Op.MaskedStore _ -> at(Space.GLOBAL, false, true);
            case Op.Simd simd -> simd == Op.Across.RANK || simd instanceof Op.Prefix ? NONE.with(PINNED) : NONE;
            case Op.Faulted _, Op.Recovered _, Op.Print _ -> NONE.with(REPORTS);
            case Op.Call call -> call.callee().effects().with(CALLS);
        };
    }

    static Effects of(Terminator end) {
        return end instanceof Terminator.Fault ? NONE.with(FAULTS) : NONE;
    }

    /** An access at the address that is the first operand. */
    private static Effects at(Space space, boolean reads, boolean writes) {
        return new Effects(0, List.of(new Reach(space, 0, reads, writes)));
    }

    Effects with(Effect effect) {
        return new Effects(flags | effect.bit, reaches);
    }

    /** These effects of a function, and those that its caller sees of one more instruction in it. */
    Effects including(Effects inner, boolean withPrivateMemory) {
        List<Reach> all = reaches;
        for (Reach reach : inner.reaches) {
            // Tables never change, so reading them is no effect.
            if (reach.space == Space.CONSTANT || (reach.space == Space.PRIVATE && !withPrivateMemory)) continue;
            if ((reach.reads && !reaches(all, reach.space, false))
                    || (reach.writes && !reaches(all, reach.space, true))) {
                all = new ArrayList<>(all);
                all.add(new Reach(reach.space, Reach.INSIDE, reach.reads, reach.writes));
            }
        }
        int union = flags | (inner.flags & ~PINNED.bit);
        return union == flags && all.size() == reaches.size() ? this : new Effects(union, List.copyOf(all));
    }

    private static boolean reaches(List<Reach> reaches, Space space, boolean writing) {
        for (Reach reach : reaches) {
            if (reach.space == space && (writing ? reach.writes : reach.reads)) return true;
        }
        return false;
    }

    public boolean has(Effect effect) {
        return (flags & effect.bit) != 0;
    }

    public List<Reach> reaches() {
        return reaches;
    }

    public boolean reads(Space space) {
        return reaches(reaches, space, false);
    }

    public boolean writes(Space space) {
        return reaches(reaches, space, true);
    }

    public boolean touches(Space space) {
        return reads(space) || writes(space);
    }

    public boolean reads() {
        for (Reach reach : reaches) {
            if (reach.reads) return true;
        }
        return false;
    }

    public boolean writes() {
        for (Reach reach : reaches) {
            if (reach.writes) return true;
        }
        return false;
    }

    /** Whether other threads must reach it together with this one. */
    public boolean converges() {
        return has(CONVERGES_BLOCK) || has(CONVERGES_WARP);
    }

    /** Whether its result may show what another thread has just done. */
    public boolean polls() {
        return has(ATOMIC) && reads();
    }

    /** Whether equal operands give a thread an equal result, with no effect. Such a value may be merged or repeated. */
    public boolean isPure() {
        return (flags & ~HARMLESS) == 0 && reaches.isEmpty();
    }

    /** Whether it may also run where it did not, such as before the branch that guards it. */
    public boolean mayMove() {
        return isPure() && !has(CALLS);
    }

    /** Whether it has no effect apart from plain reads and writes. */
    public boolean isPlain() {
        return (flags & ~(HARMLESS | PINNED.bit)) == 0;
    }

    /** Whether loads and stores may move across it. */
    public boolean letsAccessesPass() {
        return (flags & (ORDERS.bit | FAULTS.bit | REPORTS.bit)) == 0 && !reads() && !writes();
    }

    /** Whether it must stay although nothing uses its result. */
    public boolean mustStay() {
        return !isPlain() || writes();
    }
}
