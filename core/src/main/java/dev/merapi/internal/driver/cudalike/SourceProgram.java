package dev.merapi.internal.driver.cudalike;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.driver.DriverKernel;
import dev.merapi.internal.driver.DriverProgram;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A program built from C++. The compiler tells a name's mangled form, and makes a template's instance, only if it hears
 * of the name before it compiles. So a name that the linker does not know compiles the source again.
 */
final class SourceProgram implements DriverProgram {
    /** A name is pasted into the source, so it must not be able to end the expression that it stands in. */
    private static final Pattern NAME = Pattern.compile("[\\p{L}_:][\\p{L}\\p{N}_:]*(<[\\p{L}\\p{N}_:<>, *&+-]*>)?");

    /** The compilers' own objects: strings, tables, static locals and kernel descriptors. */
    private static final Pattern INTERNAL = Pattern.compile("([$.]|__|_ZZ).*|.*\\.kd");

    private final GpuContext context;
    private final String source;
    private final List<String> options;
    private final GpuProgram main;
    private final List<GpuProgram> instances = new ArrayList<>();
    private final Map<String, DriverKernel> kernels = new HashMap<>();

    SourceProgram(GpuContext context, String source, List<String> options) {
        this.context = context;
        this.source = source;
        this.options = options;
        main = new GpuProgram(context, context.vendor().sourceCompiler().compile(source, options));
    }

    @Override
    public List<String> kernelNames() {
        return main.kernelNames();
    }

    @Override
    public synchronized @Nullable DriverKernel kernel(String name) {
        return kernels.computeIfAbsent(name, this::find);
    }

    private synchronized @Nullable DriverKernel find(String name) {
        if (main.kernelNames().contains(name)) return main.kernel(name);
        SourceCompiler.Output output = lower(name, name);
        if (output == null) return null;
        if (main.kernelNames().contains(output.symbol())) return main.kernel(output.symbol());
        if (main.global(output.symbol()) != null) return null;
        for (String variable : Elf.of(output.binary()).variables()) {
            if (!INTERNAL.matcher(variable).matches() && main.global(variable) != null) {
                throw new ComputeException(
                        ErrorCode.BUILD_FAILED,
                        name + " would be built apart from the program, with its own copy of the variable " + variable
                                + ": instantiate it in the source, as in 'template __global__ void " + name
                                + "(...);'");
            }
        }
        GpuProgram instance = new GpuProgram(context, output.binary());
        instances.add(instance);
        return instance.kernel(output.symbol());
    }

    @Override
    public @Nullable Global global(String name) {
        Global global = main.global(name);
        if (global != null) return global;
        SourceCompiler.Output output = lower(name, "&" + name);
        return output == null ? null : main.global(output.symbol());
    }

    private SourceCompiler.@Nullable Output lower(String name, String expression) {
        if (!NAME.matcher(name).matches()) return null;
        try {
            return context.vendor().sourceCompiler().compile(source, options, expression);
        } catch (ComputeException failure) {
            // The source compiled before, so the name is at fault. If its template exists, the log says why.
            int bracket = name.indexOf('<');
            boolean known = bracket > 0 && source.contains(name.substring(name.lastIndexOf(':', bracket) + 1, bracket));
            if (known || failure.code() != ErrorCode.BUILD_FAILED) throw failure;
            return null;
        }
    }

    @Override
    public synchronized void close() {
        instances.forEach(GpuProgram::close);
        main.close();
    }
}
