package dev.merapi.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.runtime.CommandQueue;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import dev.merapi.testing.OnEveryDevice;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Timeout;

/** Random programs of several threads, queues, faults and closes give no wrong value and no stray exception. */
@Timeout(value = 1200, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ModelTest {
    private static final int PROGRAMS = Integer.getInteger("merapi.test.model.programs", 12);
    private static final int THREADS = 4;

    private static int size(Device device) {
        return device.isGpu() ? 100_000 : device.id().startsWith("sim") ? 9 : 3_000;
    }

    private static int steps(Device device) {
        return device.id().startsWith("sim") ? 60 : 400;
    }

    private static ExecutorService thread(int number) {
        return Executors.newSingleThreadExecutor(
                number % 2 == 0
                        ? Thread.ofPlatform().factory()
                        : Thread.ofVirtual().factory());
    }

    private static void onQueues(Device device, Consumer<List<CommandQueue>> test) {
        Context context = Context.open(device);
        try {
            test.accept(List.of(context.queue(), context.newQueue(), context.newQueue()));
        } finally {
            try {
                context.close();
            } catch (RandomProgram.Planted _) {
                // The programs end with faults that nobody has been given.
            }
        }
    }

    private static void assertBothWereSeen(List<RandomProgram> programs) {
        assertThat(programs.stream().mapToInt(program -> program.faultsHeard).sum())
                .isGreaterThan(programs.size());
        assertThat(programs.stream().mapToInt(program -> program.valuesChecked).sum())
                .isGreaterThan(programs.size());
    }

    /** The host's calls take turns, so that the model knows their order, while the queues run ahead or behind. */
    @OnEveryDevice
    void threadsThatShareTheirVectorsAgreeWithTheModel(Device device) {
        List<ExecutorService> threads =
                IntStream.range(0, THREADS).mapToObj(ModelTest::thread).toList();
        List<RandomProgram> programs = new ArrayList<>();
        try {
            for (int seed = 0; seed < PROGRAMS; seed++) {
                SplittableRandom turns = new SplittableRandom(seed);
                onQueues(device, queues -> {
                    RandomProgram program = new RandomProgram(queues, true, turns.nextLong(), size(device));
                    programs.add(program);
                    for (int step = 0; step < steps(device); step++) {
                        int thread = turns.nextInt(THREADS);
                        CompletableFuture.runAsync(() -> program.step(thread), threads.get(thread))
                                .join();
                    }
                });
            }
        } finally {
            threads.forEach(ExecutorService::close);
        }
        assertBothWereSeen(programs);
    }

    @OnEveryDevice
    void programsThatRunAtOnceOnSharedQueuesEachAgreeWithTheirOwnModel(Device device) {
        onQueues(device, queues -> {
            List<RandomProgram> programs = IntStream.range(0, PROGRAMS)
                    .mapToObj(seed -> new RandomProgram(queues, false, seed, size(device)))
                    .toList();
            List<ExecutorService> threads =
                    IntStream.range(0, 2 * THREADS).mapToObj(ModelTest::thread).toList();
            try {
                IntStream.range(0, PROGRAMS)
                        .mapToObj(i -> CompletableFuture.runAsync(
                                () -> {
                                    for (int step = 0; step < steps(device); step++)
                                        programs.get(i).step(0);
                                    programs.get(i).hearAll();
                                },
                                threads.get(i % threads.size())))
                        .toList()
                        .forEach(CompletableFuture::join);
            } finally {
                threads.forEach(ExecutorService::close);
            }
            assertBothWereSeen(programs);
        });
    }
}
