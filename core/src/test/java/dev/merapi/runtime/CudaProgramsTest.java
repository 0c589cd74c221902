package dev.merapi.runtime;

import static dev.merapi.error.ErrorCode.DRIVER_ERROR;
import static dev.merapi.error.ErrorCode.INVALID_ARGUMENT;
import static dev.merapi.error.ErrorCode.INVALID_ARGUMENT_INDEX;
import static dev.merapi.error.ErrorCode.INVALID_BINARY;
import static dev.merapi.error.ErrorCode.MISSING_ARGUMENT;
import static dev.merapi.error.ErrorCode.UNKNOWN_KERNEL;
import static dev.merapi.testing.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.internal.driver.cuda.CudaSamples;
import dev.merapi.internal.driver.ffi.NativeLibrary;
import dev.merapi.internal.driver.ffi.Scratch;
import dev.merapi.internal.runtime.RuntimeContext;
import dev.merapi.internal.runtime.program.BestBlock;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.testing.OnEveryDevice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;

class CudaProgramsTest {
    private static final byte[] PTX = CudaSamples.PTX.getBytes(UTF_8);

    @TempDir
    Path folder;

    private static int sm(Context context) {
        return RuntimeContext.of(context).info().target().level();
    }

    @OnEveryDevice
    void ptxCubinsAndFatbinsAreToldApartByContent(Context context) throws IOException {
        BackEnds.assume(context, "cuda");
        int sm = sm(context);
        byte[] windows = ("\uFEFF" + CudaSamples.PTX.replace("\n", "\r\n")).getBytes(UTF_8);
        for (byte[] bytes : List.of(
                PTX,
                windows,
                CudaSamples.cubin(folder, sm),
                CudaSamples.fatbin(folder, sm, false),
                CudaSamples.fatbin(folder, sm, true))) {
            try (Program program = context.loadProgram(bytes);
                    Allocation<Integer> out = context.allocate(int.class, 5, MemoryKind.DEVICE)) {
                assertThat(program.kernelNames()).containsExactly("exact", "fill");
                DevicePtr<Integer> bias = program.global("bias", int.class);
                bias.set(0, bias.get(0) + 10);
                context.queue()
                        .launch(
                                Grid.blocks(1, 4),
                                program.kernel("fill")
                                        .withArgument(0, out.pointer())
                                        .withArgument(1, 1));
                assertThat(List.of(out.pointer().get(3), out.pointer().get(4))).containsExactly(111, 0);
            }
            assertRefused(INVALID_BINARY, () -> context.loadProgram(Arrays.copyOf(bytes, bytes.length - 10)));
        }
    }

    @OnEveryDevice
    void whatTheDriverCannotLoadIsRefusedWithItsReason(Context context) throws IOException {
        BackEnds.assume(context, "cuda");
        assertRefused(
                INVALID_BINARY,
                () -> context.loadProgram((CudaSamples.PTX + "junk").getBytes(UTF_8)),
                "CUDA_ERROR_INVALID_PTX",
                "junk");
        byte[] foreign = CudaSamples.cubin(folder, sm(context) < 80 ? 90 : 75);
        assertRefused(INVALID_BINARY, () -> context.loadProgram(foreign), "CUDA_ERROR_NO_BINARY_FOR_GPU");
    }

    @OnEveryDevice
    void argumentsAreCheckedBeforeTheDriverSeesThem(Context context) {
        BackEnds.assume(context, "cuda");
        try (Program program = context.loadProgram(PTX)) {
            Kernel fill = program.kernel("fill");
            assertThat(fill.argumentCount()).isEqualTo(2);
            assertRefused(INVALID_ARGUMENT_INDEX, () -> fill.withArgument(2, 1));
            assertRefused(INVALID_ARGUMENT, () -> fill.withArgument(1, 1L));
            assertRefused(INVALID_ARGUMENT, () -> fill.withArgument(0, 1));
            assertRefused(MISSING_ARGUMENT, () -> context.queue().launch(Grid.of(1), fill.withArgument(1, 1)));
            assertRefused(UNKNOWN_KERNEL, () -> program.kernel("bias"));
        }
    }

    @OnEveryDevice
    void aDriversErrorKeepsItsNameItsTextAndTheCall(Context context) {
        BackEnds.assume(context, "cuda");
        try (Program program = context.loadProgram(PTX)) {
            Kernel exact = program.kernel("exact");
            assertRefused(
                    DRIVER_ERROR,
                    () -> context.queue().launch(Grid.blocks(1, 32), exact),
                    "cuLaunchKernel",
                    "CUDA_ERROR_INVALID_VALUE",
                    "invalid argument");
            context.queue().launch(Grid.blocks(1, 64), exact);
        }
    }

    @OnEveryDevice
    void occupancyEqualsTheDriversOwnAnswers(Context context) {
        BackEnds.assume(context, "cuda");
        Set<Integer> registers = new HashSet<>();
        Set<Integer> suggestions = new HashSet<>();
        for (int live : new int[] {1, 36, 70, 150}) {
            for (int shared : new int[] {4, 20_000}) {
                String ptx = hungryKernel(live, shared);
                try (Program program = context.loadProgram(ptx.getBytes(UTF_8));
                        Scratch scratch = new Scratch()) {
                    Kernel kernel = program.kernel("k");
                    compare(context.device(), kernel, new OwnAnswers(ptx, scratch), scratch);
                    registers.add(kernel.registers());
                    suggestions.add(kernel.suggestBlockSize().blockSize());
                }
            }
        }
        assertThat(registers).hasSizeGreaterThanOrEqualTo(4);
        assertThat(suggestions).hasSizeGreaterThan(1);
    }

    private static void compare(Device device, Kernel kernel, OwnAnswers driver, Scratch scratch) {
        long function = driver.function;
        assertThat(kernel.maxBlockSize()).isEqualTo(driver.ask("cuFuncGetAttribute", 0, function));
        assertThat(kernel.staticSharedBytes()).isEqualTo(driver.ask("cuFuncGetAttribute", 1, function));
        assertThat(kernel.registers()).isEqualTo(driver.ask("cuFuncGetAttribute", 4, function));
        int most = device.sharedBytesPerBlock() - kernel.staticSharedBytes();
        driver.call("cuFuncSetAttribute", function, 8, most);
        for (int dynamic : new int[] {0, 9000, most / 2, most}) {
            for (int block : new int[] {1, 32, 100, 256}) {
                assertThat(kernel.activeBlocksPerUnit(block, dynamic))
                        .isEqualTo(driver.ask("cuOccupancyMaxActiveBlocksPerMultiprocessor", function, block, dynamic));
            }
            for (int limit : new int[] {0, 96, 100, 500}) {
                long block = scratch.word();
                long grid = driver.ask("cuOccupancyMaxPotentialBlockSize", block, function, 0, dynamic, limit);
                assertThat(kernel.suggestBlockSize(dynamic, limit))
                        .as("%d bytes, limit %d", dynamic, limit)
                        .isEqualTo(new BestBlock((int) Scratch.wordAt(block), (int) grid));
            }
        }
        // The driver's own call for this forgets the memory that it reserves in each block, so ask what really fits.
        int available = kernel.availableSharedBytes(2, 64);
        assertThat(driver.ask("cuOccupancyMaxActiveBlocksPerMultiprocessor", function, 64, available))
                .isGreaterThanOrEqualTo(2);
        assertThat(driver.ask("cuOccupancyMaxActiveBlocksPerMultiprocessor", function, 64, available + 1))
                .isLessThan(2);
    }

    /** Volatile accesses keep their order, so all the loaded values are in registers at once. */
    private static String hungryKernel(int live, int sharedBytes) {
        StringBuilder ptx =
                new StringBuilder(".version 7.0\n.target sm_70\n.address_size 64\n.visible .entry k(.param .u64 p) {\n"
                        + ".shared .align 4 .b8 tile[" + sharedBytes + "]; .reg .b32 %r<" + live
                        + ">; .reg .b64 %p; ld.param.u64 %p, [p];\n");
        for (int i = 0; i < live; i++) ptx.append("ld.volatile.global.u32 %r" + i + ", [%p];\n");
        for (int i = 0; i < live; i++) ptx.append("st.volatile.shared.u32 [tile], %r" + i + ";\n");
        return ptx + "ret;\n}\n";
    }

    /** The same kernel, loaded without Merapi's driver into the context that Merapi left current. */
    private static final class OwnAnswers {
        private final NativeLibrary cuda = new NativeLibrary.Search(
                        List.of("libcuda.so.1"), List.of("nvcuda.dll"), List.of(), "")
                .open(DRIVER_ERROR);
        private final Scratch scratch;
        private final long function;

        OwnAnswers(String ptx, Scratch scratch) {
            this.scratch = scratch;
            function = ask("cuModuleGetFunction", ask("cuModuleLoadData", scratch.text(ptx)), scratch.text("k"));
        }

        void call(String name, long... arguments) {
            assertThat((int) cuda.function(name, arguments.length).call(arguments))
                    .as(name)
                    .isZero();
        }

        long ask(String name, long... arguments) {
            long result = scratch.word();
            call(
                    name,
                    LongStream.concat(LongStream.of(result), LongStream.of(arguments))
                            .toArray());
            return Scratch.wordAt(result);
        }
    }
}
