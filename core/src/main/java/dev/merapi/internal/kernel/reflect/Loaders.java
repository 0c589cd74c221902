package dev.merapi.internal.kernel.reflect;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The class loaders that a cached object would keep from being unloaded. A loader keeps its parents, so only the
 * youngest of each line counts, and Merapi's own line does not count at all.
 */
public final class Loaders {
    public static final Loaders NONE = new Loaders(List.of());

    /** One class of each loader. */
    private final List<Class<?>> classes;

    private Loaders(List<Class<?>> classes) {
        this.classes = classes;
    }

    /** These loaders and the class's. It is this very object if that adds nothing. */
    public Loaders with(Class<?> type) {
        if (keeps(Loaders.class, type)) return this;
        List<Class<?>> others = new ArrayList<>();
        for (Class<?> known : classes) {
            if (keeps(known, type)) return this;
            if (!keeps(type, known)) others.add(known);
        }
        others.add(type);
        return new Loaders(others);
    }

    /** As {@link #with(Class)}, for each of the other loaders. */
    public Loaders with(Loaders others) {
        Loaders all = this;
        for (int i = 0; i < others.classes.size(); i++) all = all.with(others.classes.get(i));
        return all;
    }

    @SuppressWarnings("ReferenceEquality") // a loader's equals would be user code
    private static boolean keeps(Class<?> keeper, Class<?> kept) {
        ClassLoader wanted = kept.getClassLoader();
        for (ClassLoader loader = keeper.getClassLoader(); loader != wanted; loader = loader.getParent()) {
            if (loader == null) return false;
        }
        return true;
    }

    /** A class that keeps all of the loaders anyway, and so may hold the object; null if they are none or unrelated. */
    public @Nullable Class<?> keeper() {
        return classes.size() == 1 ? classes.getFirst() : null;
    }

    public boolean isEmpty() {
        return classes.isEmpty();
    }
}
