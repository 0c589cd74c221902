package dev.merapi.internal.driver.cuda;

import static dev.merapi.error.ErrorCode.CONTEXT_LOST;
import static dev.merapi.error.ErrorCode.OUT_OF_MEMORY;
import static dev.merapi.testing.Refusals.assertRefused;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.internal.driver.FakeDrivers;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.Allocation;
import dev.merapi.runtime.CommandQueue;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import dev.merapi.runtime.Grid;
import dev.merapi.runtime.MemoryCapability;
import dev.merapi.runtime.MemoryKind;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What NVIDIA's driver does on Windows, on integrated GPUs and after rare errors. Each nested class is a child JVM. */
class FakeCardTest {
    private static final int MEBIBYTE = 1 << 20;

    @TempDir
    static Path folder;

    @BeforeAll
    static void build() throws IOException {
        FakeDrivers.card(folder);
    }

    private static Context open() {
        return Context.open(Device.named("cuda"));
    }

    /** Takes memory in one of the four ways that there are. */
    private static Object take(Context context, int way, long mebibytes) {
        long bytes = mebibytes * MEBIBYTE;
        return switch (way) {
            case 0 -> context.allocate(byte.class, bytes, MemoryKind.DEVICE);
            case 1 -> context.allocate(byte.class, bytes, MemoryKind.MANAGED);
            case 2 -> context.queue().allocate(byte.class, bytes, MemoryKind.DEVICE);
            default -> context.virtualMemory().create(bytes);
        };
    }

    /** Keeps so many MiB, and drops several times the card's size in each way that memory can be taken. */
    static final class Litter {
        public static void main(String[] keptMebibytes) {
            try (Context one = open();
                    Context other = open();
                    var kept =
                            one.allocate(byte.class, Long.parseLong(keptMebibytes[0]) * MEBIBYTE, MemoryKind.DEVICE)) {
                for (int i = 0; i < 400; i++) take(i % 2 == 0 ? one : other, i / 100, 1);
                System.out.println("kept " + kept.size() / MEBIBYTE);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 0, 0", "1, 24, 0", "56, 0, 0", "1, 0, 1"})
    void unreachableMemoryIsReclaimedBeforeTheCardSpills(String kept, String desktop, String integrated) {
        Map<String, String> card = Map.of("FAKE_DESKTOP_MIB", desktop, "FAKE_INTEGRATED", integrated);
        assertThat(FakeDrivers.java(folder, card, Litter.class, kept))
                .contains("kept " + kept)
                .doesNotContain("spilled");
    }

    /** Asks for memory while the driver is still freeing what the JVM's own collection found. */
    static final class DuringAFree {
        public static void main(String[] way) throws InterruptedException {
            try (Context context = open()) {
                take(context, Integer.parseInt(way[0]), 59);
                System.gc();
                Thread.sleep(100);
                take(context, Integer.parseInt(way[0]), 7);
                System.out.println("taken");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "3"})
    void memoryCountsUntilTheDriverHasFreedIt(String way) {
        assertThat(FakeDrivers.java(folder, Map.of("FAKE_FREE_MS", "300"), DuringAFree.class, way))
                .contains("taken")
                .doesNotContain("spilled");
    }

    /** Each thread's block fits beside the dropped one, but not all of them do. */
    static final class AllAtOnce {
        public static void main(String[] way) throws InterruptedException, ExecutionException {
            try (Context context = open();
                    var threads = Executors.newCachedThreadPool()) {
                Callable<Object> block = () -> take(context, Integer.parseInt(way[0]), 6);
                take(context, 0, 40);
                for (Future<Object> each : threads.invokeAll(Collections.nCopies(8, block))) each.get();
                System.out.println("taken");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "2", "3"})
    void memoryCountsAsSoonAsAThreadAsksForIt(String way) {
        assertThat(FakeDrivers.java(folder, Map.of("FAKE_TAKE_MS", "100"), AllAtOnce.class, way))
                .contains("taken")
                .doesNotContain("spilled");
    }

    static final class BeyondFreeMemory {
        public static void main(String[] refused) {
            try (Context context = open()) {
                long bytes = context.freeBytes() + MEBIBYTE;
                if (Boolean.parseBoolean(refused[0]))
                    assertRefused(OUT_OF_MEMORY, () -> context.allocate(byte.class, bytes, MemoryKind.MANAGED));
                else
                    System.out.println("got "
                            + context.allocate(byte.class, bytes, MemoryKind.MANAGED)
                                    .size());
            }
        }
    }

    @Test
    void onlyAnIntegratedGpuGivesMoreManagedMemoryThanItCallsFree() {
        assertThat(FakeDrivers.java(folder, Map.of("FAKE_INTEGRATED", "1"), BeyondFreeMemory.class, "false"))
                .contains("got " + 2 * MEBIBYTE);
        assertThat(FakeDrivers.java(folder, Map.of("FAKE_DESKTOP_MIB", "60"), BeyondFreeMemory.class, "true"))
                .doesNotContain("spilled");
    }

    static final class BesideAKernel {
        public static void main(String[] arguments) {
            try (Context context = open();
                    CommandQueue other = context.newQueue();
                    Allocation<Integer> managed = context.allocate(int.class, 2, MemoryKind.MANAGED)) {
                assertThat(context.device().supports(MemoryKind.MANAGED, MemoryCapability.CONCURRENT_ACCESS))
                        .isFalse();
                DevicePtr<Integer> ints = managed.pointer();
                int[] copied = {1, 2};
                for (Runnable access : List.<Runnable>of(
                        () -> context.queue().copy(MemorySegment.ofArray(copied), ints),
                        () -> ints.set(1, 7),
                        () -> assertThat(ints.get(0)).isEqualTo(1),
                        () -> context.queue().copy(ints, MemorySegment.ofArray(copied)))) {
                    other.launch(Grid.of(1), _ -> {});
                    access.run();
                }
                other.finish();
                context.queue().finish();
                System.out.println(
                        "read " + copied[1] + " and " + managed.segment().getAtIndex(JAVA_INT, 1));
            }
        }
    }

    @Test
    void withoutConcurrentAccessPointersAndCopiesWorkBesideAKernelAndASegmentOnceAllQueuesAreIdle() {
        assertThat(FakeDrivers.java(folder, Map.of(), BesideAKernel.class)).contains("read 7 and 7");
    }

    static final class Crash {
        public static void main(String[] phrases) {
            try (Context context = open()) {
                context.queue().launch(Grid.of(1), _ -> {});
                assertRefused(CONTEXT_LOST, context.queue()::finish, phrases);
            }
            System.out.println("closed");
        }
    }

    @ParameterizedTest
    @CsvSource({"226, hardware", "702, time limit", "721, kernel crashed", "810, MPS server", "911, hardware"})
    void anErrorThatEndsTheContextSaysWhyAndAllStillCloses(String status, String cause) {
        assertThat(FakeDrivers.java(folder, Map.of("FAKE_ERROR", status), Crash.class, cause, "(" + status + ")"))
                .contains("closed");
    }
}
