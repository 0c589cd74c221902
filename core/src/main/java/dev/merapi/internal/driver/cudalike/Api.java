package dev.merapi.internal.driver.cudalike;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.driver.ffi.Bindings;
import dev.merapi.internal.driver.ffi.NativeFunction;
import dev.merapi.internal.driver.ffi.NativeLibrary;
import dev.merapi.internal.driver.ffi.Scratch;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A driver's library, perhaps tied to one device's context. Here a status becomes an exception. */
public final class Api {
    /** After one of these, every call on the context fails in the same way. */
    private static final Set<DriverConstant> STICKY =
            EnumSet.range(DriverConstant.UNCORRECTABLE, DriverConstant.EXTERNAL_DEVICE);

    private final Flavor flavor;
    private final Bindings<DriverCall> functions;
    private final @Nullable NativeFunction makeCurrent;
    private final long context;

    private Api(Flavor flavor, Bindings<DriverCall> functions, @Nullable NativeFunction makeCurrent, long context) {
        this.flavor = flavor;
        this.functions = functions;
        this.makeCurrent = makeCurrent;
        this.context = context;
    }

    /** Looks up nothing yet, and starts nothing. */
    public static Api bind(Flavor flavor, NativeLibrary library) {
        Bindings<DriverCall> functions = new Bindings<>(DriverCall.values()) {
            @Override
            protected NativeFunction lookUp(DriverCall call) {
                return library.function(call.symbol(flavor), call.arity());
            }
        };
        return new Api(flavor, functions, null, 0);
    }

    /** Starts the driver and gives the handles of its devices. */
    public List<Integer> start() {
        int status = status(DriverCall.INIT, 0);
        if (is(status, DriverConstant.STUB_LIBRARY)) {
            throw new ComputeException(
                    ErrorCode.DEVICE_NOT_FOUND,
                    "the library is the CUDA toolkit's stub, which drives no card: take its folder off the library path, and install NVIDIA's driver");
        }
        if (is(status, DriverConstant.NO_DEVICE)) {
            throw new ComputeException(
                    ErrorCode.DEVICE_NOT_FOUND,
                    "the driver is installed, but it finds no card: check that this process may use one, and " + flavor
                            + "_VISIBLE_DEVICES (" + describe(DriverCall.INIT, status) + ")");
        }
        check(DriverCall.INIT, status);
        List<Integer> devices = new ArrayList<>();
        for (int i = 0, count = (int) get(DriverCall.DEVICE_COUNT); i < count; i++)
            devices.add((int) get(DriverCall.DEVICE, i));
        return devices;
    }

    /** The same library, with the given context made current for each call. */
    Api in(long context) {
        return new Api(flavor, functions, function(DriverCall.MAKE_CURRENT), context);
    }

    public int value(DriverConstant constant) {
        return constant.value(flavor);
    }

    public boolean is(int status, DriverConstant error) {
        return status == value(error) && !error.expression(flavor).isEmpty();
    }

    boolean has(DriverCall call) {
        return !call.symbol(flavor).isEmpty();
    }

    /**
     * Makes a call, unchecked. The current context belongs to the carrier thread, and other libraries change it, so it
     * is set every time. Nothing between the two calls can block, so a virtual thread stays on its carrier.
     */
    public int status(DriverCall call, long... arguments) {
        NativeFunction function = function(call);
        int status = makeCurrent == null ? 0 : (int) makeCurrent.call(context);
        return status != 0 ? status : (int) function.call(arguments);
    }

    public void call(DriverCall call, long... arguments) {
        check(call, status(call, arguments));
    }

    /**
     * Launches on a stream, or waits for one. CUDA either does that or refuses, and does nothing, if another context is
     * current. So the context is set only after a refusal.
     */
    void callOnStream(DriverCall call, long... arguments) {
        if (flavor != Flavor.CUDA || (int) function(call).call(arguments) != 0) call(call, arguments);
    }

    /** Makes a call whose first parameter receives the result, and whose others are given. */
    public long get(DriverCall call, long... arguments) {
        try (Scratch scratch = new Scratch()) {
            long[] all = new long[arguments.length + 1];
            all[0] = scratch.word();
            System.arraycopy(arguments, 0, all, 1, arguments.length);
            call(call, all);
            return Scratch.wordAt(all[0]);
        }
    }

    /** Asks whether work has completed. */
    boolean query(DriverCall call, long handle) {
        int status = status(call, handle);
        if (is(status, DriverConstant.NOT_READY)) return false;
        check(call, status);
        return true;
    }

    /** Gives something back. In a lost context that fails and no longer matters, and closing must go on. */
    public void release(DriverCall call, long... arguments) {
        int status = status(call, arguments);
        if (status != 0 && !isSticky(status)) check(call, status);
    }

    public int attribute(DriverConstant attribute, int device) {
        return (int) get(DriverCall.DEVICE_ATTRIBUTE, value(attribute), device);
    }

    public String deviceName(int device) {
        int bytes = 256;
        try (Scratch scratch = new Scratch()) {
            long name = scratch.zeros(bytes + 1);
            call(DriverCall.DEVICE_NAME, name, bytes, device);
            return Scratch.textAt(name);
        }
    }

    public void check(DriverCall call, int status) {
        if (status != 0) throw failure(call, status, ErrorCode.DRIVER_ERROR, "");
    }

    /** The exception for a status: of the given code, unless the status has one of its own. */
    public ComputeException failure(DriverCall call, int status, ErrorCode otherwise, String log) {
        String message = describe(call, status) + (log.isBlank() ? "" : "\n" + log.strip());
        if (isSticky(status)) {
            return new ComputeException(
                    ErrorCode.CONTEXT_LOST,
                    message + ". " + causeOfLoss(status) + ", and this process cannot use the device any more");
        }
        return new ComputeException(
                is(status, DriverConstant.OUT_OF_MEMORY) ? ErrorCode.OUT_OF_MEMORY : otherwise, message);
    }

    private String causeOfLoss(int status) {
        if (is(status, DriverConstant.LAUNCH_TIMEOUT))
            return "A kernel ran past the time limit of a card that drives a display (split its work into shorter launches)";
        if (is(status, DriverConstant.CLIENT_TERMINATED)) return "The MPS server has ended this client";
        if (is(status, DriverConstant.UNCORRECTABLE)
                || is(status, DriverConstant.CONTAINED)
                || is(status, DriverConstant.EXTERNAL_DEVICE)) return "The hardware reported an error";
        return "A kernel crashed";
    }

    private boolean isSticky(int status) {
        return STICKY.stream().anyMatch(error -> is(status, error));
    }

    private String describe(DriverCall call, int status) {
        return call.symbol(flavor) + " failed with " + errorString(DriverCall.ERROR_NAME, status) + " (" + status
                + "): " + errorString(DriverCall.ERROR_TEXT, status);
    }

    private String errorString(DriverCall call, int status) {
        try (Scratch scratch = new Scratch()) {
            long text = scratch.word();
            return (int) function(call).call(status, text) == 0
                    ? Scratch.textAt(Scratch.wordAt(text))
                    : "an unknown error";
        }
    }

    private NativeFunction function(DriverCall call) {
        return functions.function(call);
    }
}
