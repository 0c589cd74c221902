package dev.merapi.internal.driver.cpu;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.emit.jvm.ProcessMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The C library's calls whose errno matters, each of which needs a handle of its own. Pointers and sizes are longs. */
final class Libc {
    static final boolean LINUX = System.getProperty("os.name", "").equals("Linux");

    private static final int ENOMEM = 12;

    private static final Map<String, MethodHandle> SYSTEM_CALLS = new ConcurrentHashMap<>();

    private Libc() {}

    @SuppressWarnings("restricted")
    private static MethodHandle bind(String name, FunctionDescriptor signature, Linker.Option... options) {
        Linker linker = Linker.nativeLinker();
        MemorySegment symbol = linker.defaultLookup()
                .find(name)
                .orElseThrow(() -> new ComputeException(ErrorCode.UNSUPPORTED_FEATURE, "the C library has no " + name));
        return linker.downcallHandle(symbol, signature, options);
    }

    /** Calls a function that fails by giving -1 and setting errno. Its parameters are as wide as the boxes given. */
    static long call(ValueLayout result, String name, Number... arguments) {
        MethodHandle function = SYSTEM_CALLS.computeIfAbsent(name, _ -> {
            MemoryLayout[] parameters = Stream.of(arguments)
                    .map(a -> a instanceof Long ? JAVA_LONG : JAVA_INT)
                    .toArray(MemoryLayout[]::new);
            return bind(name, FunctionDescriptor.of(result, parameters), Linker.Option.captureCallState("errno"));
        });
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
            long value = ((Number) invoke(name, function.bindTo(state), arguments)).longValue();
            if (value != -1) return value;
            int errno = state.get(
                    JAVA_INT,
                    Linker.Option.captureStateLayout().byteOffset(MemoryLayout.PathElement.groupElement("errno")));
            throw new ComputeException(
                    errno == ENOMEM ? ErrorCode.OUT_OF_MEMORY : ErrorCode.DRIVER_ERROR,
                    name + " failed with errno " + errno + ": " + describe(errno));
        }
    }

    private static String describe(int errno) {
        MemorySegment text =
                (MemorySegment) invoke("strerror", bind("strerror", FunctionDescriptor.of(ADDRESS, JAVA_INT)), errno);
        return ProcessMemory.ALL.getString(text.address());
    }

    private static Object invoke(String name, MethodHandle function, Number... arguments) {
        try {
            return function.invokeWithArguments(List.of(arguments));
        } catch (Throwable e) {
            throw unexpected(name, e);
        }
    }

    private static ComputeException unexpected(String name, Throwable cause) {
        return new ComputeException(ErrorCode.DRIVER_ERROR, "the call of " + name + " failed: " + cause, cause);
    }
}
