package dev.merapi.internal.bytecode;

import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Scalar;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Copies a launch's captured values into the argument words of one kernel. */
final class Packer<K> {
    enum Kind {
        /** One word. */
        NUMBER,
        /** One word. */
        ORDINAL,
        /** The base, the length and the position. */
        POINTER,
        /** The address, which the runtime fills in, and the length. */
        ARRAY
    }

    /** A value, and the first word that it goes to. */
    record Copy(Kind kind, Source source, Scalar scalar, int word) {}

    private static final Object[] NO_ARRAYS = {};

    final K kernel;
    private final int wordCount;
    private final Copy[] copies;
    private final int[] pointerWords;
    private final int[] arrayWords;

    Packer(K kernel, Captures captures) {
        this.kernel = kernel;
        this.wordCount = captures.words();
        this.copies = captures.copies.toArray(new Copy[0]);
        this.pointerWords = wordsOf(Kind.POINTER);
        this.arrayWords = wordsOf(Kind.ARRAY);
    }

    private int[] wordsOf(Kind kind) {
        int[] words = new int[copies.length];
        int count = 0;
        for (Copy copy : copies) {
            if (copy.kind == kind) words[count++] = copy.word;
        }
        return Arrays.copyOf(words, count);
    }

    @SuppressWarnings("EnumOrdinal") // a device knows an enum by its ordinal
    Bound<K> pack(@Nullable Object[] slots) {
        long[] words = new long[wordCount];
        Pointer<?>[] pointers = new Pointer<?>[pointerWords.length];
        Object[] arrays = arrayWords.length == 0 ? NO_ARRAYS : new Object[arrayWords.length];
        int pointerCount = 0;
        int arrayCount = 0;
        for (Copy copy : copies) {
            Object value = Objects.requireNonNull(copy.source.read(slots));
            switch (copy.kind) {
                case NUMBER -> words[copy.word] = copy.scalar.toBits(value);
                case ORDINAL -> words[copy.word] = ((Enum<?>) value).ordinal();
                case POINTER -> {
                    Pointer<?> pointer = (Pointer<?>) value;
                    pointers[pointerCount++] = pointer;
                    words[copy.word] = pointer.base();
                    words[copy.word + 1] = pointer.length();
                    words[copy.word + 2] = (long) POSITION.get(pointer);
                }
                case ARRAY -> {
                    arrays[arrayCount++] = value;
                    words[copy.word + 1] = Array.getLength(value);
                }
            }
        }
        return new Bound<>(kernel, words, pointers, pointerWords, arrays, arrayWords);
    }

    private static final VarHandle POSITION = position();

    private static VarHandle position() {
        try {
            return MethodHandles.privateLookupIn(Pointer.class, MethodHandles.lookup())
                    .findVarHandle(Pointer.class, "position", long.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("a pointer has no position", e);
        }
    }
}
