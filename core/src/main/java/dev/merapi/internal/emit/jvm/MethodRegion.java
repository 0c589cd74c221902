package dev.merapi.internal.emit.jvm;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Value;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Blocks that are entered only at the first, and that fit one JVM method. */
final class MethodRegion {
    final int index;
    final List<Block> blocks = new ArrayList<>();
    /** The values that it reads and another region defines. */
    final Set<Value> imports = new LinkedHashSet<>();

    MethodRegion(int index) {
        this.index = index;
    }

    Block entry() {
        return blocks.getFirst();
    }
}
