package dev.merapi.internal.emit;

import dev.merapi.internal.artifact.Artifact;
import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.compile.Compiler;
import dev.merapi.internal.driver.DriverContext;
import dev.merapi.internal.driver.DriverDevice;
import dev.merapi.internal.driver.DriverKernel;
import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.driver.Launch;
import dev.merapi.internal.driver.Placement;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.ir.Parser;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.report.Reports;
import dev.merapi.internal.report.StatusBlock;
import dev.merapi.internal.runtime.device.RuntimeDevice;
import dev.merapi.runtime.Device;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs a kernel of IR text as one block, on a device's own driver. Its arguments are the status block and an array of ints. */
final class TextKernel {
    private static final int SLOT = 1;
    private static final long ALIGNMENT = 256;

    /** @param fault its stack trace is the kernel's */
    record Outcome(List<Integer> data, @Nullable Throwable fault, List<String> printed) {}

    private TextKernel() {}

    static Artifact compile(String text, Target target) {
        return Compiler.finish(new KernelCode(Parser.parse(text), BlockShape.ANY, target));
    }

    static Outcome run(Device device, String text, int threads, int[] data) {
        DriverDevice driver = ((RuntimeDevice) device).driver();
        Artifact artifact = compile(text, driver.info().target());
        long report = Math.ceilDiv(StatusBlock.BYTES, ALIGNMENT) * ALIGNMENT;
        long array = report + Math.ceilDiv(StatusBlock.REPORT_BYTES, ALIGNMENT) * ALIGNMENT;
        try (Arena arena = Arena.ofShared();
                DriverContext context = driver.open();
                DriverKernel kernel = context.load(artifact);
                DriverQueue queue = context.newQueue()) {
            MemorySegment host = arena.allocate(array + (long) Integer.BYTES * data.length, ALIGNMENT);
            long base = context.allocate(Placement.DEVICE, host.byteSize());
            host.set(ValueLayout.JAVA_LONG, StatusBlock.REPORT_ADDRESS, base + report);
            host.asSlice(array).copyFrom(MemorySegment.ofArray(data));
            long[] words = {0, base + array, 0};
            Reports.complete(words, base, StatusBlock.tag(SLOT, 0));
            queue.copy(base, host.address(), host.byteSize());
            queue.launch(kernel, new Launch(1, 1, 1, threads, 1, 1, 0, words, null));
            queue.copy(host.address(), base, host.byteSize());
            queue.finish();
            context.free(Placement.DEVICE, base);
            return outcome(
                    artifact.reports(),
                    host.asSlice(report),
                    host.asSlice(array).toArray(ValueLayout.JAVA_INT));
        }
    }

    private static Outcome outcome(Reports reports, MemorySegment report, int[] data) {
        Throwable fault = null;
        if (StatusBlock.hasFault(report, SLOT)) {
            StatusBlock.Thrown thrown = StatusBlock.takeFault(report, SLOT);
            fault = reports.exception(thrown, new Object[0]);
            fault.setStackTrace(reports.location(thrown).frames().toArray(StackTraceElement[]::new));
        }
        List<String> printed = new ArrayList<>();
        StatusBlock.takeOutput(report, _ -> reports, line -> printed.add(reports.text(line, new Object[0])));
        return new Outcome(Arrays.stream(data).boxed().toList(), fault, printed);
    }
}
