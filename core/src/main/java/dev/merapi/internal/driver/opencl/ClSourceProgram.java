package dev.merapi.internal.driver.opencl;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.driver.DriverKernel;
import dev.merapi.internal.driver.DriverKernel.Parameter;
import dev.merapi.internal.driver.DriverProgram;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A program built from a user's OpenCL C. */
final class ClSourceProgram implements DriverProgram {
    private final ClContext context;
    private final Cl cl;
    private final String source;
    private final List<String> options;
    private final ClProgram program;
    private final Map<String, ClKernel> kernels = new HashMap<>();

    ClSourceProgram(ClContext context, String source, List<String> options) {
        this.context = context;
        cl = context.device().cl();
        this.source = source;
        this.options = options;
        program = ClProgram.ofSource(
                context,
                source,
                Stream.concat(options.stream(), Stream.of("-cl-kernel-arg-info"))
                        .toList());
    }

    @Override
    public List<String> kernelNames() {
        return program.kernelNames();
    }

    @Override
    public synchronized @Nullable DriverKernel kernel(String name) {
        return kernelNames().contains(name) ? kernels.computeIfAbsent(name, this::create) : null;
    }

    private ClKernel create(String name) {
        long kernel = program.create(name);
        try {
            return ClKernel.foreign(context, kernel, parameters(name, kernel));
        } catch (ComputeException failure) {
            cl.raw(ClCall.RELEASE_KERNEL, kernel);
            throw failure;
        }
    }

    private List<Parameter> parameters(String name, long kernel) {
        List<Parameter.Kind> kinds = new ArrayList<>();
        List<String> types = new ArrayList<>();
        for (long i = 0, count = cl.number(ClCall.KERNEL_INFO, ClConstant.KERNEL_NUM_ARGS, Integer.BYTES, kernel);
                i < count;
                i++) {
            String type = cl.text(ClCall.ARGUMENT_INFO, ClConstant.KERNEL_ARG_TYPE_NAME, kernel, i);
            long access =
                    cl.number(ClCall.ARGUMENT_INFO, ClConstant.KERNEL_ARG_ACCESS_QUALIFIER, Integer.BYTES, kernel, i);
            if (access != ClConstant.KERNEL_ARG_ACCESS_NONE.value
                    || type.equals("sampler_t")
                    || type.equals("queue_t")) {
                throw new ComputeException(
                        ErrorCode.UNSUPPORTED_FEATURE,
                        "argument " + i + " of " + name + " is " + type
                                + ", but images, samplers, pipes and queues cannot be passed");
            }
            long space =
                    cl.number(ClCall.ARGUMENT_INFO, ClConstant.KERNEL_ARG_ADDRESS_QUALIFIER, Integer.BYTES, kernel, i);
            boolean value = space == ClConstant.KERNEL_ARG_ADDRESS_PRIVATE.value;
            kinds.add(
                    value
                            ? Parameter.Kind.VALUE
                            : space == ClConstant.KERNEL_ARG_ADDRESS_LOCAL.value
                                    ? Parameter.Kind.SHARED
                                    : Parameter.Kind.POINTER);
            types.add(value ? type : "long");
        }
        int[] sizes = TypeSizes.of(context, source, options, types);
        List<Parameter> parameters = new ArrayList<>();
        int offset = 0;
        for (int i = 0; i < sizes.length; i++) {
            parameters.add(new Parameter(offset, sizes[i], kinds.get(i)));
            offset += (sizes[i] + Long.BYTES - 1) & -Long.BYTES;
        }
        return List.copyOf(parameters);
    }

    /** OpenCL has no call that finds a program's variable. */
    @Override
    public @Nullable Global global(String name) {
        throw new ComputeException(
                ErrorCode.UNSUPPORTED_FEATURE,
                "the host cannot reach an OpenCL C program's variables; pass a pointer to the kernel");
    }

    @Override
    public synchronized void close() {
        kernels.values().forEach(ClKernel::release);
        program.close();
    }
}
