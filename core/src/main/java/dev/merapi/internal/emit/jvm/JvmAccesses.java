package dev.merapi.internal.emit.jvm;

import static java.lang.constant.ConstantDescs.*;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.AtomicKind;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Scope;
import dev.merapi.internal.kernel.Space;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;

/**
 * Writes loads, stores and atomics. Global memory is native, and the other spaces are Java arrays. Plain
 * accesses to global memory are left to {@link NativeCalls}.
 */
final class JvmAccesses {
    private static final ClassDesc SEGMENT = ClassDesc.of(MemorySegment.class.getName());
    private static final ClassDesc ADDRESS_SPACE = ClassDesc.of(ProcessMemory.class.getName());

    private final CodeBuilder code;
    private final VariableLayout layout;
    private final JvmArithmetic arithmetic;
    private final NativeCalls natives;
    private final Consumer<Value> push;
    private final Consumer<Space> pushArray;

    JvmAccesses(
            CodeBuilder code,
            VariableLayout layout,
            NativeCalls natives,
            Consumer<Value> push,
            Consumer<Space> pushArray) {
        this.layout = layout;
        this.code = code;
        this.arithmetic = new JvmArithmetic(code);
        this.natives = natives;
        this.push = push;
        this.pushArray = pushArray;
    }

    /** Leaves the result, if there is one, on the stack. One Java thread runs a block, so its atomics are plain. */
    void apply(Value value) {
        switch (value.op()) {
            case Op.Load(Space space, Scalar scalar) -> load(space, scalar, value.operand(0));
            case Op.Store(Space space, Scalar scalar) ->
                store(space, scalar, value.operand(0), () -> push.accept(value.operand(1)));
            case Op.AtomicLoad(Space space) -> {
                if (space == Space.GLOBAL) atomically("getVolatile", value, value.type());
                else load(space, value.type().scalar(), value.operand(0));
            }
            case Op.AtomicStore(Space space) -> {
                Value stored = value.operand(1);
                if (space == Space.GLOBAL) atomically("setRelease", value, stored.type());
                else store(space, stored.type().scalar(), value.operand(0), () -> push.accept(stored));
            }
            case Op.Atomic(Space space, AtomicKind kind) -> update(space, kind, value);
            case Op.CompareAndExchange(Space space) -> compareAndExchange(space, value);
            case Op.Prefetch _, Op.Independent _ -> {}
            case Op.Fence(Scope scope) -> {
                if (scope != Scope.BLOCK) code.invokestatic(CD_VarHandle, "fullFence", MTD_void);
            }
            default -> throw new IllegalArgumentException("the emitter cannot write " + value.op());
        }
    }

    private void load(Space space, Scalar scalar, Value address) {
        if (layout.holdsInts(space)) {
            locateInt(space, address);
            code.iaload();
            if (scalar == Scalar.FLOAT) arithmetic.reinterpret(Type.F32);
            return;
        }
        Scalar stored = scalar == Scalar.BOOLEAN ? Scalar.BYTE : scalar;
        if (space == Space.GLOBAL) {
            natives.load(stored, () -> push.accept(address));
        } else {
            locate(space, stored, address);
            if (stored == Scalar.BYTE) code.baload();
            else code.invokevirtual(CD_VarHandle, "get", signature(space, classOf(stored)));
        }
        if (scalar == Scalar.BOOLEAN) code.loadConstant(0xFF).iand();
    }

    private void store(Space space, Scalar scalar, Value address, Runnable pushValue) {
        if (layout.holdsInts(space)) {
            locateInt(space, address);
            pushValue.run();
            if (scalar == Scalar.FLOAT) arithmetic.reinterpret(Type.I32);
            code.iastore();
            return;
        }
        Scalar stored = scalar == Scalar.BOOLEAN ? Scalar.BYTE : scalar;
        if (space == Space.GLOBAL) {
            natives.store(stored, () -> push.accept(address), pushValue);
            return;
        }
        locate(space, stored, address);
        pushValue.run();
        if (stored.bytes() < 4) code.conversion(TypeKind.INT, TypeKind.from(stored.primitive()));
        if (stored == Scalar.BYTE) code.bastore();
        else code.invokevirtual(CD_VarHandle, "set", signature(space, CD_void, classOf(stored)));
    }

    private void locateInt(Space space, Value address) {
        pushArray.accept(space);
        push.accept(address);
        code.iconst_2().ishr();
    }

    private void locate(Space space, Scalar scalar, Value address) {
        if (scalar != Scalar.BYTE) code.getstatic(JvmArithmetic.SUPPORT, "ARRAY_" + scalar, CD_VarHandle);
        pushArray.accept(space);
        push.accept(address);
    }

    private void locateGlobal(String handle, Value address) {
        code.getstatic(JvmArithmetic.SUPPORT, handle, CD_VarHandle).getstatic(ADDRESS_SPACE, "ALL", SEGMENT);
        push.accept(address);
    }

    /** Calls the access mode that takes the instruction's operands and gives its result. */
    private void atomically(String mode, Value value, Type type) {
        locateGlobal("ATOMIC_" + type.scalar(), value.operand(0));
        List<Value> operands = value.operands().subList(1, value.operands().size());
        operands.forEach(push);
        ClassDesc[] classes = operands.stream()
                .map(operand -> JvmArithmetic.classOf(operand.type()))
                .toArray(ClassDesc[]::new);
        code.invokevirtual(CD_VarHandle, mode, signature(Space.GLOBAL, JvmArithmetic.classOf(value.type()), classes));
    }

    private void update(Space space, AtomicKind kind, Value value) {
        Type type = value.type();
        String mode = switch (kind) {
            case ADD -> type.isFloat() ? null : "getAndAdd";
            case AND -> "getAndBitwiseAnd";
            case OR -> "getAndBitwiseOr";
            case XOR -> "getAndBitwiseXor";
            case EXCHANGE -> "getAndSet";
            case MIN, MAX, UNSIGNED_MIN, UNSIGNED_MAX -> null;
        };
        if (space == Space.GLOBAL && mode != null) {
            atomically(mode, value, type);
            return;
        }
        TypeKind jvmKind = JvmArithmetic.kindOf(type);
        Value address = value.operand(0);
        int old = code.allocateLocal(jvmKind);
        Label retry = code.newBoundLabel();
        load(space, type.scalar(), address);
        code.storeLocal(jvmKind, old);
        if (space == Space.GLOBAL) {
            locateGlobal("ATOMIC_" + type.scalar(), address);
            code.loadLocal(jvmKind, old);
            combine(kind, old, value.operand(1));
            ClassDesc number = JvmArithmetic.classOf(type);
            code.invokevirtual(CD_VarHandle, "compareAndSet", signature(space, CD_boolean, number, number))
                    .ifeq(retry);
        } else {
            store(space, type.scalar(), address, () -> combine(kind, old, value.operand(1)));
        }
        code.loadLocal(jvmKind, old);
    }

    private void combine(AtomicKind kind, int old, Value operand) {
        if (kind == AtomicKind.EXCHANGE) {
            push.accept(operand);
            return;
        }
        Type type = operand.type();
        boolean unsigned = kind == AtomicKind.UNSIGNED_MIN || kind == AtomicKind.UNSIGNED_MAX;
        code.loadLocal(JvmArithmetic.kindOf(type), old);
        if (unsigned) arithmetic.flipSign(type);
        push.accept(operand);
        if (unsigned) arithmetic.flipSign(type);
        arithmetic.binary(Op.Binary.valueOf(kind.name().replace("UNSIGNED_", "")), type, false);
        if (unsigned) arithmetic.flipSign(type);
    }

    private void compareAndExchange(Space space, Value value) {
        Type type = value.type();
        if (space == Space.GLOBAL) {
            atomically("compareAndExchange", value, type);
            return;
        }
        TypeKind kind = JvmArithmetic.kindOf(type);
        int old = code.allocateLocal(kind);
        Label done = code.newLabel();
        load(space, type.scalar(), value.operand(0));
        code.storeLocal(kind, old).loadLocal(kind, old);
        push.accept(value.operand(1));
        arithmetic.jumpIf(Op.Compare.EQUAL, type, false, done);
        store(space, type.scalar(), value.operand(0), () -> push.accept(value.operand(2)));
        code.labelBinding(done).loadLocal(kind, old);
    }

    private static MethodTypeDesc signature(Space space, ClassDesc result, ClassDesc... values) {
        MethodTypeDesc place = space == Space.GLOBAL
                ? MethodTypeDesc.of(result, SEGMENT, CD_long)
                : MethodTypeDesc.of(result, CD_byte.arrayType(), CD_int);
        return place.insertParameterTypes(2, values);
    }

    private static ClassDesc classOf(Scalar scalar) {
        return TypeKind.from(scalar.primitive()).upperBound();
    }
}
