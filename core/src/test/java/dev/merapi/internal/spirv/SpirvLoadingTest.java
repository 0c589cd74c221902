package dev.merapi.internal.spirv;

import static dev.merapi.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.error.ErrorCode;
import dev.merapi.runtime.Allocation;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Graph;
import dev.merapi.runtime.Grid;
import dev.merapi.runtime.Kernel;
import dev.merapi.runtime.LoadOptions;
import dev.merapi.runtime.MemoryKind;
import dev.merapi.runtime.Program;
import dev.merapi.testing.OnEveryDevice;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.IntStream;

/** Load options, linking, signatures and printing, through the public API. */
class SpirvLoadingTest {
    private static List<Integer> run(Context context, Kernel kernel, int threads, int results) {
        try (Allocation<Integer> out = context.allocate(int.class, results, MemoryKind.DEVICE)) {
            context.queue().launch(Grid.blocks(1, threads), kernel.withArgument(0, out.pointer()));
            return IntStream.range(0, results)
                    .mapToObj(i -> out.pointer().get(i))
                    .toList();
        }
    }

    @OnEveryDevice
    void specializationConstantsReachTypesOperationsAndTheBlockSize(Context context) {
        LoadOptions options = LoadOptions.defaults()
                .withConstant(1, 9)
                .withConstant(2, false)
                .withConstant(3, true)
                .withConstant(4, -4.25)
                .withConstant(5, 77L)
                .withConstant(6, 2);
        try (Program program = context.loadProgram(Corpus.module("specialized"), options)) {
            Kernel kernel = program.kernel("configured");
            assertThat(run(context, kernel, 2, 8)).containsExactly(9, 72, 18, 0, 1, -8, 8, 9);
            assertRefused(ErrorCode.INVALID_GRID, () -> run(context, kernel, 4, 8));
        }
    }

    @OnEveryDevice
    void optionsThatDoNotFitAreRefused(Context context) {
        byte[] module = Corpus.module("specialized");
        LoadOptions none = LoadOptions.defaults();
        assertRefused(ErrorCode.INVALID_VALUE, () -> context.loadProgram(module, none.withConstant(99, 1)), "id 99");
        assertRefused(
                ErrorCode.INVALID_VALUE, () -> context.loadProgram(module, none.withConstant(1, 1L)), "takes 4 bytes");
        assertRefused(
                ErrorCode.INVALID_VALUE,
                () -> context.loadProgram(module, none.withBlockSize(8, 1, 1)),
                "requires blocks of [4, 1, 1]");
    }

    @OnEveryDevice
    void aBlockSizeGivenAtLoadIsBuiltInAndEnforced(Context context) {
        Launch reduce = Corpus.launches("blocks.cl").getFirst();
        try (Program program = context.loadProgram(
                Corpus.module("blocks-O2"), LoadOptions.defaults().withBlockSize(64, 1, 1))) {
            assertThat(reduce.problems("blocks-O2", reduce.run(context, program)))
                    .isEmpty();
            assertRefused(
                    ErrorCode.INVALID_GRID,
                    () -> Corpus.launches("blocks.cl").get(1).run(context, program));
        }
    }

    @OnEveryDevice
    void modulesLinkByFunctionsAndVariablesInEitherOrder(Context context) {
        List<byte[]> modules = List.of(Corpus.module("client-O0"), Corpus.module("library-O2"));
        for (List<byte[]> order : List.of(modules, modules.reversed())) {
            try (Program program = context.linkProgram(order, LoadOptions.defaults())) {
                assertThat(run(context, program.kernel("use"), 4, 4)).containsExactly(0, 2, 8, 18);
                assertThat(program.global("calls", int.class).get(0)).isEqualTo(9);
            }
        }
    }

    @OnEveryDevice
    void aKernelHasAnOccupancyAndReplaysInAGraph(Context context) {
        try (Program program = context.linkProgram(
                        List.of(Corpus.module("client-O2"), Corpus.module("library-O2")), LoadOptions.defaults());
                Allocation<Integer> out = context.allocate(int.class, 4, MemoryKind.DEVICE)) {
            Kernel kernel = program.kernel("use").withArgument(0, out.pointer());
            assertThat(kernel.activeBlocksPerUnit(kernel.suggestBlockSize().blockSize(), 0))
                    .isPositive();
            try (Graph graph = context.record(commands -> commands.launch(Grid.of(4), kernel))) {
                for (int i = 0; i < 3; i++) context.queue().replay(graph);
                assertThat(program.global("calls", int.class).get(0)).isEqualTo(5 + 3 * 4);
            }
        }
    }

    @OnEveryDevice
    void aMissingOrDoubledExportDoesNotLink(Context context) {
        byte[] client = Corpus.module("client-O2");
        byte[] library = Corpus.module("library-O0");
        assertRefused(ErrorCode.BUILD_FAILED, () -> context.loadProgram(client), "no module exports SQUARES");
        assertRefused(
                ErrorCode.BUILD_FAILED,
                () -> context.linkProgram(List.of(client, library, library), LoadOptions.defaults()),
                "twice is exported twice");
    }

    @OnEveryDevice
    void aBigEndianModuleRuns(Context context) {
        byte[] module = Corpus.module("matmul-O2");
        ByteBuffer swapped = ByteBuffer.allocate(module.length);
        swapped.asIntBuffer()
                .put(ByteBuffer.wrap(module).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer());
        Launch launch = Corpus.launches("matmul.cl").getFirst();
        try (Program program = context.loadProgram(swapped.array())) {
            assertThat(launch.problems("matmul-O2", launch.run(context, program)))
                    .isEmpty();
        }
    }

    @OnEveryDevice
    void argumentsAreCheckedAgainstTheSignature(Context context) {
        try (Program program = context.loadProgram(Corpus.module("memory-O2"))) {
            Kernel structs = program.kernel("structs");
            assertThat(structs.argumentCount()).isEqualTo(4);
            assertRefused(ErrorCode.INVALID_ARGUMENT, () -> structs.withArgument(0, 1L));
            assertRefused(ErrorCode.INVALID_ARGUMENT, () -> structs.withArgument(2, new Launch.Float4(1, 2, 3, 4)));
            assertRefused(ErrorCode.INVALID_ARGUMENT, () -> structs.withSharedArgument(0, 64));
        }
    }

    @OnEveryDevice
    void printfFormatsAsCDoes(Context context) {
        PrintStream before = System.out;
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        System.setOut(new PrintStream(text, true, StandardCharsets.UTF_8));
        try {
            for (String module : Corpus.modules("printing.cl")) {
                try (Program program = context.loadProgram(Corpus.module(module))) {
                    context.queue()
                            .launch(
                                    Grid.of(1),
                                    program.kernel("report")
                                            .withArgument(0, 7)
                                            .withArgument(1, 2.5f)
                                            .withArgument(2, -1L << 40));
                    context.queue().finish();
                }
            }
        } finally {
            System.setOut(before);
        }
        assertThat(text.toString(StandardCharsets.UTF_8)).isEqualTo("""
                plain: -7     7|ff   |+007 h 100%
                2.500000 2   2.50e+03 2.5e-05 2.5E+10 0x1.4p+1
                -1099511627776 0XFFFFFF0000000000 -1,7 2.5,inf,-0.0
                """.repeat(2));
    }
}
