package dev.merapi.internal.spirv.instruction;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.AtomicKind;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Scope;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.spirv.module.DataType;
import dev.merapi.internal.spirv.module.DataType.Kind;
import dev.merapi.internal.spirv.module.Opcode;
import dev.merapi.internal.spirv.translate.Step;
import dev.merapi.internal.spirv.value.Code;
import dev.merapi.internal.spirv.value.Floats;
import dev.merapi.internal.spirv.value.Numbers;
import dev.merapi.internal.spirv.value.TypedValue;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;

/** Atomics, fences and barriers. The IR's atomics are relaxed, so a stronger order puts fences around them. */
public final class AtomicInstructions {
    private static final int ACQUIRES = 0x2 | 0x8 | 0x10;
    private static final int RELEASES = 0x4 | 0x8 | 0x10;

    private AtomicInstructions() {}

    public static List<Value> translate(Step step) {
        if (step.opcode == Opcode.MEMORY_BARRIER) {
            fence(step, 0, 1, -1);
            return List.of();
        }
        if (step.opcode == Opcode.CONTROL_BARRIER) {
            Team team = Team.of(step, 0);
            // A barrier orders memory for those who take part in it.
            if (scope(step, 1) != Scope.BLOCK) fence(step, 1, 2, RELEASES);
            team.barrier();
            if (scope(step, 1) != Scope.BLOCK) fence(step, 1, 2, ACQUIRES);
            return List.of();
        }
        TypedValue pointer = step.opcode == Opcode.ATOMIC_LOAD ? step.pointer(0) : MemoryInstructions.writable(step, 0);
        DataType type = step.pointee(pointer.type());
        step.require(type.kind == Kind.INTEGER || type.kind == Kind.FLOAT, "an atomic works on a number");
        if (type.bits() < 32) throw step.in.unsupported("atomics of fewer than 32 bits");
        boolean hasResult = step.opcode.resultWords > 0;
        boolean flag = step.opcode == Opcode.ATOMIC_FLAG_TEST_AND_SET;
        if (hasResult)
            step.require(
                    flag ? step.type().kind == Kind.BOOL : step.type().matches(type), "the result has the wrong type");
        if (step.opcode != Opcode.ATOMIC_LOAD) fence(step, 1, 2, RELEASES);
        List<Value> old = step.translation.pointers.access(
                pointer, (space, address) -> apply(step, type, new Cell(step.code, type, space, address)));
        if (hasResult) fence(step, 1, 2, ACQUIRES);
        return flag ? List.of(step.code.not(step.code.equal(old.getFirst(), 0))) : old;
    }

    /** A scope that is computed at run time counts as the widest. */
    private static Scope scope(Step step, int index) {
        Value scope = step.index(index);
        return !scope.isConstant() || scope.bits() == 0 ? Scope.SYSTEM : scope.bits() == 1 ? Scope.DEVICE : Scope.BLOCK;
    }

    private static void fence(Step step, int scopeIndex, int semanticsIndex, int orders) {
        Scope scope = scope(step, scopeIndex);
        Value semantics = step.index(semanticsIndex);
        if (!semantics.isConstant() || (semantics.bits() & orders) != 0) step.code.effect(new Op.Fence(scope));
    }

    private static List<Value> apply(Step step, DataType type, Cell cell) {
        Code code = step.code;
        Kind kind = switch (step.opcode) {
            case ATOMIC_LOAD, ATOMIC_STORE, ATOMIC_EXCHANGE -> type.kind;
            case ATOMIC_F_ADD_EXT, ATOMIC_F_MIN_EXT, ATOMIC_F_MAX_EXT -> Kind.FLOAT;
            default -> Kind.INTEGER;
        };
        step.require(type.kind == kind, "the pointer points to the wrong kind of number");
        Supplier<Value> value = () -> step.operand(3, type).scalar();
        if (step.opcode.resultWords == 0) {
            cell.store(step.opcode == Opcode.ATOMIC_FLAG_CLEAR ? code.constant(type.irType(), 0) : value.get());
            return List.of();
        }
        return List.of(
                switch (step.opcode) {
                    case ATOMIC_LOAD -> cell.load();
                    case ATOMIC_EXCHANGE -> cell.exchange(value.get());
                    case ATOMIC_FLAG_TEST_AND_SET -> cell.exchange(code.constant(type.irType(), 1));
                    case ATOMIC_COMPARE_EXCHANGE, ATOMIC_COMPARE_EXCHANGE_WEAK -> {
                        step.index(3);
                        yield cell.compareAndExchange(
                                step.operand(5, type).scalar(),
                                step.operand(4, type).scalar());
                    }
                    case ATOMIC_I_INCREMENT -> cell.update(AtomicKind.ADD, code.constant(type.irType(), 1), code::add);
                    case ATOMIC_I_DECREMENT -> cell.update(AtomicKind.ADD, code.constant(type.irType(), -1), code::add);
                    case ATOMIC_I_ADD, ATOMIC_F_ADD_EXT -> cell.update(AtomicKind.ADD, value.get(), code::add);
                    case ATOMIC_I_SUB ->
                        cell.update(AtomicKind.ADD, code.unary(Op.Unary.NEGATE, value.get()), code::add);
                    case ATOMIC_S_MIN ->
                        cell.update(AtomicKind.MIN, value.get(), (a, b) -> Numbers.min(code, a, b, true));
                    case ATOMIC_S_MAX ->
                        cell.update(AtomicKind.MAX, value.get(), (a, b) -> Numbers.max(code, a, b, true));
                    case ATOMIC_U_MIN ->
                        cell.update(AtomicKind.UNSIGNED_MIN, value.get(), (a, b) -> Numbers.min(code, a, b, false));
                    case ATOMIC_U_MAX ->
                        cell.update(AtomicKind.UNSIGNED_MAX, value.get(), (a, b) -> Numbers.max(code, a, b, false));
                    case ATOMIC_AND -> cell.update(AtomicKind.AND, value.get(), code::and);
                    case ATOMIC_OR -> cell.update(AtomicKind.OR, value.get(), code::or);
                    case ATOMIC_XOR -> cell.update(AtomicKind.XOR, value.get(), code::xor);
                    case ATOMIC_F_MIN_EXT -> cell.retry(value.get(), (a, b) -> Floats.min(code, a, b));
                    case ATOMIC_F_MAX_EXT -> cell.retry(value.get(), (a, b) -> Floats.max(code, a, b));
                    default -> throw new AssertionError(step.in);
                });
    }

    /** A number in memory. No other thread sees private memory, so plain accesses are atomic there. */
    private record Cell(Code code, DataType type, Space space, Value address) {
        private Scalar integer() {
            return type.bits() == 64 ? Scalar.LONG : Scalar.INT;
        }

        private Value loadBits() {
            return space == Space.PRIVATE
                    ? code.load(space, integer(), address)
                    : code.emit(new Op.AtomicLoad(space), Type.of(integer()), address);
        }

        Value load() {
            return Numbers.fromBits(code, type, loadBits());
        }

        void store(Value value) {
            Value bits = Numbers.toBits(code, value);
            if (space == Space.PRIVATE) code.store(space, integer(), address, bits);
            else code.effect(new Op.AtomicStore(space), address, bits);
        }

        Value update(AtomicKind kind, Value value, BinaryOperator<Value> operation) {
            if (space != Space.PRIVATE) return code.emit(new Op.Atomic(space, kind), value.type(), address, value);
            Value old = value.type().isFloat() ? load() : loadBits();
            store(operation.apply(old, value));
            return old;
        }

        Value exchange(Value value) {
            return Numbers.fromBits(
                    code, type, update(AtomicKind.EXCHANGE, Numbers.toBits(code, value), (_, next) -> next));
        }

        Value compareAndExchange(Value expected, Value next) {
            if (space != Space.PRIVATE)
                return code.emit(new Op.CompareAndExchange(space), next.type(), address, expected, next);
            return update(AtomicKind.EXCHANGE, next, (old, _) -> code.select(code.equal(old, expected), next, old));
        }

        /** An update that the IR has no atomic for. */
        Value retry(Value value, BinaryOperator<Value> operation) {
            List<Value> last = code.loop(List.of(loadBits(), code.bool(true)), List::getLast, state -> {
                Value expected = state.getFirst();
                Value seen = compareAndExchange(
                        expected, Numbers.toBits(code, operation.apply(Numbers.fromBits(code, type, expected), value)));
                return List.of(seen, code.not(code.equal(seen, expected)));
            });
            return Numbers.fromBits(code, type, last.getFirst());
        }
    }
}
