package dev.merapi.internal.spirv;

import dev.merapi.runtime.Allocation;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Grid;
import dev.merapi.runtime.Kernel;
import dev.merapi.runtime.MemoryKind;
import dev.merapi.runtime.Program;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One launch of a test kernel, from a line of its source: {@code //! NAME BLOCKS THREADS ARGUMENT...}. An argument is a
 * {@link Buffer}, {@code local[BYTES]}, a number such as {@code i32=5}, or the name of one of the records here.
 */
record Launch(String kernel, List<Integer> blocks, List<Integer> threads, List<Object> arguments) {
    record Local(int bytes) {}

    record Settings(byte tag, double weight, short low, short high, float gain) {}

    record Float4(float x, float y, float z, float w) {}

    static Launch parse(String line) {
        List<String> words = List.of(line.split(" +", -1));
        return new Launch(
                words.get(1),
                sizes(words.get(2)),
                sizes(words.get(3)),
                words.stream().skip(4).map(Launch::argument).toList());
    }

    private static List<Integer> sizes(String text) {
        return Stream.of(text.split("x", -1)).map(Integer::valueOf).toList();
    }

    private static Object argument(String text) {
        if (text.contains(":")) return Buffer.parse(text);
        if (text.startsWith("local[")) return new Local(Integer.parseInt(text.replaceAll("\\D", "")));
        String[] parts = text.split("=", -1);
        return switch (parts[0]) {
            case "i8" -> Byte.valueOf(parts[1]);
            case "i16" -> Short.valueOf(parts[1]);
            case "i32" -> Integer.valueOf(parts[1]);
            case "f32" -> Float.valueOf(parts[1]);
            case "f64" -> Double.valueOf(parts[1]);
            case "Settings" -> new Settings((byte) -3, 0.25, (short) -7, (short) 300, 1.5f);
            case "Float4" -> new Float4(1, 2, 3, 4);
            default -> throw new IllegalArgumentException(text);
        };
    }

    long seed(int argument) {
        return ((31L * kernel.hashCode() + argument) * 0x9E3779B97F4A7C15L) >>> 16;
    }

    /** The indices of the buffers that are compared with PoCL's. */
    List<Integer> outputs() {
        return IntStream.range(0, arguments.size())
                .filter(i -> arguments.get(i) instanceof Buffer buffer
                        && buffer.role().equals("out"))
                .boxed()
                .toList();
    }

    Grid grid() {
        return switch (blocks.size()) {
            case 1 -> Grid.blocks(blocks.get(0), threads.get(0));
            case 2 -> Grid.blocks(blocks.get(0), blocks.get(1), threads.get(0), threads.get(1));
            default ->
                Grid.blocks(
                        blocks.get(0), blocks.get(1), blocks.get(2), threads.get(0), threads.get(1), threads.get(2));
        };
    }

    /** Runs the kernel, and gives what each buffer then holds, by the argument's index. */
    Map<Integer, byte[]> run(Context context, Program program) {
        Kernel launched = program.kernel(kernel);
        Map<Integer, Allocation<Byte>> memory = new HashMap<>();
        try {
            for (int i = 0; i < arguments.size(); i++) {
                launched = switch (arguments.get(i)) {
                    case Buffer buffer -> {
                        memory.put(i, context.allocate(byte.class, buffer.bytes(), MemoryKind.DEVICE));
                        context.queue()
                                .copy(
                                        MemorySegment.ofArray(buffer.initial(seed(i))),
                                        memory.get(i).pointer());
                        yield launched.withArgument(i, memory.get(i).pointer());
                    }
                    case Local(int bytes) -> launched.withSharedArgument(i, bytes);
                    case Object value -> launched.withArgument(i, value);
                };
            }
            context.queue().launch(grid(), launched);
            Map<Integer, byte[]> results = new HashMap<>();
            memory.forEach((index, allocation) -> {
                results.put(index, new byte[((Buffer) arguments.get(index)).bytes()]);
                context.queue().copy(allocation.pointer(), MemorySegment.ofArray(results.get(index)));
            });
            return results;
        } finally {
            memory.values().forEach(Allocation::close);
        }
    }

    /** What is wrong with the buffers that a run of the module left. */
    List<String> problems(String module, Map<Integer, byte[]> results) {
        List<String> problems = new ArrayList<>();
        results.forEach((index, actual) -> {
            Buffer buffer = (Buffer) arguments.get(index);
            List<String> lines = switch (buffer.role()) {
                case "out" -> buffer.differences(Corpus.built(outputName(module, index)), actual);
                case "pairs" -> buffer.unequalPairs(actual);
                default -> buffer.differences(buffer.content(seed(index)), actual);
            };
            if (!lines.isEmpty())
                problems.add("%s has %d wrong: %s%n"
                        .formatted(
                                outputName(module, index), lines.size(), lines.subList(0, Math.min(lines.size(), 12))));
        });
        return problems;
    }

    String outputName(String module, int index) {
        return module + "/" + kernel + "." + index;
    }
}
