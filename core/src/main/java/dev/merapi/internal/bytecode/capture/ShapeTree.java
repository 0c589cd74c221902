package dev.merapi.internal.bytecode.capture;

import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A decision tree from captured objects to what was compiled for their shape. The compiler's next read depends only
 * on the keys of its earlier ones, so shapes that agree so far ask the same question next. Lookups take no lock.
 *
 * <p>The compiler loads and initializes users' classes, and an initializer may launch any kernel or wait for any
 * thread. So no thread ever waits for another's compiler: each that misses runs its own, with no lock held. Threads
 * that then turn out to have one shape share the expensive rest.
 */
public final class ShapeTree<K> {
    public static final int CAPACITY = 2048;
    private static final int FIRST_SLOTS = 12;

    /** What one compilation read, and the rest of its work, which runs no user code. */
    public record Compiled<K>(Supplier<K> finish, Shape shape) {}

    private final Function<Object, Compiled<K>> compiler;
    private final int capacity;
    private final ShapeNode<K> top = new ShapeNode<>();
    /** At least the number of leaves: those that were replaced or unloaded count until the next eviction. */
    private int leaves;
    /** Advances only with each new leaf, so that launches of known shapes write to no shared memory. */
    private volatile long clock;

    public ShapeTree(Function<Object, Compiled<K>> compiler, int capacity) {
        this.compiler = compiler;
        this.capacity = capacity;
    }

    /** Compiles for the root's shape if that is new, or has been dropped. */
    public Bound<K> bind(Object root) {
        Bound<K> bound = find(root);
        if (bound != null) return bound;
        Compiled<K> compiled = compiler.apply(root);
        return leafFor(root.getClass(), compiled.shape)
                .packer(() -> new Packer<>(compiled.finish.get(), compiled.shape))
                .pack(compiled.shape.slots);
    }

    private @Nullable Bound<K> find(Object root) {
        @Nullable Object[] slots = new Object[FIRST_SLOTS];
        slots[0] = root;
        ShapeNode<K> node = top.child(root.getClass());
        for (int slot = 1; node != null; slot++) {
            Origin guard = node.guard;
            if (guard == null) {
                long now = clock;
                if (node.lastUse != now) node.lastUse = now;
                Packer<K> packer = node.packer();
                return packer == null ? null : packer.pack(slots);
            }
            if (slot == slots.length) slots = Arrays.copyOf(slots, 2 * slot);
            Object value = guard.read(slots);
            slots[slot] = value;
            node = node.childFor(guard, value);
        }
        return null;
    }

    private synchronized ShapeNode<K> leafFor(Class<?> rootClass, Shape shape) {
        ShapeNode<K> node = top;
        Object key = rootClass;
        for (int i = 0; ; i++) {
            Origin guard = i < shape.guards.size() ? shape.guards.get(i) : null;
            ShapeNode<K> child = node.child(key);
            // The guards differ only if a constant has changed, such as the content of a static final array.
            if (child == null || !Objects.equals(guard, child.guard)) {
                child = node.add(key, guard);
                if (guard == null) admit(child);
            }
            if (guard == null) return child;
            node = child;
            key = shape.keys.get(i);
        }
    }

    private void admit(ShapeNode<K> leaf) {
        long now = clock + 1;
        leaf.lastUse = now;
        clock = now + 1;
        if (++leaves > capacity) evict();
    }

    /** Drops the shapes that were used longest ago. It visits every node, so it makes room for many at once. */
    private void evict() {
        record Use(ShapeNode<?> leaf, long time) {}
        List<ShapeNode<K>> nodes = top.subtree();
        List<Use> uses = nodes.stream()
                .skip(1)
                .filter(node -> node.guard == null)
                .map(leaf -> new Use(leaf, leaf.lastUse))
                .sorted(Comparator.comparingLong(Use::time).reversed())
                .toList();
        leaves = Math.min(uses.size(), capacity - capacity / 8);
        Set<ShapeNode<?>> kept = new HashSet<>();
        for (Use use : uses.subList(0, leaves)) kept.add(use.leaf);
        for (ShapeNode<K> node : nodes.reversed())
            node.removeChildren(child -> !child.hasChildren() && !kept.contains(child));
    }
}
