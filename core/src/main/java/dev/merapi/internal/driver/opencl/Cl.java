package dev.merapi.internal.driver.opencl;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.driver.ffi.Bindings;
import dev.merapi.internal.driver.ffi.NativeFunction;
import dev.merapi.internal.driver.ffi.NativeLibrary;
import dev.merapi.internal.driver.ffi.Scratch;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.LongStream;

/** The OpenCL loader, perhaps with one platform's extensions. Here a status becomes an exception. */
final class Cl extends Bindings<ClCall> {
    private final NativeLibrary library;
    private final long platform;

    /** Refuses a loader from before OpenCL 2 at once, so that none of its devices is chosen. */
    Cl(NativeLibrary library) {
        this(library, 0);
        function(ClCall.CREATE_QUEUE);
    }

    /** Adds the extensions that a platform has. */
    Cl(Cl loader, long platform) {
        this(loader.library, platform);
    }

    private Cl(NativeLibrary library, long platform) {
        super(ClCall.values());
        this.library = library;
        this.platform = platform;
    }

    @Override
    protected NativeFunction lookUp(ClCall call) {
        if (!call.isExtension()) return library.function(call.symbol, call.arity);
        long address = extension(call);
        if (address == 0)
            throw new ComputeException(ErrorCode.UNSUPPORTED_FEATURE, "the OpenCL driver lacks " + call.symbol);
        return new NativeFunction(call.symbol, MemorySegment.ofAddress(address), call.arity);
    }

    private long extension(ClCall call) {
        try (Scratch scratch = new Scratch()) {
            return raw(ClCall.EXTENSION, platform, scratch.text(call.symbol));
        }
    }

    boolean has(ClCall extension) {
        return extension(extension) != 0;
    }

    boolean hasUsm() {
        for (ClCall call : ClCall.values()) {
            if (call.isUsm() && !has(call)) return false;
        }
        return true;
    }

    /** Makes a call, unchecked. */
    long raw(ClCall call, long... arguments) {
        return function(call).call(arguments);
    }

    void call(ClCall call, long... arguments) {
        check(call, (int) raw(call, arguments));
    }

    /** Makes a call that gives an object, and whose last parameter receives the status. */
    long create(ClCall call, long... arguments) {
        try (Scratch scratch = new Scratch()) {
            long status = scratch.word();
            long object = raw(call, concat(arguments, status));
            check(call, (int) Scratch.wordAt(status));
            return object;
        }
    }

    /** Asks one of the {@code clGet*Info} calls for a number. */
    long number(ClCall call, ClConstant name, int bytes, long... subject) {
        try (Scratch scratch = new Scratch()) {
            long result = scratch.word();
            call(call, concat(subject, name.value, bytes, result, 0));
            return Scratch.wordAt(result);
        }
    }

    /** Asks for an array of pointers or sizes. */
    long[] words(ClCall call, ClConstant name, long... subject) {
        return MemorySegment.ofArray(bytes(call, name, subject)).toArray(ValueLayout.JAVA_LONG_UNALIGNED);
    }

    String text(ClCall call, ClConstant name, long... subject) {
        return new String(bytes(call, name, subject), StandardCharsets.UTF_8).trim();
    }

    private byte[] bytes(ClCall call, ClConstant name, long... subject) {
        try (Scratch scratch = new Scratch()) {
            long size = scratch.word();
            call(call, concat(subject, name.value, 0, 0, size));
            long bytes = Scratch.wordAt(size);
            long result = scratch.zeros(bytes);
            if (bytes > 0) call(call, concat(subject, name.value, bytes, result, 0));
            return Scratch.bytesAt(result, bytes);
        }
    }

    /** The platforms or devices that a call lists; none if it answers with the given error. */
    long[] list(ClCall call, ClConstant none, long... subject) {
        try (Scratch scratch = new Scratch()) {
            long size = scratch.word();
            int status = (int) raw(call, concat(subject, 0, 0, size));
            long count = Scratch.wordAt(size);
            if (status == none.value || (status == 0 && count == 0)) return new long[0];
            check(call, status);
            long result = scratch.zeros(count * Long.BYTES);
            call(call, concat(subject, count, result, 0));
            return LongStream.range(0, count)
                    .map(i -> Scratch.wordAt(result + i * Long.BYTES))
                    .toArray();
        }
    }

    static long[] concat(long[] first, long... rest) {
        long[] all = Arrays.copyOf(first, first.length + rest.length);
        System.arraycopy(rest, 0, all, first.length, rest.length);
        return all;
    }

    static void check(ClCall call, int status) {
        if (status == 0) return;
        boolean memory = status == ClConstant.OUT_OF_HOST_MEMORY.value
                || status == ClConstant.MEM_OBJECT_ALLOCATION_FAILURE.value;
        throw new ComputeException(memory ? ErrorCode.OUT_OF_MEMORY : ErrorCode.DRIVER_ERROR, describe(call, status));
    }

    /** For calls that wait: they fail when queued work has, and OpenCL leaves the context undefined after that. */
    static void checkWork(ClCall call, int status) {
        if (status < 0)
            throw new ComputeException(
                    ErrorCode.CONTEXT_LOST,
                    describe(call, status) + ". Queued work failed, and this process cannot use the device any more");
    }

    static String describe(ClCall call, int status) {
        return call.symbol + " failed with " + ClConstant.errorName(status) + " (" + status + ")";
    }
}
