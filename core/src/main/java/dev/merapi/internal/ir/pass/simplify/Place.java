package dev.merapi.internal.ir.pass.simplify;

import dev.merapi.internal.ir.Block;

/** A block under construction, as a node of the dominator tree that grows with it. */
final class Place {
    final Block block = new Block();
    private final Place parent;
    /** An ancestor, spaced as in a skew-binary list so that any ancestor is a logarithmic number of steps away. */
    private final Place leap;

    private final int depth;

    /** The entry. */
    Place() {
        parent = this;
        leap = this;
        depth = 0;
    }

    Place(Place parent) {
        this.parent = parent;
        Place far = parent.leap;
        leap = parent.depth - far.depth == far.depth - far.leap.depth ? far.leap : parent;
        depth = parent.depth + 1;
    }

    boolean dominates(Place other) {
        while (other.depth > depth) other = other.leap.depth >= depth ? other.leap : other.parent;
        return equals(other);
    }

    /** The nearest place that dominates both. */
    Place meet(Place other) {
        Place at = this;
        while (!at.dominates(other)) at = at.leap.dominates(other) ? at.parent : at.leap;
        return at;
    }
}
