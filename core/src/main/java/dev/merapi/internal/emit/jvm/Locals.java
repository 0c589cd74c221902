package dev.merapi.internal.emit.jvm;

import static java.lang.constant.ConstantDescs.*;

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
        field("frames", CD_long.arrayType()).astore(frames);
        for (Space space : List.of(Space.SHARED, Space.PRIVATE, Space.CONSTANT)) {
            String name = space == Space.SHARED ? "shared" : space == Space.PRIVATE ? "privates" : "tables";
            arrays.put(space, code.allocateLocal(TypeKind.REFERENCE));
            field(name, CD_Object)
                    .checkcast((layout.holdsInts(space) ? CD_int : CD_byte).arrayType())
                    .astore(arrayOf(space));
        }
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

    private static int placeOf(Coordinate coordinate) {
        return coordinate == Coordinate.BLOCK_SIZE ? 0 : coordinate == Coordinate.BLOCK_INDEX ? 3 : 6;
    }

    private static boolean differsByThread(Value value) {
        return value.op() instanceof Op.LaneIndex
                || (value.op() instanceof Op.Position position && position.coordinate() == Coordinate.THREAD_INDEX);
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
        } else {
            code.loadConstant(layout.frameOffsetOf(plan)).istore(frameStart);
            code.loadConstant(plan.isKernel ? layout.functionPrivateBytes : 0).istore(privateStart);
        }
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
        if (!(op instanceof Op.Position(Coordinate _, int axis))) {
            if (plan.isFramed()) code.iload(thread);
            else field("rowStart", CD_int).iload(thread).iadd();
            code.loadConstant(warpSize - 1).iand();
        } else if (plan.isFramed()) {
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
        if (plan.hasSlot(value)) writeSlot(plan, plan.slotOf(value), value.type(), () -> push(value));
    }

    private void restore(Value value) {
        readSlot(plan, plan.slotOf(value), value.type());
        store(value);
    }

    /** Writes to the frame of this procedure, or of a function that it calls. */
    void writeSlot(Plan owner, int slot, Type type, Runnable pushValue) {
        locate(owner, slot);
        pushValue.run();
        arithmetic.toWord(type);
        code.lastore();
    }

    void readSlot(Plan owner, int slot, Type type) {
        locate(owner, slot);
        code.laload();
        arithmetic.fromWord(type);
    }

    private void locate(Plan owner, int slot) {
        code.aload(frames);
        if (owner.isKernel) code.iload(frameStart).loadConstant(slot).iadd();
        else code.loadConstant(layout.frameOffsetOf(owner) + slot);
    }
}
