package dev.merapi.internal.driver.opencl;

import dev.merapi.internal.driver.DriverKernel;
import dev.merapi.internal.driver.Launch;
import dev.merapi.internal.driver.Placement;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The sizes of OpenCL C's types. The driver tells only an argument's type name, and need not check its size. */
final class TypeSizes {
    private static final Pattern BUILT_IN = Pattern.compile("u?(char|short|int|long|half|float|double)(2|3|4|8|16)?");
    private static final String PROBE = "merapi_type_sizes";

    private TypeSizes() {}

    static int[] of(ClContext context, String source, List<String> options, List<String> types) {
        int[] sizes = types.stream().mapToInt(TypeSizes::builtIn).toArray();
        return IntStream.of(sizes).allMatch(size -> size > 0) ? sizes : measure(context, source, options, types);
    }

    private static int builtIn(String type) {
        Matcher match = BUILT_IN.matcher(type);
        if (!match.matches()) return 0;
        int lanes = match.group(2) == null ? 1 : Integer.parseInt(match.group(2));
        int bytes = switch (match.group(1)) {
            case "char" -> 1;
            case "short", "half" -> 2;
            case "int", "float" -> 4;
            default -> 8;
        };
        return (lanes == 3 ? 4 : lanes) * bytes;
    }

    /** Builds the source with one more kernel, which stores each type's {@code sizeof}, and runs that. */
    static int[] measure(ClContext context, String source, List<String> options, List<String> types) {
        StringBuilder probe =
                new StringBuilder(source + "\n\n__kernel void " + PROBE + "(__global int* merapi_sizes) {\n");
        for (int i = 0; i < types.size(); i++)
            probe.append("merapi_sizes[" + i + "] = sizeof(" + types.get(i) + ");\n");
        long bytes = (long) types.size() * Integer.BYTES;
        try (ClProgram program = ClProgram.ofSource(context, probe + "}", options);
                ClQueue queue = context.newQueue();
                Arena arena = Arena.ofConfined()) {
            ClKernel kernel = ClKernel.foreign(
                    context,
                    program.create(PROBE),
                    List.of(new DriverKernel.Parameter(0, Long.BYTES, DriverKernel.Parameter.Kind.POINTER)));
            MemorySegment sizes = arena.allocate(bytes, Integer.BYTES);
            long memory = context.allocate(Placement.DEVICE, bytes);
            try {
                queue.launch(kernel, new Launch(1, 1, 1, 1, 1, 1, 0, new long[] {memory}, null));
                queue.copy(sizes.address(), memory, bytes);
                queue.finish();
                return sizes.toArray(ValueLayout.JAVA_INT);
            } finally {
                context.free(Placement.DEVICE, memory);
                kernel.release();
            }
        }
    }
}
