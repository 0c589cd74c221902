package dev.merapi.internal.driver.cuda;

import dev.merapi.error.ErrorCode;
import dev.merapi.internal.driver.cudalike.Api;
import dev.merapi.internal.driver.cudalike.DriverCall;
import dev.merapi.internal.driver.cudalike.DriverConstant;
import dev.merapi.internal.driver.ffi.Scratch;

/** The options that make the driver's PTX compiler log its errors, and keep source lines for profilers. */
record JitLog(Api api, long keys, long values, long buffer) {
    static final int OPTIONS = 3;
    private static final int BYTES = 16_384;

    static JitLog in(Scratch scratch, Api api) {
        long buffer = scratch.zeros(BYTES + 1);
        return new JitLog(
                api,
                scratch.ints(
                        api.value(DriverConstant.ERROR_LOG),
                        api.value(DriverConstant.ERROR_LOG_BYTES),
                        api.value(DriverConstant.LINE_INFO)),
                scratch.words(buffer, BYTES, 1),
                buffer);
    }

    /** Makes a call, and puts the log into its failure. */
    void call(ErrorCode code, DriverCall call, long... arguments) {
        int status = api.status(call, arguments);
        if (status != 0) throw api.failure(call, status, code, Scratch.textAt(buffer));
    }
}
