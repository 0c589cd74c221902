package dev.merapi.internal.emit.jvm;

import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Effect;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.constant.MethodTypeDesc;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Writes the instructions of one method. Arithmetic that is used just once, in its own block, is written at that use
 * and takes no local; so a comparison and its branch become one JVM instruction.
 */
final class JvmExpressions {
    private final CodeBuilder code;
    private final VariableLayout layout;
    private final Plan plan;
    private final Locals locals;
    private final JvmArithmetic arithmetic;
    private final JvmAccesses accesses;
    private final Set<Value> assumed;
    private final Set<Value> deferred = new HashSet<>();

    /** The comparisons in {@code assumed} are known to hold. */
    JvmExpressions(
            CodeBuilder code,
            VariableLayout layout,
            Plan plan,
            MethodRegion region,
            Locals locals,
            Set<Value> assumed) {
        this.assumed = assumed;
        this.code = code;
        this.layout = layout;
        this.plan = plan;
        this.locals = locals;
        arithmetic = new JvmArithmetic(code);
        accesses = new JvmAccesses(
                code, layout, new NativeCalls(code, region), this::push, space -> code.aload(locals.arrayOf(space)));
    }

    /** Writes all of a block's instructions but a collective one. */
    void body(Block block) {
        Set<Value> eager = new HashSet<>();
        for (Value value : block.body()) {
            // An atomic reads its operands twice, and HotSpot makes a conditional move only of a choice with empty
            // arms.
            if (value.effects().has(Effect.ATOMIC)
                    && value.effects().reads()
                    && value.effects().writes()) eager.addAll(value.operands());
            if (value.op() instanceof Op.Select) eager.addAll(value.operands().subList(1, 3));
        }
        for (Value value : block.body()) {
            if (value.effects().converges()) continue;
            if (value.effects().mayMove() && plan.isTemporary(value) && !eager.contains(value)) {
                deferred.add(value);
                continue;
            }
            define(value);
        }
    }

    void define(Value value) {
        compute(value);
        if (value.type() == Type.VOID || value.type() == Type.TUPLE) return;
        locals.store(value);
        locals.export(value);
    }

    void push(Value value) {
        if (deferred.contains(value)) compute(value);
        else locals.push(value);
    }

    private void compute(Value value) {
        if (JvmVectors.takes(value)) {
            new JvmVectors(code, layout.limits.vectorBits(), this::push).apply(value);
            return;
        }
        switch (value.op()) {
            case Op.Select _ when blends(value) -> blend(value);
            case Op.Select _ ->
                choose(
                        no -> jumpIf(value.operand(0), false, no),
                        () -> push(value.operand(1)),
                        () -> push(value.operand(2)));
            case Op.Compare _ when assumed.contains(value) -> code.iconst_1();
            case Op.Convert op
            when op == Op.Convert.CAST
                    && value.type() == Type.I64
                    && !assumed.isEmpty()
                    && RowChecks.isThreadX(value.operand(0)) -> code.lload(locals.wideThread());
            case Op.Compare op -> choose(no -> compare(op, value, false, no), code::iconst_1, code::iconst_0);
            case Op.Call(Procedure callee) -> call(layout.planOf(callee), value);
            case Op.Result(int index) -> locals.readResult(index, value.type());
            case Op.Lanewise _ -> {
                value.operands().forEach(this::push);
                arithmetic.apply(value);
            }
            default -> accesses.apply(value);
        }
    }

    /**
     * HotSpot sinks an arm's arithmetic into a branch, and then finds it too dear for a conditional move. A filter's
     * branch is often unpredictable, so integers are chosen by a mask.
     */
    private static boolean blends(Value select) {
        return !select.type().isFloat()
                && !select.type().isVector()
                && (isComputed(select.operand(1)) || isComputed(select.operand(2)));
    }

    private static boolean isComputed(Value value) {
        return value.effects().isPure() && !value.isFree();
    }

    private void blend(Value select) {
        Type type = select.type();
        push(select.operand(1));
        push(select.operand(2));
        arithmetic.binary(Op.Binary.XOR, type, false);
        push(select.operand(0));
        code.ineg();
        if (type.isWide()) code.i2l();
        arithmetic.binary(Op.Binary.AND, type, false);
        push(select.operand(2));
        arithmetic.binary(Op.Binary.XOR, type, false);
    }

    private void choose(Consumer<Label> jumpIfFalse, Runnable ifTrue, Runnable ifFalse) {
        Label no = code.newLabel();
        Label done = code.newLabel();
        jumpIfFalse.accept(no);
        ifTrue.run();
        code.goto_(done).labelBinding(no);
        ifFalse.run();
        code.labelBinding(done);
    }

    /** Jumps if a BOOL is {@code wanted}. */
    void jumpIf(Value condition, boolean wanted, Label target) {
        Op op = condition.op();
        if (deferred.contains(condition) && op instanceof Op.Compare compare && !assumed.contains(condition)) {
            compare(compare, condition, wanted, target);
        } else if (deferred.contains(condition) && op == Op.Unary.NOT) {
            jumpIf(condition.operand(0), !wanted, target);
        } else if (deferred.contains(condition) && op == Op.Binary.AND && !wanted) {
            for (Value operand : condition.operands()) jumpIf(operand, false, target);
        } else {
            push(condition);
            if (wanted) code.ifne(target);
            else code.ifeq(target);
        }
    }

    private void compare(Op.Compare op, Value value, boolean wanted, Label target) {
        Type type = value.operand(0).type();
        for (Value operand : value.operands()) {
            push(operand);
            if (JvmArithmetic.isUnsigned(op)) arithmetic.flipSign(type);
        }
        arithmetic.jumpIf(op, type, wanted, target);
    }

    private void call(Plan callee, Value value) {
        if (plan.isKernel && value.effects().has(Effect.DIFFERS))
            code.aload(0).iload(locals.thread()).putfield(Locals.RUNNER, "caller", CD_int);
        if (callee.isRecursive) {
            reserve(callee, 1);
            locals.readStacks();
        }
        for (int i = 0; callee.isFramed() && i < value.operands().size(); i++) {
            Value argument = value.operand(i);
            locals.writeArgument(callee, callee.procedure.parameters().get(i), () -> push(argument));
        }
        code.aload(0);
        if (!callee.isFramed()) value.operands().forEach(this::push);
        code.invokevirtual(JvmEmitter.KERNEL, JvmEmitter.nameOf(layout, callee), JvmEmitter.signatureOf(callee));
        if (callee.isRecursive) reserve(callee, -1);
        if (value.effects().has(Effect.RECURSES)) locals.readStacks();
        if (callee.isFramed() && callee.procedure.results().size() == 1) locals.readResult(0, value.type());
    }

    private void reserve(Plan callee, int sign) {
        code.aload(0)
                .loadConstant(sign * callee.frameSize())
                .loadConstant(sign * layout.stackedBytesOf(callee))
                .invokevirtual(Locals.RUNNER, "reserve", MethodTypeDesc.of(CD_void, CD_int, CD_int));
    }
}
