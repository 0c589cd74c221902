package dev.merapi.internal.driver.opencl;

import dev.merapi.internal.driver.ffi.NativeFunction;
import dev.merapi.internal.driver.ffi.NativeLibrary;
import dev.merapi.internal.driver.ffi.Scratch;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Keeps the JVM's signal handlers. Drivers for the CPU embed LLVM, which installs its own when it starts; HotSpot
 * needs SIGSEGV for null checks and safepoints, and would die at the next one. With libjsig preloaded, the JVM's
 * handlers stay in place and call the driver's.
 *
 * <p>The driver of Intel's discrete cards has a handler too. It passes other faults on, but cannot stay either: it
 * keeps its place in the chain in one variable for all threads, and a JVM's threads fault at the same time.
 */
final class Signals {
    private static final int SIGSEGV = 11;

    /** With SIGILL, SIGBUS and SIGFPE. */
    private static final Set<Integer> VITAL = Set.of(4, 7, 8, SIGSEGV);

    private static final int LAST_STANDARD_SIGNAL = 31;

    /** Room for a {@code struct sigaction}, which begins with the handler. */
    private static final int ACTION_BYTES = 256;

    private static boolean warned;
    private static boolean removedFaultHandler;

    private Signals() {}

    /** Runs an action in which a driver may start, and then puts back the handlers that it replaced. */
    static synchronized void guard(Runnable action) {
        if (!System.getProperty("os.name", "").equals("Linux")) {
            action.run();
            return;
        }
        NativeFunction sigaction = libc("sigaction");
        try (Scratch scratch = new Scratch()) {
            // With this set, Intel's driver leaves the handlers alone, so other threads are never exposed.
            libc("setenv").call(scratch.text("CL_DISABLE_STACK_TRACE"), scratch.text("1"), 0);
            // PoCL 7.1 may otherwise repeat a load after a barrier, and so read what was written since.
            libc("setenv").call(scratch.text("POCL_PREGION_VALUE_REMAT"), scratch.text("0"), 0);
            Map<Integer, Long> before = handlers(sigaction, scratch);
            try {
                action.run();
            } finally {
                boolean vital = false;
                Map<Integer, Long> after = handlers(sigaction, scratch);
                for (Map.Entry<Integer, Long> saved : before.entrySet()) {
                    int signal = saved.getKey();
                    if (Scratch.wordAt(saved.getValue())
                            == Scratch.wordAt(after.getOrDefault(signal, saved.getValue()))) continue;
                    sigaction.call(signal, saved.getValue(), 0);
                    vital |= VITAL.contains(signal);
                    removedFaultHandler |= signal == SIGSEGV;
                }
                if (vital) warn();
            }
        }
    }

    /** Whether a driver has lost its handler of SIGSEGV. */
    static synchronized boolean hasRemovedFaultHandler() {
        return removedFaultHandler;
    }

    /** The address of a copy of each signal's action. */
    private static Map<Integer, Long> handlers(NativeFunction sigaction, Scratch scratch) {
        Map<Integer, Long> handlers = new HashMap<>();
        for (int signal = 1; signal <= LAST_STANDARD_SIGNAL; signal++) {
            long action = scratch.zeros(ACTION_BYTES);
            if ((int) sigaction.call(signal, 0, action) == 0) handlers.put(signal, action);
        }
        return handlers;
    }

    private static synchronized void warn() {
        if (warned) return;
        warned = true;
        System.getLogger("dev.merapi")
                .log(
                        Level.WARNING,
                        "An OpenCL driver replaced the JVM's signal handlers. They are restored, but other"
                                + " threads could have crashed meanwhile, and the managed memory of a discrete Intel GPU"
                                + " stays on the host. To avoid both, start Java with LD_PRELOAD="
                                + System.getProperty("java.home") + "/lib/libjsig.so");
    }

    /** Both functions take three arguments. */
    private static NativeFunction libc(String name) {
        return NativeLibrary.standard().function(name, 3);
    }
}
