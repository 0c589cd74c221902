package dev.merapi.internal.emit.ptx;

import static dev.merapi.internal.emit.Compiled.lowered;
import static dev.merapi.internal.emit.Compiled.pointer;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.artifact.SourceCode;
import dev.merapi.internal.emit.Compiled;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.report.Location;
import dev.merapi.kernel.Atomics;
import dev.merapi.kernel.KernelBody;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class PtxEmitterTest {
    record Mixed(double weight, int count, short code, byte flag, boolean valid) {}

    private static String ptx(KernelBody body) {
        return Compiled.ptx(lowered(new BlockShape(128, 0), body), 90).text();
    }

    private static List<String> find(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .toList();
    }

    private static List<String> accesses(KernelBody body) {
        return find("(ld|st)\\.(global|shared)\\S*", ptx(body));
    }

    @Test
    void neighboursMergeUpToTheProvedAlignment() {
        Pointer<Float> data = pointer(float.class);
        for (int alignment : new int[] {4, 8, 16}) {
            List<String> found = accesses(
                    switch (alignment) {
                        case 4 -> t -> addFour(data, t.globalIndex());
                        case 8 -> t -> addFour(data.assumeAligned(8), t.globalIndex());
                        default -> t -> addFour(data.assumeAligned(16), t.globalIndex());
                    });
            String load = alignment == 4 ? "ld.global.f32" : "ld.global.v" + alignment / 4 + ".b32";
            assertEquals(Collections.nCopies(16 / alignment, load), found.subList(0, found.size() - 1));
        }
    }

    private static void addFour(Pointer<Float> data, long thread) {
        float sum = 0;
        for (int i = 0; i < 4; i++) sum += data.getUnchecked(4 * thread + i);
        data.setUnchecked(thread, sum);
    }

    @Test
    void fieldsOfEveryWidthMoveAsOneVector() {
        Pointer<Mixed> data = pointer(Mixed.class);
        List<String> found = accesses(t -> {
            Pointer<Mixed> tile = Pointer.of(t.shared(Mixed.class, 128));
            tile.set(t.threadIndex(), data.assumeAligned(16).getUnchecked(t.globalIndex()));
            t.barrier();
            data.assumeAligned(16).setUnchecked(t.globalIndex(), tile.get(127 - t.threadIndex()));
        });
        assertEquals(List.of("ld.global.v4.b32", "st.shared.v4.b32", "ld.shared.v4.b32", "st.global.v4.b32"), found);
    }

    @Test
    void anIndexThatMayWrapIsNotTakenForANeighbour() {
        Pointer<Float> data = pointer(float.class);
        int start = Integer.parseInt("7");
        String text = ptx(t -> data.setUnchecked(0, data.getUnchecked(start) + data.getUnchecked(start + 1)));
        assertEquals(List.of(), find("\\[%d\\d+\\+4]", text));
    }

    @Test
    void everyFloatOperationNamesItsRoundingAndKeepsSubnormals() {
        Pointer<Float> data = pointer(float.class);
        String text = ptx(t -> data.set(0, data.get(1) * data.get(2) + data.get(3) / data.get(4) - 1));
        assertEquals(
                List.of("mul.rn.f32", "div.rn.f32", "add.rn.f32", "sub.rn.f32"),
                find("(add|sub|mul|div|fma)\\S*f32", text));
    }

    @Test
    void anAtomicWhoseResultIsUnusedIsAReduction() {
        Pointer<Integer> data = pointer(int.class);
        String text = ptx(t -> Atomics.add(data, 0, Atomics.max(data, 1, 5)));
        assertTrue(
                text.contains("atom.relaxed.gpu.global.max.s32") && text.contains("red.relaxed.gpu.global.add.u32"),
                text);
    }

    @Test
    void faultsComeAfterAllThatReturns() {
        Pointer<Integer> data = pointer(int.class);
        String text = ptx(t -> data.set(data.get(0), 100 / data.get(1)));
        assertTrue(text.lastIndexOf("ret;") < text.indexOf("atom."), text);
        assertFalse(text.contains("trap"));
    }

    @Test
    void largeStaticSharedMemoryGoesToTheDynamicPart() {
        assertEquals(
                0,
                Compiled.ptx(lowered(t -> t.shared(int.class, 12_288).set(0, 1)), 90)
                        .reservedSharedBytes());
        assertEquals(
                49_168,
                Compiled.ptx(lowered(t -> t.shared(int.class, 12_289).set(0, 1)), 90)
                        .reservedSharedBytes());
    }

    @Test
    void theBlockShapeBoundsTheRegisters() {
        String text = Compiled.ptx(lowered(new BlockShape(384, 2), _ -> {}), 90).text();
        assertTrue(text.contains(".maxntid 384, 1, 1\n.minnctapersm 2"), text);
    }

    @Test
    void aCardGetsTheNewestKnownTargetThatItRuns() {
        KernelCode code = lowered(_ -> {});
        Map.of(70, 70, 72, 70, 75, 75, 89, 80, 90, 90, 120, 90)
                .forEach((card, target) ->
                        assertTrue(Compiled.ptx(code, card).text().contains(".target sm_" + target)));
        assertEquals(
                ErrorCode.UNSUPPORTED_FEATURE,
                assertThrows(ComputeException.class, () -> Compiled.ptx(code, 61))
                        .code());
    }

    @Test
    void anAccessCarriesTheLineOfTheUsersCode() {
        Pointer<Integer> data = pointer(int.class);
        int line = new Throwable().getStackTrace()[0].getLineNumber() + 1;
        String text = ptx(_ -> data.setUnchecked(0, 1));
        assertEquals(List.of(".file 1 \"dev/merapi/internal/emit/ptx/PtxEmitterTest.java\""), find("\\.file.*", text));
        assertEquals(List.of(".loc 1 " + line + " 0"), find("\\.loc .*", text));
    }

    @Test
    void namesStayText() {
        SourceCode source =
                Compiled.ptx(Compiled.storing(1, "ядро(); }", new Location("a.B", "c", "é\"\\\n%.java", 3, null)), 90);
        assertEquals("merapi__________", source.entry());
        assertEquals(List.of(".file 1 \"a/%C3%A9%22%5C%0A%25.java\""), find("\\.file.*", source.text()));
    }

    @Test
    void theTextIsTheSameInEveryLocale() {
        Pointer<Double> data = pointer(double.class);
        KernelCode code = lowered(t -> data.set(t.globalIndex(), Math.min(Math.log(data.get(1234)), 0.1)));
        String usual = Compiled.ptx(code, 90).text();
        assertEquals(
                List.of(usual, usual),
                Compiled.inOddLocales(() -> Compiled.ptx(code, 90).text()));
    }
}
