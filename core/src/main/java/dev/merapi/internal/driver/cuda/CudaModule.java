package dev.merapi.internal.driver.cuda;

import dev.merapi.error.ErrorCode;
import dev.merapi.internal.driver.DriverKernel.Parameter;
import dev.merapi.internal.driver.cudalike.Api;
import dev.merapi.internal.driver.cudalike.DriverCall;
import dev.merapi.internal.driver.cudalike.DriverConstant;
import dev.merapi.internal.driver.cudalike.Vendor;
import dev.merapi.internal.driver.ffi.Scratch;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** A module, which the driver itself describes. */
record CudaModule(Api api, long module, List<String> kernelNames) implements Vendor.Loaded {
    static CudaModule load(Api api, byte[] image) {
        try (Scratch scratch = new Scratch()) {
            JitLog log = JitLog.in(scratch, api);
            long result = scratch.word();
            log.call(
                    ErrorCode.INVALID_BINARY,
                    DriverCall.LOAD_MODULE_WITH_OPTIONS,
                    result,
                    scratch.bytes(image),
                    JitLog.OPTIONS,
                    log.keys(),
                    log.values());
            long module = Scratch.wordAt(result);
            long count = api.get(DriverCall.FUNCTION_COUNT, module);
            long functions = scratch.zeros(count * Long.BYTES);
            if (count > 0) api.call(DriverCall.FUNCTIONS, functions, count, module);
            List<String> names = LongStream.range(0, count)
                    .mapToObj(i -> Scratch.textAt(
                            api.get(DriverCall.FUNCTION_NAME, Scratch.wordAt(functions + i * Long.BYTES))))
                    .sorted()
                    .toList();
            return new CudaModule(api, module, names);
        }
    }

    @Override
    public List<Parameter> parameters(String name, long function) {
        List<Parameter> parameters = new ArrayList<>();
        try (Scratch scratch = new Scratch()) {
            long offset = scratch.word();
            long bytes = scratch.word();
            while (true) {
                int status = api.status(DriverCall.FUNCTION_PARAMETER, function, parameters.size(), offset, bytes);
                // Only this refusal tells how many there are.
                if (api.is(status, DriverConstant.INVALID_VALUE)) return List.copyOf(parameters);
                api.check(DriverCall.FUNCTION_PARAMETER, status);
                parameters.add(new Parameter(
                        (int) Scratch.wordAt(offset), (int) Scratch.wordAt(bytes), Parameter.Kind.UNKNOWN));
            }
        }
    }
}
