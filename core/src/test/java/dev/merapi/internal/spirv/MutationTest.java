package dev.merapi.internal.spirv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import com.sun.management.ThreadMXBean;
import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.compile.KernelSource;
import dev.merapi.internal.ir.Verifier;
import dev.merapi.internal.spirv.module.Opcode;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/**
 * Damages the test modules. Each mutant must be refused by a check, or load and give IR that the verifier accepts.
 * {@code -Dmerapi.spirv.mutations=100000} makes the long run.
 */
class MutationTest {
    private static final int MUTANTS = Integer.getInteger("merapi.spirv.mutations", 1_500);
    private static final long CPU_NANOS = 10_000_000_000L;
    /** Far past the cap on CPU time, so that only a mutant that never ends meets it. */
    private static final Duration HANG = Duration.ofMinutes(2);

    private static final long ALLOCATED_BYTES = 512L << 20;
    private static final int HEADER = 5;
    private static final List<Opcode> OPCODES = List.of(Opcode.values());
    private static final int[] SPECIAL = {
        0, 1, 2, 3, 4, 8, 16, 32, 64, -1, 0xFFFF, 0x1_0000, Integer.MAX_VALUE, Integer.MIN_VALUE
    };

    private record Outcome(String kind, long nanos, long bytes) {}

    @Test
    void everyMutantLoadsOrIsRefusedWithinTheCaps() {
        Map<String, Integer> outcomes = new TreeMap<>();
        List<String> modules = Corpus.modules();
        long mostNanos = 0;
        long mostBytes = 0;
        for (int i = 0; i < MUTANTS; i++) {
            int seed = i;
            String module = modules.get(seed % modules.size());
            Outcome outcome =
                    assertTimeoutPreemptively(HANG, () -> attempt(module, seed), "seed " + seed + " on " + module);
            assertThat(outcome.nanos).as("CPU time of seed %d", seed).isLessThan(CPU_NANOS);
            assertThat(outcome.bytes).as("bytes allocated for seed %d", seed).isLessThan(ALLOCATED_BYTES);
            outcomes.merge(outcome.kind, 1, Integer::sum);
            mostNanos = Math.max(mostNanos, outcome.nanos);
            mostBytes = Math.max(mostBytes, outcome.bytes);
        }
        System.out.printf(
                "%d mutants: %s; the worst took %d ms and allocated %d MiB%n",
                MUTANTS, outcomes, mostNanos / 1_000_000, mostBytes >> 20);
        assertThat(outcomes).containsKeys("loaded", "emitted", "INVALID_BINARY", "UNSUPPORTED_FEATURE");
    }

    private static Outcome attempt(String module, int seed) {
        ThreadMXBean meter = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        SplittableRandom random = new SplittableRandom(seed);
        byte[] mutant = mutate(Corpus.module(module), random);
        long nanos = meter.getCurrentThreadCpuTime();
        long bytes = meter.getCurrentThreadAllocatedBytes();
        String kind;
        try {
            kind = translate(Corpus.load(module, mutant), random);
        } catch (ComputeException refusal) {
            assertThat(refusal).as("seed %d", seed).hasNoCause();
            assertThat(refusal.getStackTrace()[0].getClassName())
                    .as("seed %d: %s", seed, refusal)
                    .startsWith(MutationTest.class.getPackageName());
            if (refusal.code() == ErrorCode.INVALID_BINARY)
                assertThat(refusal).as("seed %d", seed).hasMessageContaining(" at word ");
            kind = refusal.code().name();
        } catch (RuntimeException | Error e) {
            throw new AssertionError("seed " + seed + " on " + module, e);
        }
        return new Outcome(
                kind, meter.getCurrentThreadCpuTime() - nanos, meter.getCurrentThreadAllocatedBytes() - bytes);
    }

    /** Loading has checked every function. This builds one kernel, and now and then takes it through two emitters. */
    private static String translate(SpirvProgram program, SplittableRandom random) {
        assertThat(program.globalImage(1L << 40).length).isEqualTo(program.globalBytes());
        List<String> names = program.kernelNames();
        if (names.isEmpty()) return "loaded";
        SpirvKernel kernel = program.kernel(names.get(random.nextInt(names.size())));
        Target gpu = Targets.nvidia(90);
        Verifier.verify(kernel.code(random.nextBoolean() ? gpu : gpu.without(Target.Feature.WARPS))
                .entry());
        if (random.nextInt(16) != 0) return "loaded";
        for (Target target : List.of(gpu, Targets.cpu())) new KernelSource.Spirv(kernel).compile(target);
        return "emitted";
    }

    private static byte[] mutate(byte[] module, SplittableRandom random) {
        if (random.nextInt(40) == 0) return Arrays.copyOf(module, random.nextInt(module.length));
        IntBuffer words = ByteBuffer.wrap(module).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer();
        List<int[]> instructions = new ArrayList<>();
        while (words.hasRemaining()) {
            instructions.add(new int[words.position() == 0 ? HEADER : words.get(words.position()) >>> 16]);
            words.get(instructions.getLast());
        }
        for (int changes = random.nextInt(4) == 0 ? 3 : 1; changes > 0; changes--) change(instructions, random);
        ByteBuffer bytes = ByteBuffer.allocate(
                4 * instructions.stream().mapToInt(each -> each.length).sum());
        instructions.forEach(bytes.order(ByteOrder.LITTLE_ENDIAN).asIntBuffer()::put);
        return bytes.array();
    }

    /** Most changes keep the module's framing, so that they reach the checks behind it. */
    private static void change(List<int[]> instructions, SplittableRandom random) {
        int at = random.nextInt(instructions.size());
        int[] target = instructions.get(at);
        int nearAt = Math.clamp(at + random.nextInt(-12, 13), 0, instructions.size() - 1);
        int[] near = instructions.get(nearAt);
        int operand = target.length == 1 ? 0 : random.nextInt(1, target.length);
        switch (random.nextInt(12)) {
            case 0 -> target[random.nextInt(target.length)] ^= 1 << random.nextInt(32);
            case 1 -> target[operand] = SPECIAL[random.nextInt(SPECIAL.length)];
            case 2 -> target[operand] += random.nextInt(-4, 5);
            case 3 -> target[operand] = random.nextInt(1, 300);
            case 4, 5 -> target[operand] = near[random.nextInt(near.length)];
            case 6 -> target[0] = (target[0] & ~0xFFFF) | OPCODES.get(random.nextInt(OPCODES.size())).number;
            case 7 -> target[0] += random.nextInt(-6, 7);
            case 8 -> instructions.remove(at);
            case 9 -> instructions.add(nearAt, target.clone());
            case 10 -> Collections.swap(instructions, at, nearAt);
            default -> {
                int[] resized = Arrays.copyOf(target, Math.max(1, target.length + random.nextInt(-2, 3)));
                resized[0] = resized.length << 16 | (target[0] & 0xFFFF);
                instructions.set(at, resized);
            }
        }
    }
}
