package dev.merapi.cli;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.kernel.Philox;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A first look at a device's speed. The comparison with CUB is in {@code benchmarks/}. */
@Command(name = "bench", description = "Times a few algorithms on your device, which takes some seconds.")
final class BenchCommand implements Runnable {
    private static final int MOST_ROUNDS = 1000;
    private static final long NANOS_PER_CASE = 500_000_000;

    private record Case(String name, Runnable prepare, Runnable call) {
        Case(String name, Runnable call) {
            this(name, () -> {}, call);
        }
    }

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Mixin
    private DeviceOption option = new DeviceOption();

    @Option(
            names = "--size",
            paramLabel = "N",
            description = "The number of ints (default: 2^26 on a GPU, 2^22 on a CPU, 2^14 on sim).")
    private @Nullable Long size;

    @Override
    public void run() {
        if (size != null && size < 1) throw new ParameterException(spec.commandLine(), "--size must be at least 1");
        Device device = option.device();
        long n = size != null ? size : 1L << (device.isGpu() ? 26 : device.id().startsWith("sim") ? 14 : 22);
        PrintWriter out = spec.commandLine().getOut();
        try (Context gpu = Context.open(device)) {
            List<Case> cases = cases(gpu, n);
            out.println(n + " random ints on " + device.name() + " (" + device.id()
                    + "); medians, from the call to the result");
            for (int i = 0; i < cases.size(); i++) {
                out.printf(
                        Locale.ROOT,
                        "[%d/%d] %-8s",
                        i + 1,
                        cases.size(),
                        cases.get(i).name());
                double nanos = medianNanos(gpu, cases.get(i));
                out.printf(Locale.ROOT, " %10.3f ms %12.1f million elements/s%n", nanos / 1e6, n / nanos * 1e3);
            }
        }
    }

    private static List<Case> cases(Context gpu, long n) {
        Philox random = new Philox(1);
        DeviceVector<Integer> in =
                DeviceRange.tabulate(gpu, n, i -> random.bits(i).x()).toVector();
        DeviceVector<Integer> out = DeviceVector.allocate(gpu, int.class, n);
        return List.of(
                new Case("map", () -> in.map(x -> 3 * x + 1).copyTo(out)),
                new Case("reduce", () -> in.reduce(0, Integer::sum)),
                new Case("scan", () -> in.inclusiveScan(Integer::sum, out)),
                new Case("filter", () -> in.filter(x -> x > 0).compactTo(out)),
                new Case("sort", () -> in.copyTo(out), out::sort));
    }

    private static long medianNanos(Context gpu, Case measured) {
        time(gpu, measured); // compiles its kernels
        List<Long> nanos = new ArrayList<>();
        long start = System.nanoTime();
        while (nanos.size() < 3 || (nanos.size() < MOST_ROUNDS && System.nanoTime() - start < NANOS_PER_CASE))
            nanos.add(time(gpu, measured));
        Collections.sort(nanos);
        return nanos.get(nanos.size() / 2);
    }

    private static long time(Context gpu, Case measured) {
        measured.prepare().run();
        gpu.queue().finish();
        long start = System.nanoTime();
        measured.call().run();
        gpu.queue().finish();
        return System.nanoTime() - start;
    }
}
