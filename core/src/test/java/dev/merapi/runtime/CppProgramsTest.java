package dev.merapi.runtime;

import static dev.merapi.error.ErrorCode.BUILD_FAILED;
import static dev.merapi.error.ErrorCode.CONTEXT_LOST;
import static dev.merapi.error.ErrorCode.UNKNOWN_KERNEL;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.internal.driver.Tools;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.testing.OnEveryDevice;
import java.util.List;
import java.util.Map;

/** CUDA C++ and HIP C++, which agree on all that is used here. */
class CppProgramsTest {
    record Affine(byte shift, double factor) {}

    @OnEveryDevice
    void kernelsAndTemplateInstancesAreFoundByTheirNames(Context context) {
        BackEnds.assume(context, "cuda", "hip");
        String source = """
                struct Affine { signed char shift; double factor; };
                template <class T> __global__ void scale(T* data, T factor) { data[threadIdx.x] *= factor; }
                namespace maths { __global__ void apply(char unused, Affine f, int* data) { data[0] = data[0] * f.factor + f.shift; } }
                extern "C" __global__ void start(int* data) { data[threadIdx.x] = START; }
                """;
        try (Program program = context.buildProgram(source, "-DSTART=3");
                Allocation<Integer> ints = context.allocate(int.class, 2, MemoryKind.DEVICE)) {
            DevicePtr<Integer> data = ints.pointer();
            context.queue().launch(Grid.blocks(1, 2), program.kernel("start").withArgument(0, data));
            context.queue()
                    .launch(
                            Grid.blocks(1, 2),
                            program.kernel("scale<int>").withArgument(0, data).withArgument(1, 5));
            context.queue()
                    .launch(
                            Grid.of(1),
                            program.kernel("maths::apply")
                                    .withArgument(0, (byte) 0)
                                    .withArgument(1, new Affine((byte) -1, 2))
                                    .withArgument(2, data));
            assertThat(List.of(data.get(0), data.get(1))).containsExactly(29, 15);
            assertRefused(UNKNOWN_KERNEL, () -> program.kernel("absent"));
            assertRefused(UNKNOWN_KERNEL, () -> program.kernel("start);\n#error injected"));
            assertRefused(BUILD_FAILED, () -> program.kernel("scale<Absent>"), "Absent");
        }
    }

    @OnEveryDevice
    void anInstanceSharesTheProgramsVariablesOrIsRefused(Context context) {
        BackEnds.assume(context, "cuda", "hip");
        String source = """
                namespace state { __device__ int total = 7; }
                template <class T> __global__ void add(T value) { state::total += value; }
                template __global__ void add<int>(int);
                """;
        try (Program program = context.buildProgram(source)) {
            context.queue().launch(Grid.of(1), program.kernel("add<int>").withArgument(0, 5));
            assertThat(program.global("state::total", int.class).get(0)).isEqualTo(12);
            assertRefused(BUILD_FAILED, () -> program.kernel("add<short>"), "instantiate it in the source");
        }
    }

    @OnEveryDevice
    void aKernelCanHaveAllOfTheSharedMemory(Context context) {
        BackEnds.assume(context, "cuda", "hip");
        String source = """
                extern "C" __global__ void last(int* out, int count) {
                    extern __shared__ int tile[];
                    if (threadIdx.x == 1) tile[count - 1] = count;
                    __syncthreads();
                    if (threadIdx.x == 0) *out = tile[count - 1];
                }
                """;
        int bytes = context.device().sharedBytesPerBlock();
        try (Program program = context.buildProgram(source);
                Allocation<Integer> out = context.allocate(int.class, 1, MemoryKind.DEVICE)) {
            context.queue()
                    .launch(
                            Grid.blocks(1, 2).withSharedBytes(bytes),
                            program.kernel("last")
                                    .withArgument(0, out.pointer())
                                    .withArgument(1, bytes / 4));
            assertThat(out.pointer().get(0)).isEqualTo(bytes / 4);
        }
    }

    @OnEveryDevice
    void aFailedBuildHasTheLog(Context context) {
        BackEnds.assume(context, "cuda", "hip");
        assertRefused(
                BUILD_FAILED,
                () -> context.buildProgram("__global__ void k() { undeclared(); }"),
                "CompileProgram",
                "undeclared");
        assertRefused(BUILD_FAILED, () -> context.buildProgram("", "--no-such-option"), "no-such-option");
    }

    @OnEveryDevice
    void aKernelThatKillsTheContextIsReportedAndClosingFinishes(Context context) {
        BackEnds.assume(context, "cuda", "hip");
        assertThat(Tools.java(Map.of(), Crash.class, context.device().id())).contains("closed everything");
    }

    static final class Crash {
        public static void main(String[] arguments) {
            Context context = Context.open(Device.named(arguments[0]));
            CommandQueue other = context.newQueue();
            Allocation<Integer> memory = context.allocate(int.class, 1, MemoryKind.DEVICE);
            context.allocate(int.class, 1, MemoryKind.HOST);
            DevicePtr<Integer> pointer = memory.pointer();
            context.record(recorder -> recorder.launch(Grid.of(1), t -> pointer.set(0, 1)));
            VirtualMemory virtual = context.virtualMemory();
            virtual.reserve(virtual.granularity()).map(0, virtual.create(virtual.granularity()));
            Program program =
                    context.buildProgram("extern \"C\" __global__ void wild(long long at) { *(int*) at = 1; }");
            context.queue().launch(Grid.of(1), program.kernel("wild").withArgument(0, 64L));
            assertRefused(CONTEXT_LOST, context.queue()::finish, "ILLEGAL_ADDRESS");
            assertRefused(CONTEXT_LOST, () -> context.allocate(int.class, 1, MemoryKind.DEVICE), "ILLEGAL_ADDRESS");
            memory.close();
            program.close();
            other.close();
            context.close();
            System.out.println("closed everything");
        }
    }
}
