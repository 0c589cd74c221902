package dev.merapi.internal.driver.hip;

import static dev.merapi.error.ErrorCode.INVALID_GRID;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.internal.driver.FakeDrivers;
import dev.merapi.internal.driver.Tools;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.AddressRange;
import dev.merapi.runtime.CommandQueue;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import dev.merapi.runtime.Grid;
import dev.merapi.runtime.MemoryKind;
import dev.merapi.runtime.VirtualMemory;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The stand-in for ROCm, on a fake card whose kernels do nothing. Each nested class is a child JVM. */
class StandInTest {
    private static final long LIMIT = 1L << 32;

    @TempDir
    static Path folder;

    @BeforeAll
    static void build() throws IOException {
        FakeDrivers.card(folder);
        FakeDrivers.hip(folder);
    }

    private static Context open() {
        return Context.open(Device.named("hip"));
    }

    private static List<Long> threadsLaunchedBy(Class<?> main, String... arguments) {
        return FakeDrivers.java(folder, Map.of(), main, arguments)
                .lines()
                .filter(line -> line.startsWith("launched "))
                .map(line -> Long.valueOf(line.substring("launched ".length())))
                .toList();
    }

    static final class ForEach {
        public static void main(String[] count) {
            try (Context context = open()) {
                DevicePtr<Long> last =
                        context.allocate(long.class, 1, MemoryKind.DEVICE).pointer();
                DeviceRange.counting(context, Long.parseLong(count[0])).forEach(i -> last.set(0, i));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {4 * LIMIT - 1, 12 * LIMIT + 5})
    void anAlgorithmHasAThreadForEveryFourElementsOfARangeThatNoGridHolds(long count) {
        assertThat(threadsLaunchedBy(ForEach.class, String.valueOf(count)).stream()
                        .mapToLong(n -> n)
                        .sum())
                .isBetween(count / 4, count / 4 + 2048);
    }

    static final class LongGrids {
        public static void main(String[] arguments) {
            try (Context context = open()) {
                for (Grid grid : List.of(
                        Grid.of(LIMIT),
                        Grid.blocks(LIMIT / 256, 256),
                        Grid.blocks(1, LIMIT / 4, 1, 4),
                        Grid.blocks(1, 1, LIMIT / 4, 1, 1, 4))) {
                    assertRefused(INVALID_GRID, () -> context.queue().launch(grid, _ -> {}), "at most");
                }
                context.queue().launch(Grid.blocks((LIMIT - 1) / 255, 255), _ -> {});
            }
        }
    }

    @Test
    void aUsersGridIsInvalidFromTheFirstThreadThatHipCannotCount() {
        assertThat(threadsLaunchedBy(LongGrids.class)).containsExactly(LIMIT - 1);
    }

    /** Does the same to four mappings and to an array. */
    static final class AcrossMappings {
        public static void main(String[] arguments) {
            try (Context context = open();
                    Context other = open()) {
                VirtualMemory memory = context.virtualMemory();
                int page = (int) memory.granularity();
                AddressRange range = memory.reserve(4L * page);
                for (long i = 0; i < 4; i++) range.map(i * page, memory.create(page));
                DevicePtr<Byte> bytes = range.pointer(byte.class, 0, 4L * page);
                CommandQueue queue = context.queue();
                byte[] expected = new byte[4 * page];
                new Random(1).nextBytes(expected);
                queue.copy(MemorySegment.ofArray(expected), bytes);

                queue.copy(bytes.plus(100), bytes.plus(2L * page + 300), page + 7);
                System.arraycopy(expected, 100, expected, 2 * page + 300, page + 7);
                queue.copy2d(bytes.plus(50), 130, bytes.plus(2L * page + 9), 110, 100, page / 80);
                for (int row = 0; row < page / 80; row++)
                    System.arraycopy(expected, 50 + row * 130, expected, 2 * page + 9 + row * 110, 100);
                for (int width : new int[] {4, 2, 1}) {
                    int start = (width == 4 ? 3 : width) * page - 3 * width;
                    queue.fill(bytes.plus(start), (byte) width, 6L * width);
                    Arrays.fill(expected, start, start + 6 * width, (byte) width);
                }
                queue.finish();

                byte[] actual = new byte[expected.length];
                other.queue()
                        .copy(other.wrap(bytes.address(), byte.class, actual.length), MemorySegment.ofArray(actual));
                System.out.println("first difference " + Arrays.mismatch(expected, actual));
                range.close();
            }
        }
    }

    @Test
    void fillsAndCopiesReachAcrossMappings() {
        assertThat(FakeDrivers.java(folder, Map.of(), AcrossMappings.class)).contains("first difference -1");
    }

    static final class OnWindows {
        public static void main(String[] arguments) {
            System.setProperty("os.name", "Windows 11");
            System.out.println(
                    "found " + new HipDriver().devices().getFirst().info().compiler());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"hiprtc0713.dll", "hiprtc07013.dll", "hiprtc0604.dll"})
    void windowsFindsTheCompilerOfALaterReleaseInBothSpellingsOrElseAnEarlierOne(String name) throws IOException {
        Path standIn = folder.resolve("lib/libamdhip64.so.6");
        Path source = Files.writeString(
                folder.resolve("later.c"), "int hipRuntimeGetVersion(int *version) { *version = 71300042; return 0; }");
        Tools.run(
                "gcc",
                "-shared",
                "-fPIC",
                source,
                "-Wl,--no-as-needed",
                standIn,
                "-o",
                folder.resolve("amdhip64_7.dll"));
        Path compiler = Files.createSymbolicLink(folder.resolve(name), standIn);
        try {
            assertThat(FakeDrivers.java(folder, Map.of(), OnWindows.class)).contains("hip71300042");
        } finally {
            Files.delete(compiler);
        }
    }
}
