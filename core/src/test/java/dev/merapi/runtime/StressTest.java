package dev.merapi.runtime;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.merapi.kernel.DevicePtr;
import dev.merapi.testing.Features;
import dev.merapi.testing.OnEveryDevice;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** {@code -Dmerapi.test.stress.seconds=60} keeps the threads going for a minute, in place of a few rounds each. */
class StressTest {
    private static final int THREADS = 64;
    private static final int ROUNDS = 12;

    @OnEveryDevice
    void manyThreadsGetRightResultsAndLeaveNothingBehind(Device device) {
        try (Context context = Context.open(device)) {
            // The first run makes what a context keeps for good: kernels and staging buffers.
            runThreads(context, 0);
            long free = context.freeBytes();
            runThreads(context, Integer.getInteger("merapi.test.stress.seconds", 0));
            assertEquals(0, context.pool().statistics().usedBytes());
            // Other tests' garbage may be freed meanwhile. Only a GPU's figure leaves the host's other uses out.
            if (device.isGpu())
                assertTrue(context.freeBytes() >= free, () -> free - context.freeBytes() + " bytes are missing");
        }
    }

    @Test
    void theDriverGetsEveryByteBack() {
        RiggedDevice rig = new RiggedDevice();
        try (Context context = rig.open()) {
            runThreads(context, 0);
        }
        assertEquals(0, rig.usedBytes());
        assertEquals(0, rig.openObjects.get());
    }

    @OnEveryDevice
    void aContextClosesUnderThreadsThatUseIt(Device device) throws InterruptedException {
        Context context = Context.open(device);
        CountDownLatch working = new CountDownLatch(8);
        List<CompletableFuture<Void>> threads = start(8, random -> {
            assertThrows(IllegalStateException.class, () -> {
                try {
                    for (int round = 0; ; round++) {
                        work(context, context.queue(), random);
                        if (round == 0) working.countDown();
                    }
                } finally {
                    working.countDown();
                }
            });
        });
        working.await();
        context.close();
        threads.forEach(CompletableFuture::join);
    }

    private static void runThreads(Context context, int seconds) {
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
        try (CommandQueue shared = context.newQueue()) {
            List<CompletableFuture<Void>> threads = start(THREADS, random -> {
                for (int round = 0; round < ROUNDS || System.nanoTime() - end < 0; round++) {
                    if (random.nextInt(8) > 0) {
                        work(context, shared, random);
                        continue;
                    }
                    try (CommandQueue own = context.newQueue()) {
                        work(context, own, random);
                    }
                }
            });
            CompletableFuture.allOf(threads.toArray(CompletableFuture[]::new)).join();
        }
        context.pool().trim(0);
    }

    private static List<CompletableFuture<Void>> start(int threads, Consumer<SplittableRandom> body) {
        return IntStream.range(0, threads)
                .mapToObj(i -> CompletableFuture.runAsync(
                        () -> body.accept(new SplittableRandom(i)),
                        (i % 2 == 0 ? Thread.ofVirtual() : Thread.ofPlatform())::start))
                .toList();
    }

    private static void work(Context context, CommandQueue queue, SplittableRandom random) {
        int count = 1 + random.nextInt(1 << random.nextInt(16));
        int[] values = random.ints(count).toArray();
        int addend = random.nextInt();
        try (Allocation<Integer> first = allocate(context, queue, count, random);
                Allocation<Integer> second = allocate(context, queue, count, random)) {
            DevicePtr<Integer> in = first.pointer();
            DevicePtr<Integer> out = second.pointer();
            queue.copy(MemorySegment.ofArray(values), in);
            queue.launch(Grid.of(8), t -> {
                for (long i = t.globalIndex(); i < count; i += t.globalSize())
                    out.set(i, out.get(i) + in.get(i) + addend);
            });
            queue.copy(out, in, count);
            switch (random.nextInt(4)) {
                case 0 -> assertEquals(values[count - 1] + addend, in.get(count - 1));
                case 1 -> queue.mark().await();
                case 2 -> {
                    // The memory is closed while its work may still be queued.
                }
                default -> {
                    int[] actual = new int[count];
                    queue.copy(in, MemorySegment.ofArray(actual));
                    assertArrayEquals(
                            Arrays.stream(values).map(value -> value + addend).toArray(), actual);
                }
            }
        }
    }

    private static Allocation<Integer> allocate(
            Context context, CommandQueue queue, int count, SplittableRandom random) {
        List<MemoryKind> kinds = Features.kinds(context);
        MemoryKind kind = random.nextBoolean() ? MemoryKind.DEVICE : kinds.get(random.nextInt(kinds.size()));
        return random.nextInt(4) == 0
                ? context.allocate(int.class, count, kind)
                : queue.allocate(int.class, count, kind);
    }
}
