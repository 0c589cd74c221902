package dev.merapi.internal.driver.hip;

import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.internal.artifact.SourceCode;
import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.driver.Tools;
import dev.merapi.internal.driver.cudalike.Elf;
import dev.merapi.internal.driver.cudalike.Image;
import dev.merapi.internal.driver.cudalike.SourceCompiler;
import dev.merapi.runtime.Context;
import dev.merapi.testing.PaperCard;
import dev.merapi.testing.TiledCalls;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What AMD's own compiler makes of the tiled kernels, as they are tuned for each architecture. */
class AmdKernelsTest {
    private static final int METADATA_NOTE = 32;

    /** The runtime has refused any launch that the shared memory does not hold. Scratch is where registers would spill to. */
    @ParameterizedTest
    @ValueSource(strings = {"gfx90a", "gfx942", "gfx1100"})
    void theyNeedNoScratchAndFitTheSharedMemory(String architecture) {
        Tools.setting("ROCM_PATH");
        boolean all = "all".equals(System.getProperty("merapi.test.compilers"));
        for (String calls : all ? List.of("ints", "numbers", "others") : List.of("ints", "numbers")) {
            // hiprtc and PoCL cannot both use LLVM in one process.
            List<String> kernels = Tools.java(Map.of(), AmdKernelsTest.class, architecture, calls)
                    .lines()
                    .filter(line -> line.startsWith("merapi_"))
                    .toList();
            assertThat(kernels).hasSizeGreaterThan(3).allMatch(line -> line.endsWith("scratch 0, own shared memory 0"));
        }
    }

    /** Prints a line for each kernel. */
    public static void main(String[] arguments) {
        List<SourceCode> kernels = new CopyOnWriteArrayList<>();
        try (Context card = PaperCard.open(Targets.amd(arguments[0]), made -> kernels.add((SourceCode) made.code()))) {
            switch (arguments[1]) {
                case "ints" -> TiledCalls.ofInts(card);
                case "numbers" -> TiledCalls.ofNumbers(card);
                default -> TiledCalls.ofOtherTypes(card);
            }
        }
        SourceCompiler compiler = HipDriver.compiler(arguments[0]);
        for (SourceCode code : kernels) {
            Image note = new Elf(Image.of(compiler.compile(code.text(), code.options()))).note(METADATA_NOTE);
            Map<?, ?> kernel =
                    (Map<?, ?>) ((List<?>) ((Map<?, ?>) MessagePack.read(note)).get("amdhsa.kernels")).getFirst();
            System.out.printf(
                    "%s: %d threads, %s registers, %d shared bytes, scratch %s, own shared memory %s%n",
                    code.entry(),
                    code.shape().threads(),
                    kernel.get(".vgpr_count"),
                    code.reservedSharedBytes(),
                    kernel.get(".private_segment_fixed_size"),
                    kernel.get(".group_segment_fixed_size"));
        }
    }
}
