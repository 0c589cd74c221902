package dev.merapi.internal.bytecode;

import dev.merapi.internal.kernel.Pointer;

/**
 * A compiled kernel with the values that one launch captured. The arrays of word indices belong to the kernel: read
 * them only.
 *
 * @param words the launch's own argument words; word 0 is left for the status address
 * @param pointers the captured pointers that the code uses
 * @param pointerWords for each pointer, the index of the word that holds its base
 * @param arrays the captured primitive arrays that the code reads
 * @param arrayWords for each array, the index of the word that is left for its device address
 */
@SuppressWarnings("ArrayRecordComponent") // made for every launch, and never compared
public record Bound<K>(
        K kernel, long[] words, Pointer<?>[] pointers, int[] pointerWords, Object[] arrays, int[] arrayWords) {}
