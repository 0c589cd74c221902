package dev.merapi.internal.ir.pass;

import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.bytecode.ShapeCache;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Footprint;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.ir.Loops;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.Variable;
import dev.merapi.internal.ir.Verifier;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Invocation;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Region;
import dev.merapi.internal.kernel.Space;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.kernel.KernelBody;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The shape of optimised code. What it computes is the business of the conformance suite and the fuzzer. */
class OptimizerTest {
    private static final DevicePtr<Integer> DATA = Pointer.global(ElementType.INT, Region.NONE, 4096, 64);

    private static Procedure optimized(KernelBody body) {
        KernelCode code = new ShapeCache<>(Targets.cpu(), true, (KernelCode made) -> made)
                .bind(new Invocation(body, new BlockShape(32, 0), 32, 1, 1, 0))
                .kernel();
        Optimizer.optimize(code);
        Verifier.verify(code.entry());
        return code.entry();
    }

    private static List<Loops.Loop> loopsOf(Procedure kernel) {
        return new Loops(new Dominators(kernel)).all();
    }

    private static List<Value> stored(Procedure kernel) {
        return kernel.instructions().stream()
                .filter(value -> value.op() instanceof Op.Store)
                .map(store -> store.operand(1))
                .toList();
    }

    @Test
    void aSmallArrayUnderConstantLoopsLivesInRegisters() {
        Procedure kernel = optimized(t -> {
            int[] sums = new int[8];
            for (int i = 1; i < 8; i++) {
                for (int j = 0; j < i; j++) sums[i] += j + sums[j];
            }
            DATA.set(0, sums[4]);
        });
        assertThat(loopsOf(kernel)).isEmpty();
        assertThat(kernel.variables()).isEmpty();
        assertThat(stored(kernel)).singleElement().extracting(Value::bits).isEqualTo(11L);
    }

    @Test
    void anArrayWithARunTimeIndexStaysInMemory() {
        Procedure kernel = optimized(t -> {
            int[] cells = new int[8];
            cells[t.threadIndex() & 7] = 1;
            DATA.set(0, cells[3]);
        });
        assertThat(kernel.variables()).extracting(Variable::space).containsExactly(Space.PRIVATE);
    }

    @Test
    void accessesOfMixedWidthsBecomeBitOperations() {
        Procedure kernel = optimized(t -> {
            Pointer<Long> word = Pointer.reserve(Space.PRIVATE, ElementType.LONG, 1);
            word.set(0, 0x1122_3344_5566_7788L);
            word.as(ElementType.BYTE).set(5, (byte) 0xFF);
            DATA.set(0, word.as(ElementType.INT).get(1));
        });
        assertThat(stored(kernel)).singleElement().extracting(Value::bits).isEqualTo(0x1122_FF44L);
    }

    @Test
    void aLongLoopIsNotUnrolledWhole() {
        Procedure kernel = optimized(t -> {
            int hash = t.threadIndex();
            for (int i = 0; i < 100_000; i++) hash = hash * 31 ^ i;
            DATA.set(0, hash);
        });
        assertThat(loopsOf(kernel)).isNotEmpty();
        assertThat(kernel.instructions()).hasSizeLessThan(200);
    }

    @Test
    void aThreeWayComparisonAgainstZeroIsOneComparison() {
        Procedure kernel = optimized(t -> {
            int a = Pointer.of(DATA).getUnchecked(0);
            int b = Pointer.of(DATA).getUnchecked(1);
            Pointer.of(DATA).setUnchecked(2, Integer.compare(a, b) <= 0 ? a : b);
        });
        assertThat(kernel.blocks()).hasSize(1);
        assertThat(kernel.instructions())
                .filteredOn(value -> value.op() instanceof Op.Compare)
                .hasSize(1);
    }

    @Test
    void onlyPointersThatAreStoredThroughCountAsWritten() {
        DevicePtr<Integer> in = Pointer.global(ElementType.INT, Region.NONE, 1 << 20, 64);
        var bound = new ShapeCache<>(Targets.cpu(), true, (KernelCode made) -> made)
                .bind(new Invocation(t -> DATA.set(in.get(0), in.get(1)), BlockShape.ANY, 1, 1, 1, 0));
        Optimizer.optimize(bound.kernel());
        Footprint effects = new Footprint(bound.kernel().entry());
        assertThat(bound.pointers()).hasSize(2);
        for (int i = 0; i < 2; i++) {
            assertThat(effects.mayWriteThrough(bound.pointerWords()[i])).isEqualTo(bound.pointers()[i].equals(DATA));
        }
    }
}
