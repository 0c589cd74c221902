package dev.merapi.internal.spirv.value;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Scope;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.spirv.module.Binary;
import dev.merapi.internal.spirv.module.DataType;
import dev.merapi.internal.spirv.module.Instruction;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Loads, stores and copies through pointers of any storage class and any alignment. */
public final class MemoryAccesses {
    private static final int UNROLLED_CHUNKS = 64;

    /** What is known of an access. */
    public record Access(int alignment, boolean isVolatile) {
        public static Access of(DataType type) {
            return new Access(type.alignment, false);
        }

        /** The same, some bytes further on. */
        Access at(long offset) {
            return new Access((int) Long.lowestOneBit(offset | alignment), isVolatile);
        }
    }

    private final Code code;
    private final Pointers pointers;

    public MemoryAccesses(Code code, Pointers pointers) {
        this.code = code;
        this.pointers = pointers;
    }

    public TypedValue advance(TypedValue pointer, Value index, long stride) {
        return TypedValue.of(pointer.type(), pointers.advance(pointer.scalar(), index, stride));
    }

    public List<Value> load(Instruction at, TypedValue pointer, DataType type, Access access) {
        List<DataType.Leaf> leaves = code.leaves(at, type);
        byte[] known = constantBytes(pointer, type.bytes);
        if (known != null) {
            return leaves.stream()
                    .map(leaf -> Numbers.fromBits(
                            code, leaf.type(), code.i64(Binary.littleEndian(known, (int) leaf.offset(), (int)
                                    leaf.type().bytes))))
                    .toList();
        }
        return pointers.access(
                pointer,
                (space, address) -> leaves.stream()
                        .map(leaf ->
                                load(space, code.offset(address, leaf.offset()), leaf.type(), access.at(leaf.offset())))
                        .toList());
    }

    public void store(Instruction at, TypedValue pointer, TypedValue value, Access access) {
        List<DataType.Leaf> leaves = code.leaves(at, value.type());
        pointers.access(pointer, (space, address) -> {
            for (int i = 0; i < leaves.size(); i++) {
                DataType.Leaf leaf = leaves.get(i);
                store(space, code.offset(address, leaf.offset()), leaf.type(), value.lane(i), access.at(leaf.offset()));
            }
            return List.of();
        });
    }

    private byte @Nullable [] constantBytes(TypedValue pointer, long length) {
        Pointers.Within within = pointers.within(pointer.scalar());
        byte[] content = within == null ? null : within.variable().content;
        if (within == null || content == null || within.offset() < 0 || within.offset() > content.length - length)
            return null;
        return Arrays.copyOfRange(content, (int) within.offset(), (int) (within.offset() + length));
    }

    private static boolean isPlainFloat(DataType type, Access access) {
        return type.irType().isFloat() && access.alignment >= type.bytes && !access.isVolatile;
    }

    private Value load(Space space, Value address, DataType type, Access access) {
        if (isPlainFloat(type, access))
            return code.load(space, type.bytes == 8 ? Scalar.DOUBLE : Scalar.FLOAT, address);
        Value bits = loadBits(space, address, (int) type.bytes, access);
        return type.irType() == bits.type() ? bits : Numbers.fromBits(code, type, bits);
    }

    private void store(Space space, Value address, DataType type, Value value, Access access) {
        if (isPlainFloat(type, access))
            code.store(space, type.bytes == 8 ? Scalar.DOUBLE : Scalar.FLOAT, address, value);
        else storeBits(space, address, (int) type.bytes, Numbers.toBits(code, value), access);
    }

    private static Scalar integer(int bytes) {
        return bytes == 8 ? Scalar.LONG : bytes == 4 ? Scalar.INT : bytes == 2 ? Scalar.SHORT : Scalar.BYTE;
    }

    /** The IR wants natural alignment, so an access with less is made of halves. */
    private Value loadBits(Space space, Value address, int bytes, Access access) {
        Type type = Type.of(integer(bytes));
        if (access.alignment < bytes) {
            int half = bytes / 2;
            Value low = code.cast(type, loadBits(space, address, half, access));
            Value high = code.cast(type, loadBits(space, code.offset(address, half), half, access));
            return code.or(code.and(low, (1L << (8 * half)) - 1), code.shiftLeft(high, 8 * half));
        }
        // Nothing may merge or drop a volatile access. The IR's atomics give that, and a fence does for narrower ones.
        if (access.isVolatile && space != Space.PRIVATE) {
            if (bytes >= 4) return code.emit(new Op.AtomicLoad(space), type, address);
            code.effect(new Op.Fence(Scope.DEVICE));
        }
        return code.load(space, integer(bytes), address);
    }

    private void storeBits(Space space, Value address, int bytes, Value bits, Access access) {
        boolean isVolatile = access.isVolatile && space != Space.PRIVATE;
        if (access.alignment < bytes) {
            int half = bytes / 2;
            storeBits(space, address, half, code.cast(Type.I32, bits), access);
            storeBits(
                    space,
                    code.offset(address, half),
                    half,
                    code.cast(Type.I32, code.shiftRight(bits, 8 * half)),
                    access);
        } else if (isVolatile && bytes >= 4) {
            code.effect(new Op.AtomicStore(space), address, bits);
        } else {
            code.store(space, integer(bytes), address, bits);
            if (isVolatile) code.effect(new Op.Fence(Scope.DEVICE));
        }
    }

    /** Copies an I64 number of bytes between places that do not overlap. */
    public void copy(TypedValue target, Access to, TypedValue source, Access from, Value bytes) {
        int chunk = Math.min(Long.BYTES, Math.min(to.alignment, from.alignment));
        if (bytes.isConstant() && Long.compareUnsigned(bytes.bits(), (long) UNROLLED_CHUNKS * chunk) <= 0) {
            for (long offset = 0; offset < bytes.bits(); ) {
                int width = (int) Math.min(chunk, Long.highestOneBit(bytes.bits() - offset));
                move(target, to, source, from, code.i64(offset), width);
                offset += width;
            }
            return;
        }
        Value whole = code.and(bytes, -chunk);
        code.count(code.i64(0), whole, code.i64(chunk), offset -> move(target, to, source, from, offset, chunk));
        if (chunk > 1) code.count(whole, bytes, code.i64(1), offset -> move(target, to, source, from, offset, 1));
    }

    private void move(TypedValue target, Access to, TypedValue source, Access from, Value offset, int bytes) {
        TypedValue here = advance(source, offset, 1);
        byte[] known = constantBytes(here, bytes);
        Value bits = known != null
                ? code.constant(Type.of(integer(bytes)), Binary.littleEndian(known, 0, bytes))
                : pointers.access(here, (space, address) -> List.of(loadBits(space, address, bytes, from)))
                        .getFirst();
        pointers.access(advance(target, offset, 1), (space, address) -> {
            storeBits(space, address, bytes, bits, to);
            return List.of();
        });
    }
}
