package dev.merapi.internal.driver.cudalike;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.driver.ffi.NativeFunction;
import dev.merapi.internal.driver.ffi.NativeLibrary;
import dev.merapi.internal.driver.ffi.Scratch;
import dev.merapi.internal.driver.ffi.SourceText;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** NVRTC or hiprtc, whose functions differ only in their prefix, set up for one architecture. It needs no device. */
public final class SourceCompiler {
    /** The functions, by what follows the prefix. */
    enum Step {
        CREATE(6, "CreateProgram"),
        ADD_NAME(2, "AddNameExpression"),
        COMPILE(3, "CompileProgram"),
        LOG_BYTES(2, "GetProgramLogSize"),
        LOG(2, "GetProgramLog"),
        BINARY_BYTES(2, "GetCUBINSize", "GetCodeSize"),
        BINARY(2, "GetCUBIN", "GetCode"),
        LOWERED_NAME(3, "GetLoweredName"),
        DESTROY(1, "DestroyProgram"),
        ERROR_NAME(1, "GetErrorString");

        final int arity;
        private final String cuda;
        private final String hip;

        Step(int arity, String both) {
            this(arity, both, both);
        }

        Step(int arity, String cuda, String hip) {
            this.arity = arity;
            this.cuda = cuda;
            this.hip = hip;
        }

        String symbol(Flavor flavor) {
            return flavor == Flavor.CUDA ? "nvrtc" + cuda : "hiprtc" + hip;
        }
    }

    /** A binary, and the linker's name for the expression that was asked for. */
    @SuppressWarnings("ArrayRecordComponent") // It is only passed along, and never compared.
    record Output(byte[] binary, String symbol) {}

    private final Flavor flavor;
    private final NativeLibrary library;
    private final String architectureOption;

    public SourceCompiler(Flavor flavor, NativeLibrary library, String architectureOption) {
        this.flavor = flavor;
        this.library = library;
        this.architectureOption = architectureOption;
    }

    /** Throws BUILD_FAILED with the log. */
    public byte[] compile(String source, List<String> options) {
        return compile(source, options, "").binary();
    }

    Output compile(String source, List<String> options, String expression) {
        List<String> all = new ArrayList<>(List.of(architectureOption));
        all.addAll(options);
        try (Scratch scratch = new Scratch()) {
            long handle = scratch.word();
            call(Step.CREATE, handle, scratch.text(SourceText.of(source)), scratch.text("program.cu"), 0, 0, 0);
            long program = Scratch.wordAt(handle);
            try {
                if (!expression.isEmpty()) call(Step.ADD_NAME, program, scratch.text(expression));
                int status = (int) function(Step.COMPILE).call(program, all.size(), scratch.texts(all));
                if (status != 0) {
                    String log = new String(fetch(Step.LOG_BYTES, Step.LOG, program), StandardCharsets.UTF_8);
                    throw new ComputeException(
                            ErrorCode.BUILD_FAILED, describe(Step.COMPILE, status) + "\n" + log.trim());
                }
                byte[] binary = fetch(Step.BINARY_BYTES, Step.BINARY, program);
                if (binary.length == 0)
                    throw new ComputeException(
                            ErrorCode.BUILD_FAILED,
                            "the options " + options + " make the compiler produce no machine code");
                long symbol = scratch.word();
                if (!expression.isEmpty()) call(Step.LOWERED_NAME, program, scratch.text(expression), symbol);
                return new Output(binary, Scratch.textAt(Scratch.wordAt(symbol)));
            } finally {
                call(Step.DESTROY, handle);
            }
        }
    }

    private byte[] fetch(Step size, Step content, long program) {
        try (Scratch scratch = new Scratch()) {
            long result = scratch.word();
            call(size, program, result);
            long bytes = Scratch.wordAt(result);
            long buffer = scratch.zeros(bytes + 1);
            if (bytes > 0) call(content, program, buffer);
            return Scratch.bytesAt(buffer, bytes);
        }
    }

    private void call(Step step, long... arguments) {
        int status = (int) function(step).call(arguments);
        if (status != 0) throw new ComputeException(ErrorCode.BUILD_FAILED, describe(step, status));
    }

    private String describe(Step step, int status) {
        return step.symbol(flavor) + " failed with "
                + Scratch.textAt(function(Step.ERROR_NAME).call(status));
    }

    private NativeFunction function(Step step) {
        return library.function(step.symbol(flavor), step.arity);
    }
}
