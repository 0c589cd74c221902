package dev.merapi.internal.driver.opencl;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.driver.ffi.Scratch;
import java.util.List;
import java.util.stream.Stream;

/** A built program. */
record ClProgram(ClContext context, long handle) implements AutoCloseable {
    /** Throws BUILD_FAILED with the log. */
    static ClProgram ofSource(ClContext context, String source, List<String> options) {
        try (Scratch scratch = new Scratch()) {
            long handle = context.device()
                    .cl()
                    .create(ClCall.PROGRAM_OF_SOURCE, context.handle(), 1, scratch.texts(List.of(source + "\n")), 0);
            return new ClProgram(context, handle).build(options);
        }
    }

    static ClProgram ofBinary(ClContext context, byte[] binary, List<String> options) {
        ClDevice device = context.device();
        try (Scratch scratch = new Scratch()) {
            long handle = device.cl()
                    .create(
                            ClCall.PROGRAM_OF_BINARY,
                            context.handle(),
                            1,
                            scratch.words(device.id()),
                            scratch.words(binary.length),
                            scratch.words(scratch.bytes(binary)),
                            0);
            return new ClProgram(context, handle).build(options);
        }
    }

    private ClProgram build(List<String> options) {
        try (Scratch scratch = new Scratch()) {
            int status = (int) cl().raw(ClCall.BUILD, handle, 0, 0, scratch.text(String.join(" ", options)), 0, 0);
            if (status == 0) return this;
            try (ClProgram _ = this) {
                String log = cl().text(
                                ClCall.BUILD_INFO,
                                ClConstant.PROGRAM_BUILD_LOG,
                                handle,
                                context.device().id());
                throw new ComputeException(ErrorCode.BUILD_FAILED, Cl.describe(ClCall.BUILD, status) + "\n" + log);
            }
        }
    }

    byte[] binary() {
        long bytes = cl().number(ClCall.PROGRAM_INFO, ClConstant.PROGRAM_BINARY_SIZES, Long.BYTES, handle);
        try (Scratch scratch = new Scratch()) {
            long binary = scratch.zeros(bytes);
            cl().call(
                            ClCall.PROGRAM_INFO,
                            handle,
                            ClConstant.PROGRAM_BINARIES.value,
                            Long.BYTES,
                            scratch.words(binary),
                            0);
            return Scratch.bytesAt(binary, bytes);
        }
    }

    List<String> kernelNames() {
        String names = cl().text(ClCall.PROGRAM_INFO, ClConstant.PROGRAM_KERNEL_NAMES, handle);
        return Stream.of(names.split(";", -1))
                .filter(name -> !name.isEmpty())
                .sorted()
                .toList();
    }

    /** A new kernel, which the caller releases. */
    long create(String name) {
        try (Scratch scratch = new Scratch()) {
            return cl().create(ClCall.CREATE_KERNEL, handle, scratch.text(name));
        }
    }

    private Cl cl() {
        return context.device().cl();
    }

    @Override
    public void close() {
        cl().raw(ClCall.RELEASE_PROGRAM, handle);
    }
}
