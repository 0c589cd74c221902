package dev.merapi.internal.emit;

import dev.merapi.internal.emit.c.CEmitter;
import dev.merapi.internal.emit.c.Dialect;
import dev.merapi.internal.emit.ptx.PtxEmitter;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.runtime.program.CompiledCode;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Hands every kernel that any test compiles, on any device, to ptxas and to hiprtc once all tests have run. It is on in
 * CI, and with {@code -Dmerapi.test.compilers=true}. AMD's code generator is slow, so hiprtc checks every kernel but makes machine
 * code only of a covering set, unless the property is {@code all}.
 */
public final class VendorCompilers implements BeforeAllCallback {
    private static volatile Consumer<KernelCode> collector = _ -> {};

    /** Shows the kernels that are compiled during some work to another observer, and not to the vendors' compilers. */
    public static void divert(Consumer<KernelCode> observer, Runnable work) {
        CompiledCode.observe(observer);
        try {
            work.run();
        } finally {
            CompiledCode.observe(collector);
        }
    }

    private static void collectWith(Consumer<KernelCode> observer) {
        collector = observer;
        CompiledCode.observe(observer);
    }

    @Override
    public void beforeAll(ExtensionContext test) {
        if (!mode().equals("true") && !mode().equals("all")) return;
        // With several forks, each class is a run of its own, and only the session spans them.
        test.getStore(
                        ExtensionContext.StoreScope.LAUNCHER_SESSION,
                        ExtensionContext.Namespace.create(VendorCompilers.class))
                .computeIfAbsent(
                        Seen.class,
                        _ -> {
                            Seen seen = new Seen();
                            collectWith(seen::add);
                            return seen;
                        },
                        Seen.class);
    }

    private static String mode() {
        return System.getProperty("merapi.test.compilers", System.getenv().getOrDefault("CI", ""));
    }

    /** The distinct texts so far. JUnit closes this when the JVM's last test has run; a failure fails the build. */
    private static final class Seen implements AutoCloseable {
        private final Set<Source> ptx = ConcurrentHashMap.newKeySet();
        private final Set<Source> wideHip = ConcurrentHashMap.newKeySet();
        private final Set<Source> narrowHip = ConcurrentHashMap.newKeySet();

        /** Code for warps of 64 suits only gfx90a. A kernel that does not depend on the width gives one text for both. */
        void add(KernelCode code) {
            Source hip = CEmitter.emit(code, Dialect.hip());
            if (code.warpSize() == 64 || !hip.text().contains("WARP_SHAPE(" + code.warpSize() + ")")) wideHip.add(hip);
            if (code.warpSize() == 64) return;
            narrowHip.add(hip);
            ptx.add(PtxEmitter.emit(code, 90));
        }

        @Override
        public void close() throws IOException {
            collectWith(_ -> {});
            Batches.assemble(ptx, "sm_90");
            Batches.compileHip(Map.of("gfx90a", wideHip, "gfx1100", narrowHip), mode().equals("all"));
        }
    }
}
