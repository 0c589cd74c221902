package dev.merapi.internal.emit.jvm;

import static java.lang.constant.ConstantDescs.*;

import dev.merapi.internal.ir.Effect;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.Variable;
import dev.merapi.internal.kernel.Coordinate;
import dev.merapi.internal.kernel.Space;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Where one method finds its values: in JVM locals, in the thread's frame, and in the fields of the runner. */
final class Locals {
    static final ClassDesc RUNNER = ClassDesc.of(BlockRunner.class.getName());

    private final CodeBuilder code;
    private final JvmArithmetic arithmetic;
    private final VariableLayout layout;
    private final Plan plan;
    private final int warpSize;
    private final Map<Value, Integer> locals = new HashMap<>();
    private final Map<Space, Integer> arrays = new HashMap<>();
    private final int frames;
    private final int frameStart;
    private final int privateStart;
    private final int thread;
    private final int wideThread;

    Locals(CodeBuilder code, VariableLayout layout, Plan plan, int warpSize) {
        this.code = code;
        this.arithmetic = new JvmArithmetic(code);
        this.layout = layout;
        this.plan = plan;
        this.warpSize = warpSize;
        thread = code.allocateLocal(TypeKind.INT);
        wideThread = code.allocateLocal(TypeKind.LONG);
        frames = code.allocateLocal(TypeKind.REFERENCE);
        frameStart = code.allocateLocal(TypeKind.INT);
        privateStart = code.allocateLocal(TypeKind.INT);
    }

    /** The local that counts through a kernel's threads. */
    int thread() {
        return thread;
    }

    /** The same as a long, in a loop without {@link RowChecks}. */
    int wideThread() {
        return wideThread;
    }

    CodeBuilder field(String name, ClassDesc type) {
        return code.aload(0).getfield(RUNNER, name, type);
    }

    /** Pushes one of the runner's arrays, and the current thread's index into it. */
    CodeBuilder perThread(String name, ClassDesc element) {
        return field(name, element.arrayType()).iload(thread);
    }

    /** Reads what is the same for all threads. */
    void enterMethod(MethodRegion region) {
        for (Space space : List.of(Space.SHARED, Space.PRIVATE, Space.CONSTANT))
            arrays.put(space, code.allocateLocal(TypeKind.REFERENCE));
        readArray(Space.SHARED, "shared");
        readArray(Space.CONSTANT, "tables");
        readStacks();
        for (Value value : region.imports) {
            if (!plan.isAmbient(value) || differsByThread(value)) continue;
            if (value.op() instanceof Op.Position(Coordinate coordinate, int axis)) {
                field("place", CD_int.arrayType())
                        .loadConstant(placeOf(coordinate) + axis)
                        .iaload();
            } else {
                field("words", CD_long.arrayType())
                        .loadConstant(plan.procedure.parameters().indexOf(value))
                        .laload();
                arithmetic.fromWord(value.type());
                if (value.type() == Type.BOOL) code.iconst_1().iand();
            }
            store(value);
        }
    }

    /** Reads the arrays that a recursive call may replace. */
    void readStacks() {
        field("frames", CD_long.arrayType()).astore(frames);
        readArray(Space.PRIVATE, "privates");
    }

    private void readArray(Space space, String name) {
        field(name, CD_Object)
                .checkcast((layout.holdsInts(space) ? CD_int : CD_byte).arrayType())
                .astore(arrayOf(space));
    }

    private static int placeOf(Coordinate coordinate) {
        return coordinate == Coordinate.BLOCK_SIZE ? 0 : coordinate == Coordinate.BLOCK_INDEX ? 3 : 6;
    }

    private static boolean differsByThread(Value value) {
        return value.effects().has(Effect.DIFFERS);
    }

    /** Reads what belongs to the current thread, or to the current call. */
    void enterRegion(MethodRegion region) {
        if (plan.isKernel && plan.isFramed()) {
            pushOwner()
                    .loadConstant(plan.frameSize())
                    .imul()
                    .loadConstant(layout.functionSlots)
                    .iadd()
                    .istore(frameStart);
            pushOwner()
                    .loadConstant(layout.threadPrivateBytes)
                    .imul()
                    .loadConstant(layout.functionPrivateBytes)
                    .iadd()
                    .istore(privateStart);
        } else if (plan.isRecursive) {
            pushFrameStart(plan).istore(frameStart);
            field("privateTop", CD_int)
                    .loadConstant(layout.stackedBytesOf(plan))
                    .isub()
                    .istore(privateStart);
        } else {
            pushFrameStart(plan).istore(frameStart);
            code.loadConstant(plan.isKernel ? layout.functionPrivateBytes : 0).istore(privateStart);
        }
        if (!plan.isKernel && plan.procedure.effects().has(Effect.DIFFERS))
            field("caller", CD_int).istore(thread);
        for (Value value : region.imports) {
            if (plan.hasSlot(value)) {
                restore(value);
            } else if (differsByThread(value)) {
                pushThreadPosition(value.op());
                store(value);
            }
        }
        List<Value> parameters = region.entry().parameters();
        for (int i = 0; i < parameters.size(); i++) {
            if (plan.hasSlot(parameters.get(i))) restore(parameters.get(i));
            else if (!plan.isKernel) locals.put(parameters.get(i), code.parameterSlot(i));
        }
    }

    /** Which frame and private memory the thread has. Warps that never wait take turns with one set. */
    private CodeBuilder pushOwner() {
        code.iload(thread);
        return plan.flow.waits() ? code : code.loadConstant(warpSize - 1).iand();
    }

    private void pushThreadPosition(Op op) {
        boolean framed = layout.kernel().isFramed();
        if (!(op instanceof Op.Position(Coordinate _, int axis))) {
            if (framed) code.iload(thread);
            else field("rowStart", CD_int).iload(thread).iadd();
            code.loadConstant(warpSize - 1).iand();
        } else if (framed) {
            perThread("threadIndices", CD_int)
                    .iconst_3()
                    .imul()
                    .loadConstant(axis)
                    .iadd()
                    .iaload();
        } else if (axis == 0) {
            code.iload(thread);
        } else {
            field(axis == 1 ? "rowY" : "rowZ", CD_int);
        }
    }

    int arrayOf(Space space) {
        return Objects.requireNonNull(arrays.get(space));
    }

    void push(Value value) {
        if (value.isConstant()) {
            arithmetic.constant(value.type(), value.bits());
        } else if (value.op() instanceof Op.Address(Variable variable)) {
            code.loadConstant(layout.offsetOf(variable));
            if (variable.space() == Space.PRIVATE) code.iload(privateStart).iadd();
        } else {
            code.loadLocal(JvmArithmetic.kindOf(value.type()), localOf(value));
        }
    }

    /** Pops the stack into a value's local. */
    void store(Value value) {
        code.storeLocal(JvmArithmetic.kindOf(value.type()), localOf(value));
    }

    private int localOf(Value value) {
        return locals.computeIfAbsent(value, _ -> code.allocateLocal(JvmArithmetic.kindOf(value.type())));
    }

    /** Copies a value to its slot, if it has one. */
    void export(Value value) {
        if (plan.hasSlot(value)) writeSlot(plan.slotOf(value), value.type(), () -> push(value));
    }

    private void restore(Value value) {
        if (value.type().isVector()) {
            vectors().read(value.type(), () -> locate(plan.slotOf(value)));
        } else {
            locate(plan.slotOf(value)).laload();
            arithmetic.fromWord(value.type());
        }
        store(value);
    }

    /** Writes to this procedure's frame. */
    void writeSlot(int slot, Type type, Runnable pushValue) {
        if (type.isVector()) {
            vectors().write(type, () -> locate(slot), pushValue);
        } else {
            locate(slot);
            writeWord(type, pushValue);
        }
    }

    private JvmVectors vectors() {
        return new JvmVectors(code, layout.limits.vectorBits(), this::push);
    }

    /** Writes to the frame of a function that is about to be called. */
    void writeArgument(Plan callee, Value parameter, Runnable pushValue) {
        code.aload(frames);
        pushFrameStart(callee).loadConstant(callee.slotOf(parameter)).iadd();
        writeWord(parameter.type(), pushValue);
    }

    void writeResult(int index, Type type, Runnable pushValue) {
        code.aload(frames).loadConstant(index);
        writeWord(type, pushValue);
    }

    void readResult(int index, Type type) {
        code.aload(frames).loadConstant(index).laload();
        arithmetic.fromWord(type);
    }

    private void writeWord(Type type, Runnable pushValue) {
        pushValue.run();
        arithmetic.toWord(type);
        code.lastore();
    }

    private CodeBuilder locate(int slot) {
        return code.aload(frames).iload(frameStart).loadConstant(slot).iadd();
    }

    /** A recursive function's frame is the top of the stack, both just before its call and whenever it runs. */
    private CodeBuilder pushFrameStart(Plan function) {
        if (!function.isRecursive) return code.loadConstant(layout.frameOffsetOf(function));
        return field("frameTop", CD_int).loadConstant(function.frameSize()).isub();
    }
}
