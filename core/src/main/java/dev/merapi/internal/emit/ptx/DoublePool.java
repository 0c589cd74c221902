package dev.merapi.internal.emit.ptx;

import dev.merapi.internal.ir.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The doubles that a module loads from the constant bank. An instruction holds only the high half of one, so any other takes
 * two moves before each use, or one load. Each block has its own places: given the same one, ptxas would keep all of a
 * polynomial's coefficients in registers from one call of {@code exp} to the next.
 */
final class DoublePool {
    /** As many as fit the constant cache. */
    static final int CAPACITY = 256;

    private static final String NAME = "doubles";

    private final int capacity;
    private final List<String> all = new ArrayList<>();
    private final Map<Long, Integer> ofBlock = new HashMap<>();

    DoublePool(int capacity) {
        this.capacity = capacity;
    }

    void startBlock() {
        ofBlock.clear();
    }

    /** The address from which to load a double, or null if it is to be an immediate. */
    @Nullable
    String placeOf(long bits) {
        Integer index = ofBlock.get(bits);
        if (index == null) {
            if ((int) bits == 0 || all.size() == capacity) return null;
            index = all.size();
            ofBlock.put(bits, index);
            all.add(Assembler.immediate(Type.I64, bits));
        }
        return "[" + NAME + "+" + index * Double.BYTES + "]";
    }

    String declaration() {
        return all.isEmpty() ? "" : ".const .align 8 .b64 " + NAME + "[] = {" + String.join(", ", all) + "};\n";
    }
}
