package dev.merapi.internal.spirv.module;

import dev.merapi.internal.ir.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A SPIR-V type, laid out as OpenCL C lays it out. A value of it is a flat list of IR values, its leaves. Integers of 8
 * and 16 bits, and the bits of a half, are sign-extended I32s; pointers and events are I64s.
 *
 * <p>Types form a graph that may have cycles, and may be exponentially larger unfolded. So they are compared by
 * {@link #matches}, in constant time, and are unfolded only after {@link #parts} has been checked.
 */
public final class DataType {
    /** A function's members are its result and then its parameters. */
    public enum Kind {
        VOID,
        OPAQUE,
        FUNCTION,
        BOOL,
        INTEGER,
        FLOAT,
        POINTER,
        EVENT,
        VECTOR,
        ARRAY,
        STRUCT
    }

    /** A scalar within a value, and its offset in bytes. */
    public record Leaf(DataType type, long offset) {}

    /** A member or an element: where its bytes and its leaves start. */
    public record Member(DataType type, long offset, long firstLeaf) {}

    /** Equal for types of the same structure, also across modules. A pointer's structure is its storage class. */
    public final int shape;

    public final Kind kind;
    public final long bytes;
    public final int alignment;
    /** The number of members or elements. */
    public final long count;
    /** The types within this one when it is unfolded, and itself. It and the leaves saturate. */
    public final long parts;

    public final long leafCount;
    final int depth;
    /** A struct's or a function's members, or the first element. */
    private final List<Member> members;

    private final long stride;
    private final @Nullable StorageClass storage;
    private @Nullable DataType pointee;

    DataType(
            int shape,
            Kind kind,
            long bytes,
            int alignment,
            long count,
            List<Member> members,
            long stride,
            @Nullable StorageClass storage) {
        this.shape = shape;
        this.kind = kind;
        this.bytes = bytes;
        this.alignment = alignment;
        this.count = count;
        this.members = members;
        this.stride = stride;
        this.storage = storage;
        double repeats = kind == Kind.VECTOR || kind == Kind.ARRAY ? (double) count : 1;
        parts = (long) Math.min(
                1
                        + repeats
                                * (double) members.stream()
                                        .mapToLong(member -> member.type.parts)
                                        .sum(),
                (double) Limits.TYPE_BYTES);
        long leaves = (long) Math.min(
                repeats
                        * (double) members.stream()
                                .mapToLong(member -> member.type.leafCount)
                                .sum(),
                (double) Limits.TYPE_BYTES);
        leafCount = isComposite() ? leaves : isSized() ? 1 : 0;
        depth = 1 + members.stream().mapToInt(member -> member.type.depth).max().orElse(0);
    }

    public boolean matches(DataType other) {
        return shape == other.shape;
    }

    public boolean isSized() {
        return kind != Kind.VOID && kind != Kind.OPAQUE && kind != Kind.FUNCTION;
    }

    public boolean isComposite() {
        return kind == Kind.VECTOR || kind == Kind.ARRAY || kind == Kind.STRUCT;
    }

    /** Whether this is a scalar or a vector of the kind. */
    public boolean holds(Kind scalar) {
        return scalar().kind == scalar;
    }

    /** A vector's component, or else this type. */
    public DataType scalar() {
        return kind == Kind.VECTOR ? members.getFirst().type : this;
    }

    public int lanes() {
        return kind == Kind.VECTOR ? (int) count : 1;
    }

    /** The width of a scalar, or of a vector's component. */
    public int bits() {
        return (int) scalar().bytes * 8;
    }

    /** What holds a scalar, or a vector's component. */
    public Type irType() {
        if (holds(Kind.BOOL)) return Type.BOOL;
        if (holds(Kind.FLOAT) && bits() > 16) return bits() == 64 ? Type.F64 : Type.F32;
        return bits() == 64 ? Type.I64 : Type.I32;
    }

    public long stride() {
        return stride;
    }

    public Member member(long index) {
        if (kind == Kind.STRUCT || kind == Kind.FUNCTION) return members.get((int) index);
        DataType element = members.getFirst().type;
        return new Member(element, index * stride, index * element.leafCount);
    }

    public StorageClass storage() {
        return Objects.requireNonNull(storage);
    }

    /** Null for what is no pointer, and for a forward pointer that is not complete yet. */
    public @Nullable DataType pointee() {
        return pointee;
    }

    void pointTo(DataType pointee) {
        this.pointee = pointee;
    }

    public List<Leaf> leaves() {
        List<Leaf> leaves = new ArrayList<>();
        collect(0, leaves);
        return leaves;
    }

    private void collect(long offset, List<Leaf> leaves) {
        if (!isComposite()) {
            if (isSized()) leaves.add(new Leaf(this, offset));
            return;
        }
        for (long i = 0; i < count; i++) {
            Member member = member(i);
            member.type.collect(offset + member.offset, leaves);
        }
    }

    /** Much as OpenCL C spells it. */
    @Override
    public String toString() {
        return switch (kind) {
            case INTEGER ->
                switch (bits()) {
                    case 8 -> "char";
                    case 16 -> "short";
                    case 32 -> "int";
                    default -> "long";
                };
            case FLOAT -> bits() == 16 ? "half" : bits() == 32 ? "float" : "double";
            case VECTOR -> scalar().toString() + count;
            case POINTER -> storage().name().toLowerCase(Locale.ROOT) + " pointer";
            case ARRAY, STRUCT -> kind.name().toLowerCase(Locale.ROOT) + " of " + bytes + " bytes";
            case VOID, OPAQUE, FUNCTION, BOOL, EVENT -> kind.name().toLowerCase(Locale.ROOT);
        };
    }
}
