package dev.merapi.runtime;

import static dev.merapi.error.ErrorCode.BUILD_FAILED;
import static dev.merapi.error.ErrorCode.INVALID_ARGUMENT;
import static dev.merapi.error.ErrorCode.MISSING_ARGUMENT;
import static dev.merapi.error.ErrorCode.UNKNOWN_KERNEL;
import static dev.merapi.error.ErrorCode.UNSUPPORTED_FEATURE;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.kernel.DevicePtr;
import dev.merapi.testing.OnEveryDevice;
import java.util.stream.LongStream;

class OpenClProgramsTest {
    private static final String SOURCE = """
            typedef struct { char shift; long factor; } Affine;
            kernel void reverse(global int* out, local int* tile, Affine f, short start, global int* optional) {
                int i = get_local_id(0);
                tile[i] = (start + i) * f.factor + f.shift + BIAS + (optional ? *optional : 0);
                barrier(CLK_LOCAL_MEM_FENCE);
                out[i] = tile[get_local_size(0) - 1 - i];
            }
            kernel void add(global int* out, int2 pair, constant int* table) { *out = pair.x + pair.y + table[1]; }
            kernel void picture(read_only image2d_t image) {}
            """;

    record Affine(byte shift, long factor) {}

    record Pair(int x, int y) {}

    @OnEveryDevice
    void kernelsTakePointersRecordsVectorsAndLocalMemory(Context context) {
        BackEnds.assume(context, "opencl");
        try (Program program = context.buildProgram("\uFEFF" + SOURCE.replace("\n", "\r\n"), "-DBIAS=100");
                Allocation<Integer> ints = context.allocate(int.class, 5, MemoryKind.DEVICE)) {
            DevicePtr<Integer> out = ints.pointer();
            assertThat(program.kernelNames()).containsExactly("add", "picture", "reverse");
            context.queue()
                    .launch(
                            Grid.blocks(1, 4),
                            program.kernel("reverse")
                                    .withArgument(0, out.plus(1))
                                    .withSharedArgument(1, 16)
                                    .withArgument(2, new Affine((byte) -1, 10))
                                    .withArgument(3, (short) 2)
                                    .withArgument(4, DevicePtr.ofNull(int.class)));
            context.queue()
                    .launch(
                            Grid.of(1),
                            program.kernel("add")
                                    .withArgument(0, out)
                                    .withArgument(1, new Pair(1, 2))
                                    .withArgument(2, out));
            assertThat(LongStream.range(0, 5).mapToObj(out::get)).containsExactly(152, 149, 139, 129, 119);
        }
    }

    @OnEveryDevice
    void argumentsAreCheckedByKindAndSize(Context context) {
        BackEnds.assume(context, "opencl");
        try (Program program = context.buildProgram(SOURCE, "-DBIAS=100")) {
            Kernel reverse = program.kernel("reverse");
            assertRefused(INVALID_ARGUMENT, () -> reverse.withArgument(0, 1L));
            assertRefused(INVALID_ARGUMENT, () -> reverse.withArgument(1, DevicePtr.ofNull(int.class)));
            assertRefused(INVALID_ARGUMENT, () -> reverse.withArgument(2, new Pair(1, 2)));
            assertRefused(INVALID_ARGUMENT, () -> reverse.withArgument(3, 1));
            assertRefused(MISSING_ARGUMENT, () -> context.queue().launch(Grid.of(1), reverse));
            assertRefused(UNKNOWN_KERNEL, () -> program.kernel("absent"));
            assertRefused(UNSUPPORTED_FEATURE, () -> program.kernel("picture"), "image2d_t");
            assertRefused(UNSUPPORTED_FEATURE, () -> program.global("any", int.class));
        }
    }

    @OnEveryDevice
    void aFailedBuildHasTheLog(Context context) {
        BackEnds.assume(context, "opencl");
        assertRefused(
                BUILD_FAILED, () -> context.buildProgram(SOURCE), "clBuildProgram", "CL_BUILD_PROGRAM_FAILURE", "BIAS");
    }
}
