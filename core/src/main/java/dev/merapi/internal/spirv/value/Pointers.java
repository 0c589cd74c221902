package dev.merapi.internal.spirv.value;

import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.Variable;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.spirv.module.GlobalVariable;
import dev.merapi.internal.spirv.module.StorageClass;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Pointers. Each is an I64, so that it can be stored, compared and made generic: a global address as it is, and a
 * shared or private one under a tag in the top byte that no device's addresses have. Where a pointer's origin is in
 * sight, its narrow address is computed beside it, and the wide one is usually dead code.
 */
public final class Pointers {
    /** The middle of each tag's range, so that pointing before an array does not change the tag. */
    private static final long SHARED_BASE = 0x5380L << 48;

    private static final long PRIVATE_BASE = 0x5080L << 48;

    /** A place at a known offset in a variable of the global block. */
    public record Within(GlobalVariable variable, long offset) {}

    private record Place(
            Space space, Value address, @Nullable Within within) {}

    private final Code code;
    private final Set<Space> genericSpaces;
    private final Set<Space> escaped = new HashSet<>();
    private Map<Value, Place> places = new HashMap<>();

    public Pointers(Code code, Set<Space> genericSpaces) {
        this.code = code;
        this.genericSpaces = genericSpaces;
    }

    private static long base(Space space) {
        return space == Space.SHARED ? SHARED_BASE : PRIVATE_BASE;
    }

    public Value to(Variable variable) {
        Value address = code.address(variable);
        Value pointer = code.or(code.zeroExtend(address), code.i64(base(variable.space())));
        places.put(pointer, new Place(variable.space(), address, null));
        return pointer;
    }

    public Value to(GlobalVariable variable, Value address) {
        places.put(address, new Place(Space.GLOBAL, address, new Within(variable, 0)));
        return address;
    }

    /** A pointer moved by an I64 number of strides. */
    public Value advance(Value pointer, Value index, long stride) {
        if (stride == 0 || (index.isConstant() && index.bits() == 0)) return pointer;
        Value moved = code.add(pointer, scale(index, stride));
        Place place = places.get(pointer);
        if (place == null) return moved;
        Value address = place.space == Space.GLOBAL
                ? moved
                : code.add(place.address, scale(code.cast(Type.I32, index), stride));
        Within within = place.within == null || !index.isConstant()
                ? null
                : new Within(place.within.variable, place.within.offset + index.bits() * stride);
        places.put(moved, new Place(place.space, address, within));
        return moved;
    }

    private Value scale(Value index, long stride) {
        return stride == 1 ? index : code.multiply(index, code.like(index, stride));
    }

    public @Nullable Within within(Value pointer) {
        Place place = places.get(pointer);
        return place == null ? null : place.within;
    }

    public void forgetPlaces() {
        places = new HashMap<>();
    }

    /** Notes that a generic pointer may come to point into a storage class. */
    public void escapes(StorageClass storage) {
        if (storage.space != null && storage.space != Space.GLOBAL) escaped.add(storage.space);
    }

    public Set<Space> escapedSpaces() {
        return Set.copyOf(escaped);
    }

    /** Whether a generic pointer points into a space. */
    public Value isIn(Value pointer, Space space) {
        Place place = places.get(pointer);
        if (place != null) return code.bool(place.space == space);
        if (space == Space.GLOBAL) return code.not(code.or(isIn(pointer, Space.SHARED), isIn(pointer, Space.PRIVATE)));
        return code.equal(code.shiftRight(pointer, 56), base(space) >>> 56);
    }

    /** Builds an access, given a space and an address in it: once, or for each space that a generic pointer may be in. */
    public List<Value> access(TypedValue pointer, BiFunction<Space, Value, List<Value>> action) {
        Value value = pointer.scalar();
        Place place = places.get(value);
        Space declared = pointer.type().storage().space;
        if (place != null && (declared == null || declared == place.space))
            return action.apply(place.space, place.address);
        if (declared != null) return action.apply(declared, code.cast(Type.addressIn(declared), value));
        return either(
                value,
                Space.SHARED,
                action,
                () -> either(value, Space.PRIVATE, action, () -> action.apply(Space.GLOBAL, value)));
    }

    private List<Value> either(
            Value pointer, Space space, BiFunction<Space, Value, List<Value>> action, Supplier<List<Value>> otherwise) {
        if (!genericSpaces.contains(space)) return otherwise.get();
        return code.choose(isIn(pointer, space), () -> action.apply(space, code.cast(Type.I32, pointer)), otherwise);
    }
}
