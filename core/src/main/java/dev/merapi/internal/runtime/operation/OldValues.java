package dev.merapi.internal.runtime.operation;

import dev.merapi.internal.runtime.heap.Heap;
import dev.merapi.internal.runtime.memory.Copies;
import dev.merapi.internal.runtime.queue.Access;
import dev.merapi.internal.runtime.queue.Command;
import dev.merapi.internal.runtime.queue.Use;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets a lambda that captures its operation's target read it as it was. Either the captured memory is copied first, and
 * the lambda reads the copy; or, if the target is much smaller, the operation writes to a copy of that, which goes back at
 * the end of the batch. What a lambda writes through a capture is left where it is.
 */
final class OldValues {
    private final LongFunction<Use> scratch;

    /** Copies of captured memory, which serve all of the operation's batches. */
    private final List<Copy> captures = new ArrayList<>();

    private record Copy(Use original, Use place) {
        Use of(Use part) {
            return place.part(part.address() - original.address(), part.bytes()).with(part.access());
        }
    }

    /** {@code scratch} gives so many bytes that last until the operation ends. */
    OldValues(LongFunction<Use> scratch) {
        this.scratch = scratch;
    }

    /** Whether a use is a capture that reads what the operation writes. */
    static boolean races(Use use, List<Use> declared) {
        if (!use.tracked() || use.access() != Access.READ) return false;
        for (int i = 0; i < declared.size(); i++) {
            if (isTargetAt(declared.get(i), use)) return true;
        }
        return false;
    }

    private static boolean isTargetAt(Use declared, Use capture) {
        return declared.access().writes()
                && declared.access() != Access.ORDER_ONLY
                && declared.resource().equals(capture.resource())
                && declared.overlaps(capture);
    }

    /**
     * The commands of a batch, with no race left.
     *
     * @param declared what the operation reads and writes, to which the captures that move are added
     * @param writesOnce whether no later batch will read the captures
     */
    List<Command> protect(List<Command> commands, List<Use> declared, boolean writesOnce) {
        List<Use> all =
                commands.stream().flatMap(command -> Stream.of(command.uses())).toList();
        List<Use> racing =
                all.stream().filter(use -> races(use, declared)).distinct().toList();
        List<Command> batch = new ArrayList<>();
        List<Copy> targets = new ArrayList<>();
        for (Use capture : racing) {
            if (copyOf(capture, captures) != null) continue;
            List<Use> hit = declared.stream()
                    .filter(use -> isTargetAt(use, capture))
                    .distinct()
                    .toList();
            Use target = hit.getFirst();
            boolean moveTarget = writesOnce
                    && hit.size() == 1
                    && 2 * target.bytes() < capture.bytes()
                    && all.stream()
                            .noneMatch(use -> use.tracked() && use.access().writes() && use.overlaps(target));
            if (!moveTarget) captures.add(copy(capture, batch));
            else if (copyOf(target, targets) == null) targets.add(copy(target, batch));
        }
        for (Command command : commands) {
            batch.add(command.relocated(use -> {
                Copy copy = racing.contains(use) ? copyOf(use, captures) : use.tracked() ? null : copyOf(use, targets);
                return copy == null ? use : copy.of(use);
            }));
        }
        for (Copy target : targets)
            batch.add(Copies.bytes(target.place(), target.original().untracked()));
        for (Use capture : racing) {
            if (!declared.contains(capture)) declared.add(capture);
        }
        return batch;
    }

    /** The copy keeps the original's alignment, which kernels have been told. */
    private Copy copy(Use original, List<Command> batch) {
        long offset = original.address() & (Heap.ALIGNMENT - 1);
        Use place = scratch.apply(offset + original.bytes()).part(offset, original.bytes());
        batch.add(Copies.bytes(original.untracked(), place));
        return new Copy(original, place);
    }

    private static @Nullable Copy copyOf(Use use, List<Copy> copies) {
        return copies.stream()
                .filter(copy -> copy.original().contains(use))
                .findFirst()
                .orElse(null);
    }
}
