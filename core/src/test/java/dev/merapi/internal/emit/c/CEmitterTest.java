package dev.merapi.internal.emit.c;

import static dev.merapi.internal.emit.Compiled.lowered;
import static dev.merapi.internal.emit.Compiled.pointer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.artifact.SourceCode;
import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.artifact.Target.Feature;
import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.emit.Compiled;
import dev.merapi.internal.emit.ptx.PtxEmitter;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.report.Location;
import dev.merapi.kernel.Atomics;
import dev.merapi.kernel.KernelBody;
import dev.merapi.runtime.Context;
import dev.merapi.testing.PaperCard;
import dev.merapi.testing.TiledCalls;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CEmitterTest {
    private static final String ROUNDS = "goto meet;";

    private static Dialect without(Feature... missing) {
        return new Dialect(Targets.openCl("opencl").without(missing));
    }

    private static String code(KernelCode code, Dialect dialect) {
        String text = CEmitter.emit(Compiled.on(dialect.target(), code)).text();
        return text.substring(
                text.indexOf(dialect.prelude()) + dialect.prelude().length());
    }

    private static void assertNeeds(String name, KernelBody body, Feature... missing) {
        KernelCode code = lowered(body);
        ComputeException refusal = assertThrows(ComputeException.class, () -> code(code, without(missing)));
        assertEquals(ErrorCode.UNSUPPORTED_FEATURE, refusal.code());
        assertTrue(
                refusal.getMessage().contains(name) && refusal.getMessage().contains("CEmitterTest.java:"),
                refusal::getMessage);
    }

    @Test
    void aMissingFeatureIsRefusedByNameAndLine() {
        Pointer<Long> longs = pointer(long.class);
        Pointer<Float> floats = pointer(float.class);
        assertNeeds("cl_khr_fp64", _ -> longs.set(0, (long) (longs.get(1) * 0.1)), Feature.DOUBLES);
        assertNeeds("cl_khr_int64_base_atomics", _ -> Atomics.add(longs, 0, 1L), Feature.LONG_ATOMICS);
        assertNeeds("subgroups", t -> longs.set(0, t.ballot(true)), Feature.WARPS);
        assertNeeds("CL_FP_DENORM", _ -> floats.set(0, floats.get(1) + 1), Feature.SUBNORMAL_FLOATS);
        assertNeeds("rounded", _ -> floats.set(0, floats.get(1) / 3), Feature.ROUNDED_DIVIDE_SQRT, Feature.DOUBLES);
    }

    @Test
    void faultsAndCopiesNeedNoFeature() {
        Pointer<Float> floats = pointer(float.class);
        assertTrue(code(lowered(t -> floats.set(t.globalIndex(), floats.get(0))), without(Feature.values()))
                .contains("any_float"));
    }

    @Test
    void anInexactFloatDivisionGoesThroughDouble() {
        Pointer<Float> floats = pointer(float.class);
        KernelCode code = lowered(_ -> floats.set(0, floats.get(1) / 3));
        assertTrue(code(code, without(Feature.ROUNDED_DIVIDE_SQRT)).contains("(double)"));
        assertFalse(code(code, without()).contains("(double)"));
    }

    @Test
    void barriersStayInPlaceWhereOnlyAFaultCanKeepAThreadFromOne() {
        Pointer<Integer> data = pointer(int.class);
        int trips = Integer.parseInt("5");
        BlockShape shape = new BlockShape(64, 0);
        KernelCode converged = lowered(shape, t -> {
            for (int i = 0; i < trips; i++) {
                if (t.threadIndex() < i) data.setUnchecked(t.threadIndex(), i);
                t.barrier();
            }
            if (t.threadIndex() > 0) data.setUnchecked(t.globalIndex(), 1);
        });
        KernelCode faulting = lowered(shape, t -> {
            data.set(t.globalIndex(), 1);
            t.barrier();
        });
        KernelCode uneven = lowered(shape, t -> {
            int count = 0;
            while (count * count < t.threadIndex()) count++;
            if (count > 3) t.barrier();
        });
        assertThat(code(converged, without())).doesNotContain("goto meet");
        assertThat(code(faulting, without())).contains("goto meeting0;").doesNotContain(ROUNDS);
        assertThat(code(uneven, without())).contains(ROUNDS);
        assertThat(code(faulting, new Dialect(Targets.amd("gfx1100")))).doesNotContain("goto meet");
    }

    /** In rounds they would be right, and several times slower. The devices have subgroups or none, and the least shared memory or more. */
    @ParameterizedTest
    @CsvSource({"true, 32", "false, 32", "false, 48"})
    void theLibrarysTilesNeedNoRoundsAndFitTheSharedMemory(boolean subgroups, int kibibytes) {
        Target all = Targets.openCl("opencl");
        Target target = (subgroups ? all : all.without(Feature.WARPS)).withLimits(32, 1024, (kibibytes << 10) - 64);
        List<SourceCode> kernels = new CopyOnWriteArrayList<>();
        try (Context card = PaperCard.open(target, made -> kernels.add((SourceCode) made.code()))) {
            TiledCalls.ofFaultingInts(card);
            if (kibibytes == 32) TiledCalls.ofRecords(card);
            if (!subgroups) TiledCalls.ofNumbers(card);
        }
        assertThat(kernels).hasSizeGreaterThan(20).allSatisfy(kernel -> {
            assertFalse(kernel.text().contains(ROUNDS), kernel.entry());
            Matcher exchange =
                    Pattern.compile("EXCHANGE_DECLARATION\\((\\d+), (\\d+)").matcher(kernel.text());
            int bytes =
                    exchange.find() ? 8 * Integer.parseInt(exchange.group(1)) * Integer.parseInt(exchange.group(2)) : 0;
            assertThat(bytes + kernel.reservedSharedBytes())
                    .as(kernel.entry())
                    .isLessThanOrEqualTo(target.sharedBytes());
        });
    }

    @Test
    void usersAtomicsAllowForTheHostsMemory() {
        Pointer<Integer> data = pointer(int.class);
        KernelCode code = lowered(t -> {
            Atomics.add(data, 0, 1);
            Atomics.max(data, 1, t.threadIndex());
        });
        Target amd = Targets.amd("gfx90a");
        assertThat(code(code, without()))
                .contains("ATOMIC_ADD_32(", "ATOMIC_MAX_32(")
                .doesNotContain("SYSTEM_");
        assertThat(code(code, new Dialect(amd)))
                .contains("ATOMIC_ADD_32(", "COMPARE_AND_EXCHANGE_32(")
                .doesNotContain("ATOMIC_MAX");
        assertThat(code(code, new Dialect(amd.with(Feature.HOST_ATOMICS))))
                .contains("SYSTEM_ATOMIC_32(ADD", "SYSTEM_COMPARE_AND_EXCHANGE_32(");
        assertThat(PtxEmitter.emit(Compiled.on(Targets.nvidia(90).with(Feature.HOST_ATOMICS), code))
                        .text())
                .contains("relaxed.sys.global.add", "relaxed.sys.global.max")
                .doesNotContain("relaxed.gpu");
    }

    @Test
    void aSpaceThatIsReadIsDeclaredEvenWithoutVariables() {
        Builder out = new Builder(new Block());
        Value target = out.block().addParameter(Type.I64);
        Value table = out.load(Space.CONSTANT, Scalar.INT, out.load(Space.PRIVATE, Scalar.INT, out.i32(0)));
        out.store(Space.GLOBAL, Scalar.INT, target, table);
        out.returns();
        String text =
                code(new KernelCode(Procedure.kernel("read", out.block()), BlockShape.ANY, Targets.cpu()), without());
        assertTrue(text.contains("u64 locals[") && text.contains("u64 tables["), text);
    }

    @Test
    void namesStayTextAndConstantsAreExact() {
        String text = code(
                Compiled.storing(0.1, "kernel */ ядро\"", new Location("global", "half", "*/\n#error", 1, null)),
                without());
        assertTrue(text.contains("merapi_kernel_________(") && text.contains("0x3fb999999999999a"), text);
        assertFalse(text.contains("#error"));
    }

    @Test
    void theTextIsTheSameInEveryLocale() {
        Pointer<Double> data = pointer(double.class);
        KernelCode code = lowered(t -> {
            data.set(t.globalIndex() / t.blockCount(), Math.min(Math.log(data.get(1234)), 0.1));
            t.barrier();
        });
        String usual = code(code, without());
        assertEquals(List.of(usual, usual), Compiled.inOddLocales(() -> code(code, without())));
    }
}
