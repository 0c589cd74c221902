package dev.merapi.internal.emit.jvm;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Coordinate;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The comparisons of a small kernel that hold for a whole row of threads if they hold at both its ends, as the bounds
 * check of {@code x.get(t.globalIndex())} does. HotSpot does not move a check of longs out of a loop, so the kernel gets
 * a second loop without them.
 */
final class RowChecks {
    /** Beside more work than this, the checks cost little. */
    private static final int MAX_INSTRUCTIONS = 250;

    /** With this many, the test still fits a method that HotSpot compiles. */
    private static final int MAX_CHECKS = 24;

    /** Each comparison, with the operand that grows by one from thread to thread. */
    private final Map<Value, Value> checks = new LinkedHashMap<>();

    private final List<Value> instructions = new ArrayList<>();
    private final Set<Value> fixed = new HashSet<>();
    private final Set<Value> rising = new HashSet<>();
    private final Plan plan;

    RowChecks(Plan plan) {
        this.plan = plan;
        if (plan.isFramed() || plan.flow.hasLoops()) return;
        for (Block block : plan.flow.blocks) instructions.addAll(block.body());
        if (instructions.size() > MAX_INSTRUCTIONS) return;
        for (Value value : instructions) classify(value);
    }

    static boolean isThreadX(Value value) {
        return value.op() instanceof Op.Position(Coordinate coordinate, int axis)
                && coordinate == Coordinate.THREAD_INDEX
                && axis == 0;
    }

    private void classify(Value value) {
        Op op = value.op();
        if (!value.effects().mayMove()) return;
        Value varying = null;
        for (Value operand : value.operands()) {
            if (isFixed(operand)) continue;
            if (varying != null || !(rising.contains(operand) || isThreadX(operand))) return;
            varying = operand;
        }
        if (varying == null) {
            fixed.add(value);
        } else if (op == Op.Binary.ADD
                || (op == Op.Binary.SUBTRACT && varying.equals(value.operand(0)))
                || (op == Op.Convert.CAST && !value.type().isFloat())) {
            rising.add(value);
        } else if (op instanceof Op.Compare
                && op != Op.Compare.EQUAL
                && op != Op.Compare.NOT_EQUAL
                && checks.size() < MAX_CHECKS) {
            checks.put(value, varying);
        }
    }

    private boolean isFixed(Value value) {
        return plan.isAmbient(value)
                ? !isThreadX(value) && !(value.op() instanceof Op.LaneIndex)
                : fixed.contains(value);
    }

    Set<Value> comparisons() {
        return checks.keySet();
    }

    /** Writes a method that tells whether all comparisons hold from its first thread to its second, inclusive. */
    void writeTest(CodeBuilder code, VariableLayout layout, int warpSize) {
        MethodRegion region = plan.regions.getFirst();
        Locals locals = new Locals(code, layout, plan, warpSize);
        JvmExpressions expressions = new JvmExpressions(code, layout, plan, region, locals, Set.of());
        JvmArithmetic arithmetic = new JvmArithmetic(code);
        Label no = code.newLabel();
        Map<Value, Integer> firsts = new HashMap<>();
        locals.enterMethod(region);
        for (int end = 0; end < 2; end++) {
            code.iload(code.parameterSlot(end)).istore(locals.thread());
            locals.enterRegion(region);
            for (Value value : needed()) {
                if (end == 0 || !fixed.contains(value)) expressions.define(value);
            }
            for (Map.Entry<Value, Value> check : checks.entrySet()) {
                expressions.jumpIf(check.getKey(), false, no);
                Value operand = check.getValue();
                Type type = operand.type();
                TypeKind kind = JvmArithmetic.kindOf(type);
                int first = firsts.computeIfAbsent(check.getKey(), _ -> code.allocateLocal(kind));
                locals.push(operand);
                if (end == 0) {
                    code.storeLocal(kind, first);
                    continue;
                }
                // Nothing has wrapped in between if the operand has grown by just the row's length, and is the larger.
                code.loadLocal(kind, first);
                arithmetic.binary(Op.Binary.SUBTRACT, type, false);
                code.iload(code.parameterSlot(1)).iload(code.parameterSlot(0)).isub();
                if (type.isWide()) code.i2l();
                arithmetic.jumpIf(Op.Compare.EQUAL, type, false, no);
                boolean unsigned =
                        JvmArithmetic.isUnsigned((Op.Compare) check.getKey().op());
                code.loadLocal(kind, first);
                if (unsigned) arithmetic.flipSign(type);
                locals.push(operand);
                if (unsigned) arithmetic.flipSign(type);
                arithmetic.jumpIf(Op.Compare.LESS_OR_EQUAL, type, false, no);
            }
        }
        code.iconst_1().ireturn().labelBinding(no).iconst_0().ireturn();
    }

    /** The comparisons and all that they depend on, in order. No pure operation traps, so they may run at any time. */
    private List<Value> needed() {
        Set<Value> needed = new HashSet<>(checks.keySet());
        for (Value value : instructions.reversed()) {
            if (needed.contains(value)) needed.addAll(value.operands());
        }
        return instructions.stream().filter(needed::contains).toList();
    }
}
