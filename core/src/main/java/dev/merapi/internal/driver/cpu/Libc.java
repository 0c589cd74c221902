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
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Calls into the C library. Pointers and sizes are longs. */
final class Libc {
    static final boolean LINUX = System.getProperty("os.name", "").equals("Linux");

    private static final int ENOMEM = 12;

    private static @Nullable Libc loaded;

    private final MethodHandle malloc = bind("malloc", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));
    private final MethodHandle free = bind("free", FunctionDescriptor.ofVoid(JAVA_LONG));
    private final Map<String, MethodHandle> systemCalls = new ConcurrentHashMap<>();

    private Libc() {}

    static synchronized Libc load() {
        try {
            if (loaded == null) loaded = new Libc();
            return loaded;
        } catch (IllegalCallerException e) {
            String module = Objects.requireNonNullElse(Libc.class.getModule().getName(), "ALL-UNNAMED");
            throw new ComputeException(
                    ErrorCode.DEVICE_NOT_FOUND,
                    "the JVM denies native access: start it with --enable-native-access=" + module,
                    e);
        }
    }

    @SuppressWarnings("restricted")
    private static MethodHandle bind(String name, FunctionDescriptor signature, Linker.Option... options) {
        Linker linker = Linker.nativeLinker();
        MemorySegment symbol = linker.defaultLookup()
                .find(name)
                .orElseThrow(() -> new ComputeException(ErrorCode.UNSUPPORTED_FEATURE, "the C library has no " + name));
        return linker.downcallHandle(symbol, signature, options);
    }

    /** Gives 0 if there is no memory. */
    long malloc(long bytes) {
        try {
            return (long) malloc.invokeExact(bytes);
        } catch (Throwable e) {
            throw unexpected("malloc", e);
        }
    }

    void free(long address) {
        try {
            free.invokeExact(address);
        } catch (Throwable e) {
            throw unexpected("free", e);
        }
    }

    /** Calls a function that fails by giving -1 and setting errno. Its parameters are as wide as the boxes given. */
    long call(ValueLayout result, String name, Number... arguments) {
        MethodHandle function = systemCalls.computeIfAbsent(name, _ -> {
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
