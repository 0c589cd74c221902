package dev.merapi.internal.bytecode.capture;

import dev.merapi.internal.kernel.reflect.Loaders;
import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A cache's reference to an entry, which lasts as long as it can without keeping a class loader alive. */
sealed interface Tether<T> {
    /** The entry, for a use; or null if it is gone. */
    @Nullable
    T use();

    /** The entry, without counting as a use. */
    default @Nullable T peek() {
        return use();
    }

    /** Lets the entry go once this reference is dropped. */
    default void cut() {}

    /**
     * The strongest kind of reference that keeps no loader alive.
     *
     * @param kept the loaders that the holder of this reference keeps anyway
     * @param needed those, and the ones that the entry keeps
     */
    static <T> Tether<T> to(T entry, Loaders kept, Loaders needed) {
        if (needed.equals(kept)) return new Strong<>(entry);
        Class<?> keeper = needed.keeper();
        return keeper != null ? new Anchored<>(entry, keeper) : new Leased<>(entry);
    }

    record Strong<T>(T use) implements Tether<T> {}

    /** A class holds the entry, so the two go together. */
    final class Anchored<T> extends WeakReference<T> implements Tether<T> {
        private static final ClassValue<Set<Object>> ENTRIES = new ClassValue<>() {
            @Override
            protected Set<Object> computeValue(Class<?> type) {
                return ConcurrentHashMap.newKeySet();
            }
        };

        private final WeakReference<Set<Object>> anchor;

        private Anchored(T entry, Class<?> keeper) {
            super(entry);
            Set<Object> entries = ENTRIES.get(keeper);
            entries.add(entry);
            anchor = new WeakReference<>(entries);
        }

        @Override
        public @Nullable T use() {
            return get();
        }

        @Override
        public void cut() {
            Set<Object> entries = anchor.get();
            T entry = get();
            if (entries != null && entry != null) entries.remove(entry);
        }
    }

    /**
     * Java cannot hold an object for just as long as two unrelated loaders both live. So such an entry is held until it
     * has not been used from one garbage collection to the next, and then only weakly until its next use.
     */
    final class Leased<T> extends WeakReference<T> implements Tether<T> {
        private static final Cleaner COLLECTIONS = Cleaner.create();

        private volatile @Nullable T held;
        private volatile boolean used;

        private Leased(T entry) {
            super(entry);
            hold(entry);
        }

        @Override
        public @Nullable T use() {
            T entry = get();
            if (!used) used = true;
            if (entry != null && held == null) hold(entry);
            return entry;
        }

        @Override
        public @Nullable T peek() {
            return get();
        }

        private synchronized void hold(T entry) {
            if (held != null) return;
            held = entry;
            reviewAfterNextCollection();
        }

        private void reviewAfterNextCollection() {
            COLLECTIONS.register(new Object(), this::review);
        }

        private synchronized void review() {
            if (used) reviewAfterNextCollection();
            else held = null;
            used = false;
        }
    }
}
