package dev.merapi.internal.spirv.module;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;

/** One instruction of a binary. Its words are numbered from the one after the opcode, and each read is checked. */
public final class Instruction {
    private final Binary binary;
    private final int offset;

    Instruction(Binary binary, int offset) {
        this.binary = binary;
        this.offset = offset;
    }

    public int number() {
        return binary.word(offset) & 0xFFFF;
    }

    public Opcode opcode() {
        Opcode opcode = Opcode.of(number());
        if (opcode == null) throw invalid("it belongs to no capability that the module declares");
        return opcode;
    }

    public int length() {
        return (binary.word(offset) >>> 16) - 1;
    }

    public int word(int index) {
        require(index < length(), "an operand is missing");
        return binary.word(offset + 1 + index);
    }

    /** The id that this instruction defines. */
    public int result() {
        return word(opcode().resultWords - 1);
    }

    /** The index of the word after the string that starts at {@code index}. */
    int afterString(int index) {
        int last = index;
        while (!hasZeroByte(word(last))) last++;
        return last + 1;
    }

    private static boolean hasZeroByte(int word) {
        return ((word - 0x0101_0101) & ~word & 0x8080_8080) != 0;
    }

    public String string(int index) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        for (int i = 0; ; i++) {
            int octet = (word(index + i / 4) >>> (8 * (i % 4))) & 0xFF;
            if (octet == 0) return text.toString(StandardCharsets.UTF_8);
            text.write(octet);
        }
    }

    public void require(boolean condition, String problem) {
        if (!condition) throw invalid(problem);
    }

    public void limit(long amount, long limit, String what) {
        if (amount > limit) throw pastLimit(limit, what);
    }

    public ComputeException pastLimit(long limit, String what) {
        return unsupported("more than " + limit + " " + what);
    }

    public ComputeException invalid(String problem) {
        return new ComputeException(ErrorCode.INVALID_BINARY, "invalid SPIR-V at " + this + ": " + problem);
    }

    public ComputeException unsupported(String feature) {
        return new ComputeException(
                ErrorCode.UNSUPPORTED_FEATURE, "SPIR-V with " + feature + " is not supported: see " + this);
    }

    /** The refusal of an id that is not what this instruction needs there. */
    public ComputeException notA(String what, int id) {
        return invalid("%" + Integer.toUnsignedString(id) + " is not " + what);
    }

    @Override
    public String toString() {
        Opcode opcode = Opcode.of(number());
        return binary.position(offset) + " (" + (opcode == null ? "opcode " + number() : opcode.spelling()) + ")";
    }
}
