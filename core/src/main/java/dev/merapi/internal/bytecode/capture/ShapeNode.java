package dev.merapi.internal.bytecode.capture;

import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.reflect.Loaders;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A node of a {@link ShapeTree}. A leaf has a packer; any other node has a guard, and a child for each key that the
 * guard has given. Anyone may read the children, but only one thread at a time may change them.
 */
final class ShapeNode<K> {
    private record Edge<K>(int hash, Tether<ShapeNode<K>> target) {}

    /** What the parent's guard gave. Only this node holds it, since it may name a class that can be unloaded. */
    private final Object key;
    /** The very object that a value, its class or a pointer's type is if it has this key. */
    private final Object mark;

    private final boolean isExact;
    /** The loaders that the way to this node names. All that the compiler reached on that way belongs to them. */
    private final Loaders loaders;

    final @Nullable Origin guard;
    /** When a leaf was last used, by its tree's clock. Threads may overwrite each other's times. */
    long lastUse;

    private volatile @Nullable Packer<K> packer;
    /** A hash table with linear probing, which is replaced and never changed. An only child fills it. */
    private volatile @Nullable Edge<K>[] edges = tableOf(List.of());

    /** A child that is held strongly anyway, and whose key a value can be tested for by identity. Any one will do. */
    private volatile @Nullable ShapeNode<K> likely;

    /** The top of a tree, whose keys are the classes of the roots. */
    ShapeNode() {
        this(ShapeNode.class, Loaders.NONE, null);
    }

    private ShapeNode(Object key, Loaders loaders, @Nullable Origin guard) {
        this.key = key;
        Object exact = Keys.exactValueOf(key);
        this.isExact = exact != null;
        this.mark = exact != null ? exact : key;
        this.loaders = loaders;
        this.guard = guard;
    }

    /** The child for what the guard has read. */
    @Nullable
    @SuppressWarnings("ReferenceEquality") // a miss only takes the longer way
    ShapeNode<K> childFor(Origin guard, @Nullable Object value) {
        ShapeNode<K> guess = likely;
        if (guess != null && value != null) {
            Object mark =
                    guess.isExact ? value : value instanceof Pointer<?> pointer ? pointer.type() : value.getClass();
            if (mark == guess.mark) return guess;
        }
        return child(Keys.of(guard, value));
    }

    @Nullable
    ShapeNode<K> child(Object wanted) {
        @Nullable Edge<K>[] table = edges;
        // Most nodes only ever have one child, which is found without hashing.
        if (table.length == 1) return table[0] == null ? null : matching(table[0], wanted);
        int hash = wanted.hashCode();
        for (int at = hash; ; at++) {
            Edge<K> edge = table[at & (table.length - 1)];
            if (edge == null) return null;
            ShapeNode<K> child = edge.hash == hash ? matching(edge, wanted) : null;
            if (child != null) return child;
        }
    }

    @SuppressWarnings("ReferenceEquality") // most keys are classes, which need no call
    private static <K> @Nullable ShapeNode<K> matching(Edge<K> edge, Object wanted) {
        if (edge.target instanceof Tether.Strong<ShapeNode<K>> strong) {
            ShapeNode<K> child = strong.use();
            return wanted == child.key || wanted.equals(child.key) ? child : null;
        }
        ShapeNode<K> child = edge.target.peek();
        return child != null && wanted.equals(child.key) ? edge.target.use() : null;
    }

    /** A new child, which replaces any of that key. A leaf has no guard. */
    ShapeNode<K> add(Object childKey, @Nullable Origin childGuard) {
        Loaders needed = Keys.loadersOf(childKey, loaders);
        if (childGuard != null) needed = childGuard.loaders(needed);
        ShapeNode<K> child = new ShapeNode<>(childKey, needed, childGuard);
        List<Edge<K>> all = edgesWithout(old -> childKey.equals(old.key));
        all.add(new Edge<>(childKey.hashCode(), Tether.to(child, loaders, needed)));
        edges = tableOf(all);
        likely = needed.equals(loaders) ? child : null;
        return child;
    }

    /** Also forgets the children that went with their loaders. */
    void removeChildren(Predicate<ShapeNode<K>> unwanted) {
        edges = tableOf(edgesWithout(unwanted));
        if (likely != null && unwanted.test(likely)) likely = null;
    }

    /** Cuts the other edges, and all below them. */
    private List<Edge<K>> edgesWithout(Predicate<ShapeNode<K>> unwanted) {
        List<Edge<K>> kept = new ArrayList<>();
        for (Edge<K> edge : edges) {
            ShapeNode<K> child = edge == null ? null : edge.target.peek();
            if (edge == null || child == null) continue;
            if (unwanted.test(child)) {
                for (ShapeNode<K> node : child.subtree()) node.cutEdges();
                edge.target.cut();
            } else {
                kept.add(edge);
            }
        }
        return kept;
    }

    private void cutEdges() {
        for (Edge<K> edge : edges) {
            if (edge != null) edge.target.cut();
        }
    }

    @SuppressWarnings("unchecked") // there are no arrays of generic types
    private static <K> @Nullable Edge<K>[] tableOf(List<Edge<K>> all) {
        int size = all.size() <= 1 ? 1 : 4 * Integer.highestOneBit(all.size());
        @Nullable Edge<K>[] table = (Edge<K>[]) new Edge<?>[size];
        for (Edge<K> edge : all) {
            int at = edge.hash;
            while (table[at & (size - 1)] != null) at++;
            table[at & (size - 1)] = edge;
        }
        return table;
    }

    boolean hasChildren() {
        return edges.length > 1 || edges[0] != null;
    }

    /** This node and all below it, each before its children. */
    List<ShapeNode<K>> subtree() {
        List<ShapeNode<K>> nodes = new ArrayList<>(List.of(this));
        for (int i = 0; i < nodes.size(); i++) {
            for (Edge<K> edge : nodes.get(i).edges) {
                ShapeNode<K> child = edge == null ? null : edge.target.peek();
                if (child != null) nodes.add(child);
            }
        }
        return nodes;
    }

    /** A leaf's packer, after any thread that is making it has ended. Null if none has succeeded. */
    @Nullable
    Packer<K> packer() {
        Packer<K> made = packer;
        if (made != null) return made;
        synchronized (this) {
            return packer;
        }
    }

    /** A leaf's packer, which is made unless it has one. Others wait for {@code maker}, so it must run no user code. */
    synchronized Packer<K> packer(Supplier<Packer<K>> maker) {
        Packer<K> made = packer;
        if (made == null) {
            made = maker.get();
            packer = made;
        }
        return made;
    }
}
