package dev.merapi.internal.spirv;

import dev.merapi.internal.ir.Value;
import java.util.List;

/** A SPIR-V value: its type, and an IR value for each of its leaves. */
record TypedValue(DataType type, List<Value> leaves) {
    static TypedValue of(DataType type, Value scalar) {
        return new TypedValue(type, List.of(scalar));
    }

    Value scalar() {
        return leaves.getFirst();
    }

    Value lane(int index) {
        return leaves.get(index);
    }
}
