package dev.merapi.internal.artifact;

import dev.merapi.internal.kernel.matrix.WarpGroups;
import java.util.List;

/**
 * A description of global memory for NVIDIA's copy engine. The driver encodes it at each launch, from the kernel's arguments.
 *
 * @param words the indices of the words that hold the address, and then each number of a {@link WarpGroups.Stack}
 */
public record TensorMap(WarpGroups.Box box, List<Integer> words) {
    /** The size of an encoded one. */
    public static final int BYTES = 128;

    public static final int WORDS = 6;
}
