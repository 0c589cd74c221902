package dev.merapi.internal.spirv;

import dev.merapi.internal.spirv.module.Opcode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Puts together modules that no assembler would, or that are too large to keep. Each has a kernel named "k". */
final class Assembly {
    static final int VOID = 1;
    static final int BOOL = 2;
    static final int INT = 3;
    static final int FLOAT = 4;
    static final int PROCEDURE = 5;
    static final int ONE = 6;
    static final int TRUE = 7;
    static final int KERNEL = 8;
    static final int LOCAL_STORAGE = 4;
    static final int GLOBAL_STORAGE = 5;
    static final int FUNCTION_STORAGE = 7;

    private final List<Integer> words = new ArrayList<>(List.of(0x0723_0203, 0x0001_0000, 0, 0, 0));
    private int bound = 100;

    Assembly() {
        this(_ -> {});
    }

    /** The first instructions are the caller's. */
    Assembly(Consumer<Assembly> first) {
        this(first, _ -> {});
    }

    /** So are the decorations, which must precede all types. */
    Assembly(Consumer<Assembly> first, Consumer<Assembly> decorations) {
        first.accept(this);
        add(Opcode.CAPABILITY, 4)
                .add(Opcode.CAPABILITY, 6)
                .add(Opcode.MEMORY_MODEL, 2, 2)
                .add(Opcode.ENTRY_POINT, 6, KERNEL, 'k');
        decorations.accept(this);
        add(Opcode.TYPE_VOID, VOID)
                .add(Opcode.TYPE_BOOL, BOOL)
                .add(Opcode.TYPE_INT, INT, 32, 0)
                .add(Opcode.TYPE_FLOAT, FLOAT, 32);
        add(Opcode.TYPE_FUNCTION, PROCEDURE, VOID)
                .add(Opcode.CONSTANT, INT, ONE, 1)
                .add(Opcode.CONSTANT_TRUE, BOOL, TRUE);
    }

    int id() {
        return bound++;
    }

    /** The word offset of the next instruction. */
    int offset() {
        return words.size();
    }

    Assembly add(Opcode opcode, int... operands) {
        words.add((operands.length + 1) << 16 | opcode.number);
        for (int operand : operands) words.add(operand);
        return this;
    }

    /** Adds an instruction with a new result id, which follows the result type if there is one, and gives that id. */
    int define(Opcode opcode, int... operands) {
        List<Integer> all = new ArrayList<>(IntStream.of(operands).boxed().toList());
        int id = id();
        all.add(opcode.resultWords - 1, id);
        add(opcode, all.stream().mapToInt(word -> word).toArray());
        return id;
    }

    int array(int element, int length) {
        return define(Opcode.TYPE_ARRAY, element, define(Opcode.CONSTANT, INT, length));
    }

    Assembly function(int id, Consumer<Assembly> body) {
        add(Opcode.FUNCTION, VOID, id, 0, PROCEDURE).define(Opcode.LABEL);
        body.accept(this);
        return add(Opcode.RETURN).add(Opcode.FUNCTION_END);
    }

    Assembly kernel(Consumer<Assembly> body) {
        return function(KERNEL, body);
    }

    byte[] bytes() {
        words.set(3, bound);
        ByteBuffer bytes = ByteBuffer.allocate(4 * words.size()).order(ByteOrder.LITTLE_ENDIAN);
        words.forEach(bytes::putInt);
        return bytes.array();
    }
}
