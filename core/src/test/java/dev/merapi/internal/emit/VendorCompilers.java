package dev.merapi.internal.emit;

import dev.merapi.internal.artifact.Artifact;
import dev.merapi.internal.artifact.SourceCode;
import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.compile.KernelSource;
import dev.merapi.internal.runtime.device.RuntimeDevice;
import dev.merapi.runtime.Device;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Compiles the kernels that tests run on {@code cpu} and the simulators for real cards too, and hands them to ptxas and to
 * hiprtc once all tests have run. It is on in CI, and with {@code -Dmerapi.test.compilers=true}. AMD's code generator is slow,
 * so hiprtc checks every kernel but makes machine code only of a covering set, unless the property is {@code all}.
 */
public final class VendorCompilers implements AutoCloseable {
    /** The simulators run the algorithms' tuned forms, which are made for their warps, and cpu the portable ones. */
    private static final Map<String, List<String>> TARGETS =
            Map.of("cpu", List.of("sm_90", "gfx90a"), "sim", List.of("sm_90", "gfx1100"), "sim:64", List.of("gfx90a"));

    private final Map<String, Device> devices = new ConcurrentHashMap<>();
    private final Map<String, Collection<SourceCode>> texts = new ConcurrentHashMap<>();

    /** The device of an id, whose kernels are collected if that is on. */
    public static Device watched(String id, ExtensionContext test) {
        if (!TARGETS.containsKey(id) || !(mode().equals("true") || mode().equals("all"))) return Device.named(id);
        // With several forks, each class is a run of its own, and only the session spans them.
        VendorCompilers all = test.getStore(
                        ExtensionContext.StoreScope.LAUNCHER_SESSION,
                        ExtensionContext.Namespace.create(VendorCompilers.class))
                .computeIfAbsent(VendorCompilers.class, _ -> new VendorCompilers(), VendorCompilers.class);
        return all.devices.computeIfAbsent(
                id,
                _ -> new RuntimeDevice(id, ((RuntimeDevice) Device.named(id)).driver(), source -> all.add(id, source)));
    }

    private static String mode() {
        return System.getProperty("merapi.test.compilers", System.getenv().getOrDefault("CI", ""));
    }

    private void add(String id, KernelSource source) {
        for (String target : TARGETS.get(id)) {
            Artifact artifact = source.compile(Targets.named(target));
            texts.computeIfAbsent(target, _ -> ConcurrentHashMap.newKeySet())
                    .addAll(List.of((SourceCode) artifact.code(), (SourceCode)
                            artifact.foremost().code()));
        }
    }

    /** JUnit calls this when the JVM's last test has run; a failure fails the build. */
    @Override
    public void close() throws IOException {
        Collection<SourceCode> ptx = texts.remove("sm_90");
        if (ptx != null) {
            Map<Boolean, List<SourceCode>> byTarget = ptx.stream()
                    .collect(Collectors.partitioningBy(code -> code.text().contains(".target sm_90a")));
            Batches.assemble(byTarget.get(false), "sm_90");
            Batches.assemble(byTarget.get(true), "sm_90a");
        }
        Batches.compileHip(texts, mode().equals("all"));
    }
}
