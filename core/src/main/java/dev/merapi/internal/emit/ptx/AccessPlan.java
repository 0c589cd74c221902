package dev.merapi.internal.emit.ptx;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.KnownBits;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Sums;
import dev.merapi.internal.ir.Sums.Sum;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.Variable;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides how a procedure reaches memory. Addresses that differ by a constant share one register, and neighbouring
 * loads or stores of one block become one access of up to 16 bytes where their alignment is proved.
 */
final class AccessPlan {
    private static final int MAX_BYTES = 16;
    private static final int MIN_BYTES = 4;

    /** The hardware's address offsets have 24 bits. */
    private static final int MAX_OFFSET = 1 << 23;

    /** Bounds the search for an address to share, and for accesses to merge, so that planning takes linear time. */
    private static final int MAX_CANDIDATES = 16;

    /** An address as a value plus a constant. */
    record Place(Value base, long offset) {}

    /** A load or a store within a vector, at {@code offset} bytes from its start. */
    record Member(Value access, int offset, Scalar scalar) {}

    /** Accesses that happen together, at the position of {@code leader}: the first load, or the last store. */
    record Vector(Member leader, int bytes, List<Member> members) {}

    private record Anchor(Value address, long constant, Block block) {}

    private record Pending(Value access, int position, Scalar scalar) {}

    /** Accesses of one kind whose addresses differ by constants, and that may all move to any one of their positions. */
    private record Run(boolean stores, Space space, Map<Value, Long> terms, NavigableMap<Long, Pending> accesses) {}

    private final Sums sums;
    private final Dominators dominators;
    private final Map<Type, Map<Map<Value, Long>, Deque<Anchor>>> anchors = new HashMap<>();
    private final Map<Value, Place> places = new HashMap<>();
    private final Map<Value, Vector> vectors = new HashMap<>();
    private final List<Run> open = new ArrayList<>();

    AccessPlan(Procedure procedure, KnownBits known) {
        sums = new Sums(known);
        dominators = new Dominators(procedure);
        for (Block block : procedure.blocks()) {
            int position = 0;
            for (Value value : block.body()) {
                switch (value.op()) {
                    case Op.Load(Space space, Scalar scalar) ->
                        add(block, false, space, new Pending(value, position++, scalar));
                    case Op.Store(Space space, Scalar scalar) ->
                        add(block, true, space, new Pending(value, position++, scalar));
                    case Op.AtomicLoad _, Op.AtomicStore _, Op.Atomic _, Op.CompareAndExchange _ -> {
                        anchor(block, value);
                        close(_ -> true);
                    }
                    case Op.Prefetch _ -> anchor(block, value);
                    default -> {
                        if (!value.effects().isPure()
                                && !(value.op() instanceof Op.Shuffle || value.op() instanceof Op.Ballot))
                            close(_ -> true);
                    }
                }
            }
            close(_ -> true);
        }
    }

    Place place(Value access) {
        return Objects.requireNonNull(places.get(access));
    }

    @Nullable
    Vector vector(Value access) {
        return vectors.get(access);
    }

    private Sum anchor(Block block, Value access) {
        Value address = access.operand(0);
        Sum sum = sums.of(address);
        Deque<Anchor> earlier = anchors.computeIfAbsent(address.type(), _ -> new HashMap<>())
                .computeIfAbsent(sum.terms(), _ -> new ArrayDeque<>());
        for (Anchor anchor : earlier) {
            long offset = sum.constant() - anchor.constant;
            if (-MAX_OFFSET < offset && offset < MAX_OFFSET && dominators.dominates(anchor.block, block)) {
                places.put(access, new Place(anchor.address, offset));
                return sum;
            }
        }
        if (earlier.size() == MAX_CANDIDATES) earlier.removeLast();
        earlier.addFirst(new Anchor(address, sum.constant(), block));
        places.put(access, new Place(address, 0));
        return sum;
    }

    private void add(Block block, boolean store, Space space, Pending access) {
        Sum sum = anchor(block, access.access);
        close(run -> run.space == space && ends(run, store, sum, access.scalar.bytes()));
        for (Run run : open) {
            if (run.stores == store && run.space == space && run.terms.equals(sum.terms())) {
                run.accesses.putIfAbsent(sum.constant(), access);
                return;
            }
        }
        if (open.size() == MAX_CANDIDATES) merge(open.removeFirst());
        open.add(new Run(store, space, sum.terms(), new TreeMap<>(Map.of(sum.constant(), access))));
    }

    /** Whether an access keeps a run's later loads from moving up past it, or its earlier stores from moving down. */
    private static boolean ends(Run run, boolean store, Sum address, int bytes) {
        if (!store && !run.stores) return false;
        if (!run.terms.equals(address.terms())) {
            Variable mine = variable(run.terms);
            Variable theirs = variable(address.terms());
            return mine == null || theirs == null || mine.equals(theirs);
        }
        if (!run.stores) return true;
        Map.Entry<Long, Pending> below = run.accesses.lowerEntry(address.constant() + bytes);
        return below != null && below.getKey() + below.getValue().scalar.bytes() > address.constant();
    }

    /** The one variable that an address is based on, if that is plain. */
    private static @Nullable Variable variable(Map<Value, Long> terms) {
        Variable found = null;
        for (Map.Entry<Value, Long> term : terms.entrySet()) {
            if (term.getKey().op() instanceof Op.Address(Variable variable)) {
                if (found != null || term.getValue() != 1) return null;
                found = variable;
            }
        }
        return found;
    }

    private void close(Predicate<Run> condition) {
        open.removeIf(run -> {
            boolean ends = condition.test(run);
            if (ends) merge(run);
            return ends;
        });
    }

    private void merge(Run run) {
        if (run.accesses.size() < 2) return;
        for (int bytes = Math.min(MAX_BYTES, sums.alignment(run.terms)); bytes >= MIN_BYTES; bytes /= 2) {
            for (long start : List.copyOf(run.accesses.keySet())) {
                if (start % bytes == 0 && start < start + bytes) merge(run, start, bytes);
            }
        }
    }

    private void merge(Run run, long start, int bytes) {
        Map<Long, Pending> window = run.accesses.subMap(start, start + bytes);
        // Padding between fields may be read. In shared memory a gap may be another thread's, which would be a race.
        boolean gapsAllowed = !run.stores && run.space != Space.SHARED;
        List<Member> members = new ArrayList<>();
        List<Integer> positions = new ArrayList<>();
        int end = 0;
        for (Map.Entry<Long, Pending> entry : window.entrySet()) {
            int offset = (int) (entry.getKey() - start);
            Pending pending = entry.getValue();
            if (offset < end || (offset > end && !gapsAllowed) || offset % pending.scalar.bytes() != 0) return;
            members.add(new Member(pending.access, offset, pending.scalar));
            positions.add(pending.position);
            end = offset + pending.scalar.bytes();
        }
        if (members.size() < 2 || end != bytes) return;
        Member leader =
                members.get(positions.indexOf(run.stores ? Collections.max(positions) : Collections.min(positions)));
        Vector vector = new Vector(leader, bytes, members);
        for (Member member : members) vectors.put(member.access, vector);
        window.clear();
    }
}
