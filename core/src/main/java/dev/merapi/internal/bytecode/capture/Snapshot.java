package dev.merapi.internal.bytecode.capture;

import dev.merapi.internal.kernel.reflect.Loaders;
import java.lang.reflect.Array;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The elements that an array had when they became part of a kernel. Snapshots of the same elements are equal. */
final class Snapshot {
    final Object array;
    private final Object copy;

    Snapshot(Object array) {
        this.array = array;
        this.copy = copyOf(array);
    }

    static Object copyOf(Object array) {
        int length = Array.getLength(array);
        Object copy = Array.newInstance(array.getClass().componentType(), length);
        System.arraycopy(array, 0, copy, 0, length);
        return copy;
    }

    /** The given loaders and those of the elements, which the array itself may let go. */
    Loaders loaders(Loaders others) {
        if (!(copy instanceof Object[] elements)) return others;
        Loaders all = others;
        for (Object element : elements) {
            if (element != null) all = Keys.loadersOf(element, all);
        }
        return all;
    }

    boolean isCurrent() {
        return matches(array);
    }

    @SuppressWarnings("ReferenceEquality") // the code holds the very objects
    private boolean matches(Object other) {
        if (!(copy instanceof Object[] mine)) return Objects.deepEquals(copy, other);
        for (int i = 0; i < mine.length; i++) {
            if (mine[i] != ((Object[]) other)[i]) return false;
        }
        return true;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Snapshot that && array.equals(that.array) && matches(that.copy);
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(array);
    }
}
