package dev.merapi.internal.spirv.value;

import dev.merapi.internal.ir.Value;
import dev.merapi.internal.spirv.module.DataType;
import java.util.List;

/** A SPIR-V value: its type, and an IR value for each of its leaves. */
public record TypedValue(DataType type, List<Value> leaves) {
    public static TypedValue of(DataType type, Value scalar) {
        return new TypedValue(type, List.of(scalar));
    }

    public Value scalar() {
        return leaves.getFirst();
    }

    public Value lane(int index) {
        return leaves.get(index);
    }
}
