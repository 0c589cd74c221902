package dev.merapi.internal.emit.ptx;

import dev.merapi.internal.artifact.TensorMap;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.matrix.Factor;
import dev.merapi.internal.kernel.matrix.Panels;
import dev.merapi.internal.kernel.matrix.WarpGroups;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Prints the intrinsics of {@link WarpGroups}, and notes what they need of the module and of each launch. */
final class PtxGroups {
    /** The kernel's second parameter. */
    static final String MAPS = "maps";

    /** One instruction sums over so many bytes of a line. */
    private static final int STEP_BYTES = 32;

    /** A descriptor counts in units of 16 bytes. */
    private static final int UNIT_SHIFT = 4;

    /** The high half of a descriptor: the distance between groups of 8 lines, and the swizzle of 128 bytes. */
    private static final int LAYOUT = (8 * Panels.LINE_BYTES) >> UNIT_SHIFT | 1 << 30;

    private final List<TensorMap> maps = new ArrayList<>();
    private boolean used;

    List<TensorMap> maps() {
        return List.copyOf(maps);
    }

    /** Whether the module needs the target that only sm_90 itself runs. */
    boolean isUsed() {
        return used;
    }

    /**
     * Keeps each sum of a loop's product in one register. While a product is under way, ptxas takes even a move of its sums
     * for a use, and then makes every product wait for the one before.
     */
    static void holdSums(Assembler out, Procedure procedure) {
        for (Block block : procedure.blocks()) {
            for (Value result : block.body()) {
                if (!(result.op() instanceof Op.Result(int index)
                        && result.operand(0).op() instanceof Op.GroupProduct)) continue;
                Value product = result.operand(0);
                Value sum = product.operand(2 + index);
                // As WarpGroups asks, nothing but the product takes the sums while they are under way.
                if (!block.parameters().contains(sum)) continue;
                out.share(product, index, sum);
                out.share(result, sum);
            }
        }
    }

    void multiply(Assembler out, WarpGroups.Step step, Value value) {
        used = true;
        Factor factor = step.factor();
        Type type = Type.of(factor.sum());
        List<Integer> indices = IntStream.range(0, step.columns() / 2).boxed().toList();
        for (int i : indices) out.op("mov.b32", out.part(value, i, type), out.register(value.operand(2 + i)));
        String opcode = "wgmma.mma_async.sync.aligned.m" + WarpGroups.ROWS + "n" + step.columns() + "k"
                + STEP_BYTES / factor.bytes() + PtxTiles.types(factor);
        // The old sums count; and neither factor is negated.
        String options = factor == Factor.BYTE
                ? "1"
                : "1, 1, 1, " + (step.leftAcross() ? 1 : 0) + ", " + (step.rightAcross() ? 1 : 0);
        String sums = PtxTiles.list(indices, i -> out.part(value, i, type));
        out.op("wgmma.fence.sync.aligned");
        for (int part = 0; part < Panels.LINE_BYTES / STEP_BYTES; part++) {
            String left = descriptor(out, value.operand(0), step.leftAcross(), part);
            out.op(opcode, sums, left, descriptor(out, value.operand(1), step.rightAcross(), part), options);
        }
        out.op("wgmma.commit_group.sync.aligned");
    }

    /** The low half has the address and, for a factor that lies across, the distance between panels. */
    private static String descriptor(Assembler out, Value address, boolean across, int part) {
        int offset = part * (across ? STEP_BYTES / Short.BYTES * Panels.LINE_BYTES : STEP_BYTES);
        String start = out.compute(Type.I32, "bfe.u32", out.register(address), Integer.toString(UNIT_SHIFT), "14");
        int rest = (offset >> UNIT_SHIFT) + ((Panels.BYTES >> UNIT_SHIFT) << 16);
        String low = out.compute(Type.I32, "add.s32", start, Integer.toString(rest));
        return out.compute(
                Type.I64,
                "mov.b64",
                "{" + low + ", " + out.compute(Type.I32, "mov.b32", Integer.toString(LAYOUT)) + "}");
    }

    void copy(Assembler out, Procedure kernel, WarpGroups.Box box, Value value) {
        List<Integer> words = value.operands().subList(0, TensorMap.WORDS).stream()
                .map(kernel.parameters()::indexOf)
                .toList();
        if (words.contains(-1)) throw new IllegalArgumentException("a tensor map is not made of arguments");
        TensorMap map = new TensorMap(box, words);
        if (!maps.contains(map)) maps.add(map);
        String all = out.compute(Type.I64, "cvta.param.u64", out.compute(Type.I64, "mov.u64", MAPS));
        String own = out.compute(Type.I64, "add.s64", all, Integer.toString(maps.indexOf(map) * TensorMap.BYTES));
        IntFunction<String> operand = i -> out.register(value.operand(TensorMap.WORDS + i));
        out.op(
                "cp.async.bulk.tensor.3d.shared::cluster.global.tile.mbarrier::complete_tx::bytes",
                "[" + operand.apply(0) + "]",
                "[" + own + ", " + PtxTiles.list(List.of(2, 3, 4), operand) + "]",
                "[" + operand.apply(1) + "]");
    }

    void handshake(Assembler out, Op.Handshake op, Value value) {
        used = true;
        Supplier<String> signal = () -> "[" + out.register(value.operand(0)) + "]";
        Supplier<String> number = () -> out.operand(value.operands().getLast());
        switch (op) {
            case PREPARE -> out.op("mbarrier.init.shared::cta.b64", signal.get(), number.get());
            case ARRIVE -> out.op("mbarrier.arrive.shared::cta.b64", "_", signal.get());
            case EXPECT -> out.op("mbarrier.arrive.expect_tx.shared::cta.b64", "_", signal.get(), number.get());
            case AWAIT -> {
                String again = out.newLabel();
                out.label(again);
                String done =
                        out.compute(Type.BOOL, "mbarrier.try_wait.parity.shared::cta.b64", signal.get(), number.get());
                out.op("@!" + done + " bra", again);
            }
            case PUBLISH -> out.op("fence.proxy.async.shared::cta");
            case AWAIT_PRODUCTS -> out.op("wgmma.wait_group.sync.aligned", number.get());
        }
    }
}
