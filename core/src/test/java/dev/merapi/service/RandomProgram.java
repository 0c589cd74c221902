package dev.merapi.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.runtime.CommandQueue;
import dev.merapi.runtime.MemoryKind;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Random operations on a few vectors, each of which is checked against the {@link Model} or applied to it. */
final class RandomProgram {
    private static final int MOST_VECTORS = 7;
    private static final AtomicInteger FAULTS = new AtomicInteger();

    private record Vector(DeviceVector<Integer> real, Model.Content content, int queue) {}

    private final Model model = new Model();
    private final List<Vector> vectors = new ArrayList<>();
    private final List<CommandQueue> queues;
    private final SplittableRandom random;
    private final int size;
    private final boolean ownsQueues;
    private final List<String> log = new ArrayList<>();
    private int thread;
    int faultsHeard;
    int valuesChecked;

    /** A program that does not own its queues neither finishes nor closes them, as that would take others' faults. */
    RandomProgram(List<CommandQueue> queues, boolean ownsQueues, long seed, int size) {
        this.queues = new ArrayList<>(queues);
        this.ownsQueues = ownsQueues;
        this.random = new SplittableRandom(seed);
        this.size = size;
        log.add("seed " + seed);
    }

    /** A fault, which its number tells from all others. */
    static final class Planted extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final int number;

        Planted(int number) {
            this.number = number;
        }
    }

    private static int unless(int fault, int value) {
        if (fault != 0) throw new Planted(fault);
        return value;
    }

    /** Takes one step, which the model books to a thread's number. */
    void step(int onThread) {
        thread = onThread;
        if (vectors.size() < 2) {
            allocate();
            return;
        }
        Vector a = vectors.get(random.nextInt(vectors.size()));
        Vector b = vectors.get(random.nextInt(vectors.size()));
        int kind = random.nextInt(16);
        log.add("thread %d: step %d on %d and %d".formatted(thread, kind, vectors.indexOf(a), vectors.indexOf(b)));
        switch (kind) {
            case 0 -> allocate();
            case 1, 2 -> combine(a, b, null);
            case 3, 4 -> combine(a, b, vectors.get(random.nextInt(vectors.size())));
            case 5 -> visit(a);
            case 6 -> fill(a);
            case 7 -> reverse(a);
            case 8 -> regrow(a);
            case 9 -> set(a);
            case 10 -> read(a, List.of(a), false, () -> a.real().toIntArray(), values -> values);
            case 11 ->
                read(a, List.of(a), true, () -> new int[] {a.real().last()}, values -> new int[] {values[size - 1]});
            case 12 -> sum(a, b);
            case 13 -> close(a);
            case 14 -> finish(a.queue(), false);
            default -> finish(a.queue(), random.nextInt(4) == 0);
        }
    }

    private void allocate() {
        if (vectors.size() >= MOST_VECTORS) return;
        int queue = random.nextInt(queues.size());
        if (queues.get(queue) == null) return;
        DeviceVector<Integer> real = DeviceVector.allocate(queues.get(queue), int.class, size, MemoryKind.DEVICE);
        int[] values = random.ints(size).toArray();
        real.copyFrom(MemorySegment.ofArray(values));
        vectors.add(new Vector(real, model.new Content(values), queue));
    }

    private int plant() {
        return random.nextInt(4) == 0 ? FAULTS.incrementAndGet() : 0;
    }

    /** The contract leaves open which of several faults an operation passes on, so such operations are left out: -1. */
    private static int inherited(List<Vector> inputs) {
        Set<Integer> faults = new HashSet<>();
        for (Vector input : inputs) faults.addAll(input.content().faults());
        return faults.size() > 1 ? -1 : faults.stream().findAny().orElse(0);
    }

    /** Combines one vector with the mirror of a captured one, into a new vector or a target, which may be either. */
    private void combine(Vector a, Vector b, Vector target) {
        int inherited = inherited(List.of(a, b));
        if (inherited < 0 || (target == null && vectors.size() >= MOST_VECTORS)) return;
        int own = plant();
        DeviceVector<Integer> captured = b.real();
        int last = size - 1;
        DeviceRange<Integer> range = a.real()
                .zip(
                        DeviceRange.counting(queues.getFirst().context(), size),
                        (x, i) -> unless(own, 3 * x + captured.get(last - i)));
        int[] left = a.content().values;
        int[] right = b.content().values;
        int[] values = left == null || right == null
                ? null
                : IntStream.range(0, size)
                        .map(i -> 3 * left[i] + right[last - i])
                        .toArray();
        int fault = inherited != 0 ? inherited : own;
        if (target == null) {
            Model.Content made = model.new Content(new int[size]);
            made.values = values;
            vectors.add(new Vector(range.toVector(), made, a.queue()));
            if (fault != 0) model.spoilNew(made, fault, a.queue());
            return;
        }
        range.copyTo(target.real());
        if (target.equals(a) || target.equals(b)) target.content().values = values;
        else target.content().overwrite(values);
        if (fault != 0) model.spoil(target.content(), fault, thread, a.queue());
    }

    /** An operation that writes nothing. */
    private void visit(Vector a) {
        int inherited = inherited(List.of(a));
        if (inherited < 0) return;
        int own = plant();
        a.real().forEach(x -> unless(own, x));
        if (inherited != 0 || own != 0) model.spoil(null, inherited != 0 ? inherited : own, thread, a.queue());
    }

    private void fill(Vector a) {
        int value = random.nextInt();
        a.real().fill(value);
        a.content().overwrite(IntStream.range(0, size).map(_ -> value).toArray());
    }

    private void reverse(Vector a) {
        int inherited = inherited(List.of(a));
        if (inherited < 0) return;
        a.real().reverse();
        int[] before = a.content().values;
        if (before != null)
            a.content().values =
                    IntStream.range(0, size).map(i -> before[size - 1 - i]).toArray();
        if (inherited != 0) model.spoil(a.content(), inherited, thread, a.queue());
    }

    /** Moves a vector to larger memory, at least the first time, which changes nothing that can be seen. */
    private void regrow(Vector a) {
        a.real().resize(size + 1L + random.nextInt(4 * size));
        a.real().resize(size);
    }

    private void set(Vector a) {
        if (!a.content().faults().isEmpty()) return;
        int index = random.nextInt(size);
        int value = random.nextInt();
        Runnable write = () -> a.real().set(index, value);
        if (!await(
                write,
                Set.of(),
                model.owed(thread, queue -> queue == a.queue()),
                model.owed(thread, _ -> true),
                List.of())) return;
        if (a.content().values == null) return;
        a.content().values = a.content().values.clone();
        a.content().values[index] = value;
    }

    private void sum(Vector a, Vector b) {
        int[] right = b.content().values;
        Supplier<int[]> real =
                () -> new int[] {a.real().zip(b.real(), (x, y) -> x ^ y).reduce(0, Integer::sum)};
        read(
                a,
                List.of(a, b),
                false,
                real,
                left -> right == null
                        ? null
                        : new int[] {
                            IntStream.range(0, size)
                                    .map(i -> left[i] ^ right[i])
                                    .sum()
                        });
    }

    /** Access to one element is a wait on every queue that has used the memory, which the model does not follow. */
    private void read(
            Vector a, List<Vector> inputs, boolean element, Supplier<int[]> real, UnaryOperator<int[]> expected) {
        Set<Integer> spoilers = new HashSet<>();
        for (Vector input : inputs) spoilers.addAll(input.content().faults());
        Set<Integer> owed = model.owed(thread, queue -> queue == a.queue());
        int[][] got = new int[1][];
        if (!await(() -> got[0] = real.get(), spoilers, owed, element ? model.owed(thread, _ -> true) : owed, inputs))
            return;
        int[] right = a.content().values == null ? null : expected.apply(a.content().values);
        if (right == null) return;
        assertArrayEquals(right, got[0], this::story);
        valuesChecked++;
    }

    private void close(Vector a) {
        a.real().close();
        a.content().close();
        vectors.remove(a);
    }

    private void finish(int queue, boolean close) {
        if (!ownsQueues) return;
        CommandQueue real = queues.get(queue);
        Set<Integer> ungiven = model.ungiven(queue);
        Set<Integer> owed = model.owed(thread, each -> each == queue);
        boolean closes = close && queue != 0;
        Runnable wait = closes
                ? real::close
                : random.nextBoolean() ? real::finish : () -> real.mark().await();
        boolean _ = await(wait, ungiven, owed, owed, List.of());
        model.finished(thread, queue);
        if (!closes) return;
        for (Vector vector : List.copyOf(vectors)) {
            if (vector.queue() == queue) close(vector);
        }
        queues.set(queue, null);
        queues.add(real.context().newQueue());
    }

    /**
     * Runs a wait, and tells whether it returned. It must throw one of {@code first} if there are any. Else it must throw if
     * anything is {@code owed}, and only one that {@code may} come.
     */
    private boolean await(Runnable wait, Set<Integer> first, Set<Integer> owed, Set<Integer> may, List<Vector> inputs) {
        try {
            wait.run();
        } catch (Planted fault) {
            assertThat(first.isEmpty() ? may : first).as(this::story).contains(fault.number);
            model.thrown(
                    fault.number,
                    thread,
                    first.isEmpty()
                            ? List.of()
                            : inputs.stream().map(Vector::content).toList());
            faultsHeard++;
            return false;
        }
        assertThat(first).as(this::story).isEmpty();
        assertThat(owed).as(this::story).isEmpty();
        return true;
    }

    /** Hears all that is owed to the thread, which another program may have next. */
    void hearAll() {
        for (int queue = 0; queue < queues.size(); queue++) {
            int own = queue;
            Runnable wait = () -> DeviceRange.counting(queues.get(own).context(), 1)
                    .on(queues.get(own))
                    .first();
            for (boolean quiet = false; !quiet; ) {
                Set<Integer> owed = model.owed(thread, each -> each == own);
                quiet = await(wait, Set.of(), owed, owed, List.of());
            }
        }
    }

    private String story() {
        return log.getFirst() + ", ending with\n"
                + String.join("\n", log.subList(Math.max(1, log.size() - 40), log.size()));
    }
}
