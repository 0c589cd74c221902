package dev.merapi.internal.primitive;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.runtime.operation.Workspace;

/** Memory that a primitive both reads and writes, such as the data of a sort. */
public interface Storage<T> extends Source<T>, Sink<T> {
    ElementType<T> type();

    @Override
    default int stagedBytes() {
        return type().bytes();
    }

    /** Like {@link #put}, for an index that is surely within the size. Its kernel gains no place where it can fault. */
    void putUnchecked(long index, T value);

    /** Scratch memory in the same arrangement. */
    Storage<T> twin(Workspace work, long count);
}
