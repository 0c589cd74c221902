package dev.merapi.internal.runtime;

import dev.merapi.internal.bytecode.Bound;
import dev.merapi.internal.bytecode.ShapeCache;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.ir.pass.Reports;
import dev.merapi.internal.kernel.Invocation;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** One context's Java kernels. The front end's work is shared by the device's contexts; the driver's is not. */
final class KernelLoader {
    final boolean boundsChecks;
    final boolean simulated;

    private final RuntimeContext context;
    private final ShapeCache<CompiledCode> shapes;
    private final Map<CompiledCode, LoadedKernel> loaded = new ConcurrentHashMap<>();

    private final Map<Integer, Reports> reports = new ConcurrentHashMap<>();

    private final Map<Integer, Object[]> latestHostValues = new ConcurrentHashMap<>();

    /** Whether a kernel that may wait for the host has been launched on a simulated device. */
    volatile boolean mayWaitForHost;

    KernelLoader(RuntimeContext context, boolean boundsChecks) {
        this.context = context;
        this.boundsChecks = boundsChecks;
        this.simulated = context.info().has(DeviceInfo.Trait.SIMULATED);
        this.shapes = context.device().shapes(boundsChecks);
    }

    Bound<CompiledCode> bind(Invocation invocation) {
        return shapes.bind(invocation);
    }

    LoadedKernel load(CompiledCode code) {
        LoadedKernel kernel = loaded.get(code);
        if (kernel != null) return kernel;
        synchronized (code) {
            kernel = loaded.get(code);
            if (kernel == null) {
                kernel = code.compileFor(context);
                loaded.put(code, kernel);
            }
            return kernel;
        }
    }

    /** A kernel's reports are kept even if it is unloaded, since a queue may not have been asked for them yet. */
    void register(int tag, Reports sites) {
        reports.put(tag, sites);
    }

    Reports reportsOf(int tag) {
        return Objects.requireNonNull(reports.get(tag), "a kernel has overwritten its queue's status");
    }

    void noteHostValues(int tag, Object[] values) {
        if (values.length > 0) latestHostValues.put(tag, values);
    }

    Object[] hostValuesOf(int tag) {
        return latestHostValues.getOrDefault(tag, new Object[0]);
    }

    void unloadAll(Closing steps) {
        for (LoadedKernel kernel : loaded.values()) steps.run(kernel.driver::close);
        loaded.clear();
    }
}
