package dev.merapi.internal.spirv.module;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Consumer;

/** A module's words, with a checked header, cut into instructions. */
public final class Binary {
    private static final int MAGIC = 0x0723_0203;
    private static final int HEADER_WORDS = 5;
    private static final int NEWEST_MINOR = 6;

    private final String label;
    private final int[] words;

    /** The label follows each word offset in a message. */
    public Binary(byte[] bytes, String label) {
        this.label = label;
        if (bytes.length == 0) throw new ComputeException(ErrorCode.INVALID_SIZE, "a SPIR-V module has no bytes");
        if (!hasMagic(bytes)) throw invalid(0, "the magic number is missing");
        if (bytes.length > Limits.MODULE_BYTES) throw unsupported("more than " + Limits.MODULE_BYTES + " bytes");
        if (bytes.length % 4 != 0) throw invalid(bytes.length / 4, "the module ends within a word");
        if (bytes.length < 4 * HEADER_WORDS) throw invalid(bytes.length / 4, "the module ends within its header");
        words = new int[bytes.length / 4];
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        buffer.order(buffer.getInt(0) == MAGIC ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN)
                .asIntBuffer()
                .get(words);
        int major = words[1] >>> 16;
        int minor = (words[1] >>> 8) & 0xFF;
        if (major == 0 || (words[1] & 0xFF00_00FF) != 0) throw invalid(1, "this is no version number");
        if (major > 1 || minor > NEWEST_MINOR) throw unsupported("version " + major + "." + minor);
        if (Integer.compareUnsigned(idBound(), Limits.ID_BOUND) > 0)
            throw invalid(3, "the id bound is more than " + Limits.ID_BOUND);
        if (words[4] != 0) throw invalid(4, "the reserved word is not 0");
    }

    public static boolean hasMagic(byte[] bytes) {
        if (bytes.length < 4) return false;
        int first = ByteBuffer.wrap(bytes).getInt();
        return first == MAGIC || first == Integer.reverseBytes(MAGIC);
    }

    int word(int offset) {
        return words[offset];
    }

    int idBound() {
        return words[3];
    }

    public void forEach(Consumer<Instruction> action) {
        for (int offset = HEADER_WORDS; offset < words.length; offset += words[offset] >>> 16) {
            int length = words[offset] >>> 16;
            if (length == 0) throw invalid(offset, "an instruction has a length of 0");
            if (length > words.length - offset) throw invalid(offset, "the module ends within an instruction");
            action.accept(new Instruction(this, offset));
        }
    }

    String position(int offset) {
        return "word " + offset + label;
    }

    ComputeException endsEarly(String problem) {
        return invalid(words.length, problem);
    }

    private ComputeException invalid(int offset, String problem) {
        return new ComputeException(ErrorCode.INVALID_BINARY, "invalid SPIR-V at " + position(offset) + ": " + problem);
    }

    private ComputeException unsupported(String feature) {
        return new ComputeException(
                ErrorCode.UNSUPPORTED_FEATURE, "SPIR-V with " + feature + " is not supported: see " + position(0));
    }

    public static long littleEndian(byte[] bytes, int offset, int length) {
        long bits = 0;
        for (int i = 0; i < length; i++) bits |= Byte.toUnsignedLong(bytes[offset + i]) << (8 * i);
        return bits;
    }
}
