package dev.merapi.internal.emit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.artifact.SourceCode;
import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.emit.TextKernel.Outcome;
import dev.merapi.internal.runtime.device.RuntimeDevice;
import dev.merapi.runtime.Device;
import dev.merapi.testing.OnEveryDevice;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Runs the kernels of {@code ir/programs}, which use what the IR has and no front end makes yet. */
class IrProgramsTest {
    private static final int THREADS = 64;
    private static final List<String> PROGRAMS = List.of("lanes", "widths", "memory", "faults", "walk", "recursion");

    private static String text(String program) throws IOException {
        try (InputStream in = IrProgramsTest.class.getResourceAsStream("/ir/programs/" + program + ".ir")) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    private static Outcome run(Device device, String program, int[] data) throws IOException {
        return TextKernel.run(device, text(program), THREADS, data);
    }

    private static int[] random(int count, int from, int to) {
        return new SplittableRandom(1).ints(count, from, to).toArray();
    }

    private static void assertGives(Outcome outcome, IntStream expected) {
        assertThat(outcome.fault()).isNull();
        assertThat(outcome.data()).isEqualTo(expected.boxed().toList());
    }

    private static Stream<Integer> lines(Throwable fault) {
        return Arrays.stream(fault.getStackTrace()).map(StackTraceElement::getLineNumber);
    }

    private static void assumeRecursion(Device device) {
        assumeTrue(
                ((RuntimeDevice) device).info().target().has(Target.Feature.RECURSION), device + " has no recursion");
    }

    @OnEveryDevice
    void vectorsGoThroughArithmeticLoopsAndCalls(Device device) throws IOException {
        int[] data = random(4 * THREADS, -6, 7);
        int[] kept = new int[data.length];
        for (int i = 0; i < data.length; i++) {
            float power = data[i];
            for (int trip = 0; trip < (i / 4 & 3); trip++) power = Math.fma(power, data[i], data[i]);
            kept[i] = power < 100 ? (int) power : data[i];
        }
        int[] distances = {1, 2, 3, 36};
        assertGives(run(device, "lanes", data), IntStream.range(0, data.length).map(i -> {
            int turned = kept[i % 4 == 0 || i % 4 == 3 ? i ^ 3 : i];
            return turned < kept[i] ? turned << distances[i % 4] : turned;
        }));
    }

    @OnEveryDevice
    void wideAccessesOfEveryWidthReachEverySpace(Device device) throws IOException {
        int[] data = random(16 * THREADS, Integer.MIN_VALUE, Integer.MAX_VALUE);
        ByteBuffer before = ByteBuffer.allocate(64 * THREADS).order(ByteOrder.LITTLE_ENDIAN);
        before.asIntBuffer().put(data);
        ByteBuffer after = ByteBuffer.wrap(before.array().clone()).order(ByteOrder.LITTLE_ENDIAN);
        int[] swapped = {6, 7, 2, 3, 4, 5, 0, 1};
        for (int t = 0; t < THREADS; t++) {
            for (int i = 0; i < 16; i++) after.put(64 * t + i, (byte) -before.get(64 * t + i));
            for (int i = 0; i < 8; i++) after.putInt(64 * t + 32 + 4 * i, (char) before.get(64 * (t ^ 1) + swapped[i]));
        }
        assertGives(run(device, "widths", data), IntStream.range(0, data.length).map(i -> after.getInt(4 * i)));
    }

    @OnEveryDevice
    void functionsReachMemoryAndTheirThreadAndGiveSeveralResults(Device device) throws IOException {
        int[] data = random(THREADS, -1000, 1000);
        assertGives(
                run(device, "memory", data),
                IntStream.range(0, THREADS).map(t -> data[t ^ 63]).map(x -> (x < 0 ? x / 10 : x) + x % 10 * THREADS));
    }

    @OnEveryDevice
    void aFunctionThatMayFaultGivesItsResultAndPrints(Device device) throws IOException {
        Outcome outcome = run(device, "faults", IntStream.range(0, THREADS).toArray());
        assertGives(outcome, IntStream.range(0, THREADS).map(x -> 101 + 201 + 101 + x + 1));
        assertThat(outcome.printed()).containsExactly("7");
    }

    @OnEveryDevice
    void aFaultInAFunctionHasItsValuesAndItsCallsAndHoldsUpNoBarrier(Device device) throws IOException {
        int[] data = new int[THREADS];
        data[37] = -5;
        Throwable fault = run(device, "faults", data).fault();
        assertThat(fault).hasMessage("-5 42");
        assertThat(lines(fault)).containsExactly(1, 3, 5);
    }

    @OnEveryDevice
    void anotherThreadsFaultEndsAnEndlessWalkInAFunction(Device device) throws IOException {
        Throwable fault = run(device, "walk", random(THREADS, 1, THREADS)).fault();
        assertThat(fault).hasMessage("5");
        assertThat(lines(fault)).containsExactly(2);
    }

    private record Tree(int sum, int depth) {
        static Tree of(int n) {
            if (n < 2) return new Tree(n, 1);
            Tree rest = of(n - 2);
            return new Tree(of(n - 1).product() + rest.sum, rest.depth + 1);
        }

        int product() {
            return sum * depth;
        }
    }

    @OnEveryDevice
    void eachCallOfARecursiveFunctionHasItsOwnArray(Device device) throws IOException {
        assumeRecursion(device);
        int[] data = random(THREADS, 0, 7);
        assertGives(
                run(device, "recursion", data),
                Arrays.stream(data).map(n -> Tree.of(n).product()));
    }

    @OnEveryDevice
    void aFaultComesBackThroughRecursion(Device device) throws IOException {
        assumeRecursion(device);
        int[] data = new int[THREADS];
        data[9] = -3;
        Throwable fault = run(device, "recursion", data).fault();
        assertThat(fault).hasMessage("-3");
        assertThat(lines(fault)).containsExactly(4, 6);
    }

    @Test
    void aRecursiveFunctionThatFillsSeveralJvmMethodsKeepsItsValues() throws IOException {
        StringBuilder rounds = new StringBuilder("%h0: i32 = add %kept, 0\n");
        for (int i = 0; i < 1000; i++)
            rounds.append("%h" + (i + 1) + ": i32 = xor %h" + i + ", %b\n%x" + i
                    + ": i32 = load.private.int %cell\nstore.private.int %cell, %x" + i + "\n");
        String text = text("recursion").replace("%sum: i32 = add %kept, %b", rounds + "%sum: i32 = add %h1000, %b");
        int[] data = random(THREADS, 0, 12);
        assertGives(
                TextKernel.run(Device.named("cpu"), text, THREADS, data),
                Arrays.stream(data).map(n -> Tree.of(n).product()));
    }

    private static void assertRefused(String text, String target, String message) {
        assertThatExceptionOfType(ComputeException.class)
                .isThrownBy(() -> TextKernel.compile(text, Targets.named(target)))
                .withMessageContaining(message)
                .matches(e -> e.code() == ErrorCode.UNSUPPORTED_FEATURE);
    }

    @Test
    void openClRefusesRecursion() throws IOException {
        assertRefused(text("recursion"), "opencl", "calls itself, and OpenCL C has no recursion");
    }

    @Test
    void hipRefusesToLendTheArrayOfARecursiveFunction() throws IOException {
        String text = "function @set\nentry(%a: i32, %x: i32):\nstore.private.int %a, %x\nreturn\n"
                + text("recursion").replace("store.private.int", "call.@set");
        assertRefused(text, "gfx1100", "no local array may be passed to a function");
    }

    private static List<SourceCode> sources(String target) throws IOException {
        List<SourceCode> sources = new ArrayList<>();
        for (String program : PROGRAMS)
            sources.add((SourceCode)
                    TextKernel.compile(text(program), Targets.named(target)).code());
        return sources;
    }

    @Test
    void ptxasAssemblesThePrograms() throws IOException {
        Batches.assemble(sources("sm_75"), "sm_75");
    }

    @Test
    void hiprtcCompilesThePrograms() throws IOException {
        Batches.compileHip(Map.of("gfx1100", sources("gfx1100")), true);
    }
}
