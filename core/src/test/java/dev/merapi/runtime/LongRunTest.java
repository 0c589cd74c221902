package dev.merapi.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.error.ComputeException;
import dev.merapi.internal.runtime.RuntimeContext;
import dev.merapi.internal.runtime.device.Counters;
import dev.merapi.testing.OnEveryDevice;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.logging.Logger;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What a service that runs for months needs: nothing piles up, and user code runs under no lock. */
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LongRunTest {
    private static void collectUntil(BooleanSupplier done) {
        while (!done.getAsBoolean()) {
            System.gc();
            LockSupport.parkNanos(10_000_000);
        }
    }

    @Test
    void aDroppedQueueGivesItsMemoryBackAndLeavesItsFaultToTheContext() {
        RiggedDevice rig = new RiggedDevice();
        Context context = rig.open();
        DeviceVector<Integer> zeros = DeviceVector.of(context, new int[4]);
        assertEquals(0, zeros.reduce(0, Integer::sum));
        context.pool().trim(0);
        long bytes = rig.usedBytes();
        int objects = rig.openObjects.get();
        for (int i = 0; i < 20; i++)
            assertEquals(0, zeros.on(context.newQueue()).reduce(0, Integer::sum));
        zeros.on(context.newQueue()).forEach(x -> zeros.get(1 / x));
        assertThat(rig.usedBytes()).isGreaterThan(bytes);
        collectUntil(() -> {
            context.pool().trim(0);
            return rig.usedBytes() == bytes && rig.openObjects.get() == objects;
        });
        zeros.close();
        assertThrows(ArithmeticException.class, context::close);
    }

    @OnEveryDevice
    void eachLaunchKeepsItsOwnStringAndCompilesNothing(Context context) {
        try (DeviceVector<Integer> in = DeviceVector.of(context, new int[] {7})) {
            Function<String, DeviceVector<Integer>> request = id -> in.map(x -> {
                        if (x > 0) throw new IllegalArgumentException(id + " has " + x);
                        return x;
                    })
                    .toVector();
            List<DeviceVector<Integer>> results = new ArrayList<>(List.of(request.apply("request 0")));
            Counters before = RuntimeContext.of(context).counters();
            for (int i = 1; i < 50; i++) results.add(request.apply("request " + i));
            assertEquals(0, RuntimeContext.of(context).counters().since(before).compiles());
            for (int i = 0; i < results.size(); i++) {
                try (DeviceVector<Integer> result = results.get(i)) {
                    assertThat(assertThrows(IllegalArgumentException.class, result::toList))
                            .hasMessageStartingWith("request " + i + " has 7");
                }
            }
        }
    }

    private static final String PLUGIN = """
            import dev.merapi.algorithm.*;
            import dev.merapi.runtime.*;
            public class Plugin implements java.util.function.Consumer<Context> {
                record Row(long value) {}
                static class Failure extends RuntimeException { Failure(String text) { super(text); } }
                public void accept(Context gpu) {
                    try (var rows = DeviceRange.tabulate(gpu, 3, Row::new).toVector()) {
                        for (int i = 0; i < (gpu.device().id().equals("cpu") ? 2100 : 1); i++) rows.map(r -> new Row(r.value + 1)).copyTo(rows);
                        rows.forEach(row -> { if (row.value > 0) throw new Failure("" + row); });
                        gpu.queue().finish();
                    } catch (Failure expected) {
                        return;
                    }
                    throw new AssertionError("no fault");
                }
            }
            """;

    @OnEveryDevice
    void aClassLoaderAndItsKernelsGoWhileTheContextStays(Device device, @TempDir Path folder) throws Exception {
        Path source = Files.writeString(folder.resolve("Plugin.java"), PLUGIN);
        assertEquals(
                0,
                ToolProvider.findFirst("javac")
                        .orElseThrow()
                        .run(System.out, System.err, "-cp", ChildJvm.locationOf(Context.class), source.toString()));
        try (Context context = Context.open(device)) {
            WeakReference<ClassLoader> loader = runPlugin(context, folder);
            assertThat(RuntimeContext.of(context).loadedKernels()).isPositive();
            collectUntil(
                    () -> loader.refersTo(null) && RuntimeContext.of(context).loadedKernels() == 0);
        }
    }

    @SuppressWarnings("unchecked") // the plugin's source says so
    private static WeakReference<ClassLoader> runPlugin(Context context, Path folder) throws Exception {
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {folder.toUri().toURL()}, Context.class.getClassLoader())) {
            Consumer<Context> plugin = (Consumer<Context>)
                    loader.loadClass("Plugin").getConstructor().newInstance();

            FutureTask<Object> task = new FutureTask<>(() -> plugin.accept(context), plugin);
            Thread thread = Thread.ofPlatform().unstarted(task);
            thread.setContextClassLoader(loader);
            thread.start();
            assertSame(plugin, task.get());
            thread.join();
            return new WeakReference<>(loader);
        }
    }

    /** Runs in a JVM that ignores {@code System.gc()}. */
    static final class Forgetful {
        public static void main(String[] arguments) {
            try (Context context = Context.open(Device.named("cpu"))) {
                context.pool().setLimit(8 << 20);
                for (int i = 0; i < 20; i++) DeviceVector.allocate(context, byte.class, 1 << 20);
                System.out.println("reclaimed");
            } catch (ComputeException e) {
                System.out.println(e.code() + ": " + e.getMessage());
            }
        }
    }

    @Test
    void runningOutOfMemorySaysWhenTheJvmWouldNotCollect(@TempDir Path folder) throws Exception {
        ChildJvm child = ChildJvm.run(
                folder,
                Map.of(),
                "--enable-native-access=ALL-UNNAMED",
                "-Xmn256m",
                "-XX:+DisableExplicitGC",
                Forgetful.class.getName());
        assertThat(child.output()).contains("OUT_OF_MEMORY", "never closed", "-XX:+DisableExplicitGC");
    }

    @OnEveryDevice
    void anAlgorithmInsideARecordingRunsOnceAndIsWarnedOfOnce(Device device) {
        List<String> warnings = new CopyOnWriteArrayList<>();
        Logger logger = Logger.getLogger("dev.merapi");
        logger.setFilter(record -> !warnings.add(record.getLevel() + " " + record.getMessage()));
        try (Context context = Context.open(device);
                DeviceVector<Integer> v = DeviceVector.of(context, new int[] {1, 2})) {
            context.record(commands -> commands.fill(v.pointer(), v.get(0), 1)).close();
            assertThat(warnings).isEmpty();
            for (int round = 0; round < 2; round++) {
                try (Graph graph = context.record(_ -> {
                    v.map(x -> 3 * x).copyTo(v);
                    v.reverse();
                })) {
                    context.queue().replay(graph);
                }
            }
            assertEquals(List.of(9, 18), v.toList());
            assertThat(warnings).singleElement().asString().contains("WARNING", "runs once", "not recorded");
        } finally {
            logger.setFilter(null);
        }
    }

    private static final AtomicReference<Runnable> WHILE_INITIALIZING = new AtomicReference<>();

    private static int initialize() {
        // Another thread, since a lock of ours would let this one in again.
        CompletableFuture.runAsync(
                        WHILE_INITIALIZING.get(),
                        work -> Thread.ofPlatform().daemon().start(work))
                .join();
        return 2;
    }

    static final class Removed {
        static final int VALUE = initialize();
    }

    static final class Appended {
        static final int VALUE = initialize();
    }

    static final class Sorted {
        static final int VALUE = initialize();
    }

    @Test
    void anInitializerThatALambdaSetsOffCanUseTheCallsOwnQueueAndVector() {
        try (Context context = Context.open(Device.named("cpu"));
                DeviceVector<Integer> v = DeviceVector.of(context, new int[] {1, 2, 3})) {
            WHILE_INITIALIZING.set(() -> v.append(v.reduce(0, Integer::sum)));
            v.removeIf(x -> x == Removed.VALUE);
            assertEquals(List.of(1, 3, 6), v.toList());
            v.appendAll(v.slice(0, 1).map(x -> x * Appended.VALUE));
            assertEquals(List.of(1, 3, 6, 10, 2), v.toList());
            v.sort((a, b) -> Sorted.VALUE * (a - b));
            assertEquals(List.of(1, 2, 3, 6, 10, 22), v.toList());
        }
    }
}
