package dev.merapi.internal.ir.pass.memory;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.KnownBits;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Sums;
import dev.merapi.internal.ir.Sums.Sum;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.Variable;
import dev.merapi.internal.ir.pass.memory.WideAccess.Member;
import dev.merapi.internal.ir.pass.simplify.Pruning;
import dev.merapi.internal.ir.pass.simplify.Substitution;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Turns neighbouring loads or stores of one block into one {@link WideAccess}, where their alignment is proved. */
public final class AccessMerging {
    /** Bounds the search for accesses to merge, so that it takes linear time. */
    private static final int MAX_RUNS = 16;

    private record Pending(Value access, int position, Scalar scalar) {}

    /**
     * Accesses of one kind whose addresses differ by constants, and that may all move to any one of their positions.
     *
     * @param extent what tells its memory from other memory, if anything does
     * @param overwritten for loads: the stores among them, above which no later load of the same bytes may move
     */
    private record Run(
            boolean stores,
            Space space,
            Map<Value, Long> terms,
            @Nullable Object extent,
            NavigableMap<Long, Pending> accesses,
            NavigableMap<Long, Pending> overwritten) {}

    private final Sums sums;
    private final Alignments alignments;
    private final Separation separation;
    private final int widestAccess;
    private final List<Run> open = new ArrayList<>();
    private final Map<Value, WideAccess> merged = new HashMap<>();

    private AccessMerging(KnownBits known, Alignments alignments, Separation separation, int widestAccess) {
        this.sums = new Sums(known);
        this.alignments = alignments;
        this.separation = separation;
        this.widestAccess = widestAccess;
    }

    /** Merges up to {@code widestAccess} bytes, the most that the target moves as one vector. */
    public static void run(
            Procedure procedure, KnownBits known, Alignments alignments, Separation separation, int widestAccess) {
        AccessMerging pass = new AccessMerging(known, alignments, separation, widestAccess);
        List<Block> blocks = procedure.blocks();
        for (Block block : blocks) pass.search(block);
        if (pass.merged.isEmpty()) return;
        Substitution loaded = new Substitution();
        for (Block block : blocks) pass.rewrite(block, loaded);
        loaded.applyTo(blocks);
        Pruning.run(procedure);
    }

    private void search(Block block) {
        int position = 0;
        for (Value value : block.body()) {
            if (value.op() instanceof Op.Load(Space space, Scalar scalar)
                    && !value.accessed().isVector()) add(false, space, new Pending(value, position++, scalar));
            else if (value.op() instanceof Op.Store(Space space, Scalar scalar)
                    && !value.accessed().isVector()) add(true, space, new Pending(value, position++, scalar));
            else if (!value.effects().letsAccessesPass()) close(_ -> true);
        }
        close(_ -> true);
    }

    private void rewrite(Block block, Substitution loaded) {
        List<Value> body = List.copyOf(block.body());
        block.body().clear();
        Builder out = new Builder(block);
        for (Value value : body) {
            WideAccess wide = merged.get(value);
            if (wide == null) block.body().add(value);
            else if (wide.leader().access().equals(value)) wide.emit(out, loaded);
        }
    }

    private void add(boolean store, Space space, Pending access) {
        Sum sum = sums.of(access.access.operand(0));
        Object extent = space == Space.GLOBAL ? separation.baseOf(access.access) : variable(sum.terms());
        close(run -> run.space == space && ends(run, store, sum, extent, access.scalar.bytes()));
        Run own = null;
        Run opposite = null;
        for (Run run : open) {
            if (run.space != space || !run.terms.equals(sum.terms())) continue;
            if (run.stores == store) own = run;
            else opposite = run;
        }
        if (own == null) {
            own = new Run(store, space, sum.terms(), extent, new TreeMap<>(), new TreeMap<>());
            open.add(own);
            // Earlier stores may yet move down among these loads.
            if (!store && opposite != null) own.overwritten.putAll(opposite.accesses);
        }
        if (store && opposite != null) opposite.overwritten.put(sum.constant(), access);
        own.accesses.putIfAbsent(sum.constant(), access);
        if (open.size() > MAX_RUNS) merge(open.removeFirst());
    }

    /** Whether an access keeps a run's later loads from moving up past it, or its earlier stores from moving down. */
    private static boolean ends(Run run, boolean store, Sum address, @Nullable Object extent, int bytes) {
        if (!run.terms.equals(address.terms()))
            return (store || run.stores) && (extent == null || run.extent == null || extent.equals(run.extent));
        if (store && !run.stores && run.space != Space.GLOBAL) return true;
        Map.Entry<Long, Pending> below =
                (run.stores ? run.accesses : run.overwritten).lowerEntry(address.constant() + bytes);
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
        // Each access to global memory is dear enough that it pays to take even two bytes apart afterwards.
        int least = run.space == Space.GLOBAL ? Short.BYTES : Splitting.LEAST_WIDE_BYTES;
        for (int bytes = widestAccess; bytes >= least; bytes /= 2) {
            for (long start : List.copyOf(run.accesses.keySet())) {
                if (run.accesses.containsKey(start) && start < start + bytes) merge(run, start, bytes);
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
            // Private memory may yet become registers, and Hazards follows its values only through whole lanes.
            if (run.space == Space.PRIVATE
                    && !members.isEmpty()
                    && members.getFirst().scalar().bytes() != pending.scalar.bytes()) return;
            members.add(new Member(pending.access, offset, pending.scalar));
            positions.add(pending.position);
            end = offset + pending.scalar.bytes();
        }
        if (members.size() < 2
                || end != bytes
                || !alignments.prove(members.getFirst().access().operand(0), bytes)) return;
        Member leader =
                members.get(positions.indexOf(run.stores ? Collections.max(positions) : Collections.min(positions)));
        WideAccess wide = new WideAccess(run.space, leader, bytes, members);
        for (Member member : members) merged.put(member.access(), wide);
        window.clear();
    }
}
