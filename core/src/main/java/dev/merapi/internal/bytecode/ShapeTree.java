package dev.merapi.internal.bytecode;

import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A decision tree from captured objects to what was compiled for their shape. The compiler's next read depends only
 * on the keys of its earlier ones, so shapes that agree so far ask the same question next. Lookups take no lock.
 */
final class ShapeTree<K> {
    /** What one compilation made, and what it read. */
    record Compiled<K>(K result, Captures captures) {}

    /** A leaf has a packer; any other node has a guard, and a child for each key that the guard has given. */
    private static final class Node<K> {
        final @Nullable Source guard;
        final @Nullable Packer<K> packer;
        final Map<Object, Node<K>> children = new ConcurrentHashMap<>();
        /** Children whose key names a class that may be unloaded. That class holds them, so they go with it. */
        final ClassValue<Map<Object, Node<K>>> transients = new ClassValue<>() {
            @Override
            protected Map<Object, Node<K>> computeValue(Class<?> type) {
                return new ConcurrentHashMap<>();
            }
        };

        /** Most nodes only ever have this child, which is found without hashing. */
        private volatile Map.@Nullable Entry<Object, Node<K>> first;

        Node(@Nullable Source guard, @Nullable Packer<K> packer) {
            this.guard = guard;
            this.packer = packer;
        }

        @Nullable
        Node<K> child(Object key) {
            Map.Entry<Object, Node<K>> only = first;
            if (only != null && Objects.equals(key, only.getKey())) return only.getValue();
            Node<K> child = children.isEmpty() ? null : children.get(key);
            if (child != null) return child;
            Class<?> type = Source.classIn(key);
            return isPermanent(type) ? null : transients.get(type).get(key);
        }

        void add(Object key, Node<K> child) {
            Class<?> type = Source.classIn(key);
            Map.Entry<Object, Node<K>> only = first;
            if (!isPermanent(type)) transients.get(type).put(key, child);
            else if (only == null || key.equals(only.getKey())) first = Map.entry(key, child);
            else children.put(key, child);
        }
    }

    private final Function<Object, Compiled<K>> compiler;
    private final Node<K> top = new Node<>(null, null);
    /** Makes threads that miss with one class of root wait for each other, so that a shape compiles once. */
    private final ClassValue<ReentrantLock> locks = new ClassValue<>() {
        @Override
        protected ReentrantLock computeValue(Class<?> type) {
            return new ReentrantLock();
        }
    };

    ShapeTree(Function<Object, Compiled<K>> compiler) {
        this.compiler = compiler;
    }

    private static boolean isPermanent(Class<?> type) {
        if (type.getClassLoader() == null) return true;
        for (ClassLoader loader = ShapeTree.class.getClassLoader(); loader != null; loader = loader.getParent()) {
            if (loader.equals(type.getClassLoader())) return true;
        }
        return false;
    }

    /** Compiles for the root's shape if that is new. Compilations of different {@code code} run side by side. */
    Bound<K> bind(Object root, Class<?> code) {
        Bound<K> bound = find(root);
        if (bound != null) return bound;
        ReentrantLock lock = locks.get(code);
        lock.lock();
        try {
            bound = find(root);
            if (bound != null) return bound;
            Compiled<K> compiled = compiler.apply(root);
            Packer<K> packer = new Packer<>(compiled.result, compiled.captures);
            insert(root.getClass(), compiled.captures, packer);
            return packer.pack(compiled.captures.slots());
        } finally {
            lock.unlock();
        }
    }

    private @Nullable Bound<K> find(Object root) {
        @Nullable Object[] slots = new Object[16];
        slots[0] = root;
        Node<K> node = top.child(root.getClass());
        for (int slot = 1; node != null; slot++) {
            if (node.guard == null) return Objects.requireNonNull(node.packer).pack(slots);
            if (slot == slots.length) slots = Arrays.copyOf(slots, 2 * slot);
            Object value = node.guard.read(slots);
            slots[slot] = value;
            node = node.child(node.guard.keyOf(value));
        }
        return null;
    }

    private synchronized void insert(Class<?> rootClass, Captures captures, Packer<K> packer) {
        Node<K> node = top;
        Object key = rootClass;
        for (int i = 0; i < captures.guards.size(); i++) {
            Source guard = captures.guards.get(i);
            Node<K> child = node.child(key);
            // The guards differ only if a constant has changed, such as the content of a static final array.
            if (child == null || !guard.equals(child.guard)) {
                child = new Node<>(guard, null);
                node.add(key, child);
            }
            node = child;
            key = captures.keys.get(i);
        }
        node.add(key, new Node<>(null, packer));
    }
}
