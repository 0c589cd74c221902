package dev.merapi.internal.spirv.instruction;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.spirv.module.DataType;
import dev.merapi.internal.spirv.module.DataType.Kind;
import dev.merapi.internal.spirv.module.GlobalVariable;
import dev.merapi.internal.spirv.module.Opcode;
import dev.merapi.internal.spirv.module.StorageClass;
import dev.merapi.internal.spirv.translate.Step;
import dev.merapi.internal.spirv.value.Code;
import dev.merapi.internal.spirv.value.MemoryAccesses;
import dev.merapi.internal.spirv.value.MemoryAccesses.Access;
import dev.merapi.internal.spirv.value.Numbers;
import dev.merapi.internal.spirv.value.Pointers;
import dev.merapi.internal.spirv.value.TypedValue;
import java.util.List;

/** Variables, loads, stores, and arithmetic on pointers. */
public final class MemoryInstructions {
    private static final int VOLATILE = 1;
    private static final int ALIGNED = 2;
    private static final int NONTEMPORAL = 4;
    private static final int LOCAL_SEMANTICS = 0x100;
    private static final int GLOBAL_SEMANTICS = 0x200;

    private MemoryInstructions() {}

    public static List<Value> translate(Step step) {
        Code code = step.code;
        MemoryAccesses memory = step.translation.memory;
        Pointers pointers = step.translation.pointers;
        return switch (step.opcode) {
            case VARIABLE -> List.of(variable(step));
            case LOAD -> {
                TypedValue pointer = step.pointer(0);
                DataType type = step.pointee(pointer.type());
                step.require(type.matches(step.type()), "the result has another type than the pointer points to");
                yield memory.load(step.in, pointer, type, access(step, 1, type.alignment));
            }
            case STORE -> {
                TypedValue pointer = writable(step, 0);
                DataType type = step.pointee(pointer.type());
                memory.store(step.in, pointer, step.operand(1, type), access(step, 2, type.alignment));
                yield List.of();
            }
            case COPY_MEMORY -> {
                DataType type = step.pointee(step.pointer(0).type());
                step.require(
                        type.matches(step.pointee(step.pointer(1).type())), "the pointers point to different types");
                yield copy(step, code.i64(type.bytes), 2, type.alignment);
            }
            case COPY_MEMORY_SIZED -> copy(step, step.integer(2, false), 3, 1);
            case ACCESS_CHAIN, IN_BOUNDS_ACCESS_CHAIN -> List.of(chain(step, false));
            case PTR_ACCESS_CHAIN, IN_BOUNDS_PTR_ACCESS_CHAIN -> List.of(chain(step, true));
            case PTR_CAST_TO_GENERIC -> {
                TypedValue pointer = step.pointer(0);
                step.require(step.type(Kind.POINTER).storage() == StorageClass.GENERIC, "the result is not generic");
                pointers.escapes(pointer.type().storage());
                yield pointer.leaves();
            }
            case GENERIC_CAST_TO_PTR, GENERIC_CAST_TO_PTR_EXPLICIT -> {
                Value pointer = generic(step);
                Space space = step.type(Kind.POINTER).storage().space;
                if (space == null) throw step.in.invalid("the result is generic");
                yield List.of(
                        step.opcode == Opcode.GENERIC_CAST_TO_PTR
                                ? pointer
                                : code.select(pointers.isIn(pointer, space), pointer, code.i64(0)));
            }
            case GENERIC_PTR_MEM_SEMANTICS -> {
                Value local = pointers.isIn(generic(step), Space.SHARED);
                yield integer(step, code.select(local, code.i32(LOCAL_SEMANTICS), code.i32(GLOBAL_SEMANTICS)));
            }
            case PTR_EQUAL, PTR_NOT_EQUAL -> {
                step.scalarType(Kind.BOOL);
                Op.Compare compare = step.opcode == Opcode.PTR_EQUAL ? Op.Compare.EQUAL : Op.Compare.NOT_EQUAL;
                yield step.map(step.pointer(0).type(), 2, x -> code.compare(compare, x[0], x[1]));
            }
            case PTR_DIFF -> {
                TypedValue first = step.pointer(0);
                Value bytes = code.subtract(
                        first.scalar(), step.operand(1, first.type()).scalar());
                yield integer(step, code.divide(bytes, code.i64(Math.max(1, step.pointee(first.type()).bytes))));
            }
            case SIZE_OF -> integer(step, code.i64(step.pointee(step.pointer(0).type()).bytes));
            default -> throw new AssertionError(step.in);
        };
    }

    public static TypedValue writable(Step step, int index) {
        TypedValue pointer = step.pointer(index);
        step.require(
                pointer.type().storage() != StorageClass.CONSTANT
                        && pointer.type().storage() != StorageClass.INPUT,
                "it writes to memory that is read-only");
        return pointer;
    }

    private static List<Value> integer(Step step, Value value) {
        return List.of(Numbers.fromBits(step.code, step.scalarType(Kind.INTEGER), value));
    }

    private static Value generic(Step step) {
        TypedValue pointer = step.pointer(0);
        step.require(pointer.type().storage() == StorageClass.GENERIC, "the pointer is not generic");
        return pointer.scalar();
    }

    private static Value variable(Step step) {
        DataType type = GlobalVariable.variableType(step.in, step.type());
        step.require(
                step.type().storage() == StorageClass.PRIVATE,
                "a variable in a function must have the Function storage class");
        Value pointer = step.translation.variable(step.in, step.module, step.in, Space.PRIVATE, type);
        if (step.count() > 1)
            step.translation.memory.store(
                    step.in, TypedValue.of(step.type(), pointer), step.operand(1, type), Access.of(type));
        return pointer;
    }

    private static Access access(Step step, int index, int naturalAlignment) {
        int mask = index < step.count() ? step.literal(index) : 0;
        step.require(
                (mask & ~(VOLATILE | ALIGNED | NONTEMPORAL)) == 0, "no declared capability allows this memory operand");
        int alignment = (mask & ALIGNED) == 0 ? 0 : step.literal(index + 1);
        step.require(alignment >= 0 && Integer.bitCount(alignment) <= 1, "the alignment is no power of two");
        return new Access(alignment == 0 ? naturalAlignment : alignment, (mask & VOLATILE) != 0);
    }

    /** One memory operand applies to both sides; of two, the first is the target's. */
    private static List<Value> copy(Step step, Value bytes, int index, int naturalAlignment) {
        Access to = access(step, index, naturalAlignment);
        int second = index + (index < step.count() && (step.literal(index) & ALIGNED) != 0 ? 2 : 1);
        Access from = second < step.count() ? access(step, second, naturalAlignment) : to;
        step.translation.memory.copy(writable(step, 0), to, step.pointer(1), from, bytes);
        return List.of();
    }

    private static Value chain(Step step, boolean hasElement) {
        Pointers pointers = step.translation.pointers;
        TypedValue base = step.pointer(0);
        DataType type = step.pointee(base.type());
        Value pointer = hasElement ? pointers.advance(base.scalar(), step.integer(1, true), type.bytes) : base.scalar();
        for (int i = hasElement ? 2 : 1; i < step.count(); i++) {
            step.require(type.isComposite(), "there are more indices than the type has levels");
            if (type.kind == Kind.STRUCT) {
                long index = step.constant(i);
                step.require(index >= 0 && index < type.count, "the struct has no such member");
                pointer = pointers.advance(
                        pointer, step.code.i64(type.member(index).offset()), 1);
                type = type.member(index).type();
            } else {
                pointer = pointers.advance(pointer, step.integer(i, true), type.stride());
                type = type.member(0).type();
            }
        }
        step.require(
                step.type().matches(base.type()) && step.pointee(step.type()).matches(type),
                "the result's type does not point to what the indices select");
        return pointer;
    }
}
