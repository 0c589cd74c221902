package dev.merapi.internal.kernel;

import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * An immutable row of values, each of which compiled code keeps in registers of its own. Its size and every index must be
 * known while the kernel is interpreted: the compiler itself counts through {@link #of} and {@link #fold}, so their
 * functions get constants, which the counter of a loop is not.
 */
public final class Bank<T extends @Nullable Object> {
    /** One turn of a {@link #fold}. */
    public interface Turn<S extends @Nullable Object> {
        S apply(int index, S state);
    }

    private final @Nullable Object[] items;

    private Bank(@Nullable Object[] items) {
        this.items = items;
    }

    public static <T extends @Nullable Object> Bank<T> of(int size, IntFunction<T> item) {
        @Nullable Object[] items = new Object[size];
        for (int i = 0; i < size; i++) items[i] = item.apply(i);
        return new Bank<>(items);
    }

    /** A loop that is always unrolled. */
    public static <S extends @Nullable Object> S fold(int count, S start, Turn<S> turn) {
        S state = start;
        for (int i = 0; i < count; i++) state = turn.apply(i, state);
        return state;
    }

    public static void each(int count, IntConsumer action) {
        fold(count, action, (index, same) -> {
            same.accept(index);
            return same;
        });
    }

    public int size() {
        return items.length;
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // it holds only what of was given
    public T get(int index) {
        return (T) items[index];
    }
}
