package dev.merapi.benchmarks;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.CommandQueue;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Grid;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** What the host pays: for a warm launch of a lambda with four captures, and to move a {@code float[]} each way. */
public final class Overheads {
    private static final int THREADS = 32;

    /** HotSpot takes some 200,000 launches to finish compiling their path. Until then each costs 1 to 4 us more. */
    private static final int WARM_UP_LAUNCHES = 300_000;

    private Overheads() {}

    public static void main(String[] arguments) {
        Harness.run(arguments, (gpu, log2n, cases) -> {
            if (cases.wants("launch_and_wait") || cases.wants("launch_1000_and_wait")) launches(gpu, cases);
            if (cases.wants("upload") || cases.wants("download")) transfers(gpu, cases, 1 << log2n);
        });
    }

    private static void scale(
            CommandQueue queue, DevicePtr<Float> in, DevicePtr<Float> out, float factor, float shift) {
        queue.launch(Grid.of(THREADS), t -> out.set(t.globalIndex(), factor * in.get(t.globalIndex()) + shift));
    }

    private static void launches(Context gpu, Cases cases) {
        try (DeviceVector<Float> zeros = DeviceVector.allocate(gpu, float.class, THREADS);
                DeviceVector<Float> results = DeviceVector.allocate(gpu, float.class, THREADS)) {
            DevicePtr<Float> in = zeros.pointer();
            DevicePtr<Float> out = results.pointer();
            for (int i = 0; i < WARM_UP_LAUNCHES; i++) scale(gpu.queue(), in, out, 2, 1);
            cases.measure(
                    "launch_and_wait", () -> scale(gpu.queue(), in, out, 2, 3), () -> require(results.last() == 3));
            Runnable many = () -> {
                for (int i = 0; i < 1000; i++) scale(gpu.queue(), in, out, 2, 4);
            };
            cases.measure("launch_1000_and_wait", many, () -> require(results.last() == 4));
        }
    }

    private static void transfers(Context gpu, Cases cases, int n) {
        float[] source = new float[n];
        float[] target = new float[n];
        for (int i = 0; i < n; i++) source[i] = (float) i;
        try (DeviceVector<Float> device = DeviceVector.allocate(gpu, float.class, n)) {
            Runnable upload = () -> device.copyFrom(MemorySegment.ofArray(source));
            cases.measure("upload", upload, () -> require(Arrays.equals(source, device.toFloatArray())));
            upload.run();
            cases.measure(
                    "download",
                    () -> device.copyTo(MemorySegment.ofArray(target)),
                    () -> require(Arrays.equals(source, target)));
        }
    }

    private static void require(boolean right) {
        if (!right) throw new IllegalStateException("the result is wrong");
    }
}
