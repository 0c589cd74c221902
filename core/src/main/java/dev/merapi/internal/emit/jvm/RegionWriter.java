package dev.merapi.internal.emit.jvm;

import static java.lang.constant.ConstantDescs.*;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes the method of one region. A kernel's is a loop over threads that leaves each one's next state in the runner. A
 * framed function's gives the next region, or -1 at the end; any other function's is simply the function.
 */
final class RegionWriter {
    /** The turns that a thread takes in a loop that may be a spin-wait, before it gives way. */
    private static final int PATIENCE = 32;

    private final CodeBuilder code;
    private final Plan plan;
    private final MethodRegion region;
    private final Locals locals;
    private final JvmExpressions expressions;
    private final Map<Block, Label> labels = new HashMap<>();
    private final Label nextThread;
    private final int patience;
    private final boolean unchecked;

    RegionWriter(
            CodeBuilder code, VariableLayout layout, Plan plan, MethodRegion region, int warpSize, Set<Value> assumed) {
        unchecked = !assumed.isEmpty();
        this.code = code;
        this.plan = plan;
        this.region = region;
        locals = new Locals(code, layout, plan, warpSize);
        expressions = new JvmExpressions(code, layout, plan, region, locals, assumed);
        nextThread = code.newLabel();
        patience = code.allocateLocal(TypeKind.INT);
    }

    void write() {
        locals.enterMethod(region);
        if (!plan.isKernel) blocks();
        else if (unchecked) wideThreadLoop();
        else threadLoop();
    }

    /** HotSpot unrolls accesses to native memory far better when the counter is as wide as an address. */
    private void wideThreadLoop() {
        Label done = code.newLabel();
        int counter = locals.wideThread();
        code.iload(code.parameterSlot(0)).i2l().lstore(counter);
        Label loop = code.newBoundLabel();
        code.lload(counter).iload(code.parameterSlot(1)).i2l().lcmp().ifge(done);
        code.lload(counter).l2i().istore(locals.thread());
        blocks();
        code.labelBinding(nextThread)
                .lload(counter)
                .lconst_1()
                .ladd()
                .lstore(counter)
                .goto_(loop);
        code.labelBinding(done).return_();
    }

    private void threadLoop() {
        Label done = code.newLabel();
        code.iload(code.parameterSlot(0)).istore(locals.thread());
        Label loop = code.newBoundLabel();
        code.iload(locals.thread()).iload(code.parameterSlot(1)).if_icmpge(done);
        if (plan.isFramed())
            locals.perThread("states", CD_int)
                    .iaload()
                    .loadConstant(region.index * BlockRunner.STEP)
                    .if_icmpne(nextThread);
        blocks();
        code.labelBinding(nextThread).iinc(locals.thread(), 1).goto_(loop);
        code.labelBinding(done).return_();
    }

    private void blocks() {
        locals.enterRegion(region);
        if (plan.flow.spinLoops.contains(region.entry()))
            code.loadConstant(PATIENCE).istore(patience);
        Value collective = plan.flow.resumptions.get(region.entry());
        if (collective != null && collective.type() != Type.VOID) {
            locals.perThread("received", CD_long).laload();
            new JvmArithmetic(code).fromWord(collective.type());
            locals.store(collective);
            locals.export(collective);
        }
        for (int i = 0; i < region.blocks.size(); i++) {
            Block block = region.blocks.get(i);
            code.labelBinding(labelOf(block));
            block.parameters().forEach(locals::export);
            expressions.body(block);
            terminator(block, i + 1 < region.blocks.size() ? region.blocks.get(i + 1) : null);
        }
    }

    private Label labelOf(Block block) {
        return labels.computeIfAbsent(block, _ -> code.newLabel());
    }

    /** A young method counts every jump in memory that all cores share, so it falls into the next block where it can. */
    private void terminator(Block block, @Nullable Block following) {
        switch (block.terminator()) {
            case Terminator.Jump(Edge edge) -> follow(block, edge, following);
            case Terminator.Branch(Value condition, Edge ifTrue, Edge ifFalse)
            when isBare(block, ifFalse) -> {
                expressions.jumpIf(condition, false, labelOf(ifFalse.target()));
                follow(block, ifTrue, following);
            }
            case Terminator.Branch(Value condition, Edge ifTrue, Edge ifFalse) -> {
                Label otherwise = code.newLabel();
                expressions.jumpIf(condition, false, otherwise);
                follow(block, ifTrue, null);
                code.labelBinding(otherwise);
                follow(block, ifFalse, following);
            }
            case Terminator.Return(List<Value> results) -> end(results);
            case Terminator.Abort _ ->
                code.aload(0).invokevirtual(Locals.RUNNER, "abort", MTD_void).return_();
            case Terminator.Fault _ -> throw new IllegalArgumentException("a fault has not been lowered");
        }
    }

    private void end(List<Value> results) {
        if (plan.isKernel) {
            if (plan.isFramed()) leave(BlockRunner.ENDED);
            else code.goto_(nextThread);
        } else if (plan.returnsDirectly()) {
            expressions.push(results.getFirst());
            code.return_(JvmArithmetic.kindOf(results.getFirst().type()));
        } else {
            for (int i = 0; i < results.size(); i++) {
                Value result = results.get(i);
                locals.writeResult(i, result.type(), () -> expressions.push(result));
            }
            if (plan.isFramed()) code.iconst_m1().ireturn();
            else code.return_();
        }
    }

    /** Whether a jump is all that an edge takes. */
    private boolean isBare(Block from, Edge edge) {
        return edge.arguments().isEmpty()
                && plan.regionOf(edge.target()).equals(region)
                && !plan.flow.isBackward(from, edge.target());
    }

    private void follow(Block from, Edge edge, @Nullable Block following) {
        Block target = edge.target();
        MethodRegion next = plan.regionOf(target);
        List<Value> parameters = target.parameters();
        boolean spins = plan.flow.spinLoops.contains(target) && plan.flow.isBackward(from, target);
        if (next.equals(region)) {
            // All arguments are on the stack before any parameter changes.
            edge.arguments().forEach(expressions::push);
            parameters.reversed().forEach(locals::store);
            if (!spins) {
                if (!target.equals(following)) code.goto_(labelOf(target));
                return;
            }
            code.iinc(patience, -1).iload(patience).ifgt(labelOf(target));
            parameters.forEach(locals::export);
        } else {
            for (int i = 0; i < parameters.size(); i++) {
                Value argument = edge.arguments().get(i);
                locals.writeSlot(plan.slotOf(parameters.get(i)), argument.type(), () -> expressions.push(argument));
            }
        }
        Value collective = plan.flow.resumptions.get(target);
        if (!plan.isKernel) code.loadConstant(next.index).ireturn();
        else
            leave(next.index * BlockRunner.STEP
                    + (collective != null ? arrive(collective) : spins ? BlockRunner.SPINNING : 0));
    }

    /** Hands a collective operation's operands to the runner, and gives what the thread then waits for. */
    private int arrive(Value collective) {
        for (int i = 0; i < collective.operands().size(); i++) {
            locals.perThread(i == 0 ? "offers" : "sources", CD_int);
            expressions.push(collective.operand(i));
            code.iastore();
        }
        return switch (collective.op()) {
            case Op.Barrier _ -> BlockRunner.AT_BARRIER;
            case Op.WarpBarrier _ -> BlockRunner.AT_WARP_BARRIER;
            case Op.Shuffle _ -> BlockRunner.AT_SHUFFLE;
            case Op.Ballot _ -> BlockRunner.AT_BALLOT;
            default -> throw new IllegalArgumentException("the emitter cannot write " + collective.op());
        };
    }

    private void leave(int state) {
        locals.perThread("states", CD_int).loadConstant(state).iastore().goto_(nextThread);
    }
}
