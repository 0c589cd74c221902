package dev.merapi.internal.spirv.module;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The values that the user gave for specialization constants, and which of them a module has asked for. */
public final class Specializations {
    private final Map<Integer, byte[]> given;
    private final Set<Integer> taken = new HashSet<>();

    public Specializations(Map<Integer, byte[]> given) {
        this.given = given;
    }

    /** The bits for a constant, or null if it keeps its default. */
    @Nullable
    Long take(int id, DataType type) {
        byte[] bytes = given.get(id);
        if (bytes == null) return null;
        if (bytes.length != type.bytes) {
            throw new ComputeException(
                    ErrorCode.INVALID_VALUE,
                    "specialization constant " + id + " is of type " + type + " and takes " + type.bytes
                            + " bytes, but got " + bytes.length);
        }
        taken.add(id);
        return Binary.littleEndian(bytes, 0, bytes.length);
    }

    public void requireAllTaken() {
        for (int id : given.keySet()) {
            if (!taken.contains(id))
                throw new ComputeException(
                        ErrorCode.INVALID_VALUE, "the program has no specialization constant with id " + id);
        }
    }
}
