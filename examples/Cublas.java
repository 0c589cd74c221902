import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.Context;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.Arrays;

/**
 * Calls cuBLAS on Merapi's vectors, with no copy: Merapi fills two matrices, cuBLAS multiplies them on the same stream,
 * and Merapi checks the product. It needs an NVIDIA GPU and cuBLAS.
 *
 * <pre>./merapi run examples/Cublas.java [PATH OF libcublas.so]</pre>
 */
class Cublas {
    static final int N = 1024;
    static final int NO_TRANSPOSE = 0;

    void main(String[] args) throws Throwable {
        try (Context gpu = Context.open();
                Arena arena = Arena.ofConfined()) {
            if (!gpu.device().id().startsWith("cuda"))
                throw fail("this needs an NVIDIA GPU, and the device is "
                        + gpu.device().id());
            SymbolLookup cublas = load(args.length > 0 ? args[0] : "libcublas.so.13");

            // Small whole numbers, so that the product is exact. cuBLAS stores a matrix column by column.
            DevicePtr<Float> a = DeviceRange.tabulate(gpu, N * N, i -> (float) (i % 7 - 3))
                    .toVector()
                    .pointer();
            DevicePtr<Float> b = DeviceRange.tabulate(gpu, N * N, i -> (float) (i % 11 - 5))
                    .toVector()
                    .pointer();
            DevicePtr<Float> c = DeviceVector.allocate(gpu, float.class, N * N).pointer();

            // Merapi works in the device's primary context, as cuBLAS does, so addresses and streams mean the same to
            // both.
            MemorySegment created = arena.allocate(JAVA_LONG);
            call(cublas, "cublasCreate_v2", created);
            long handle = created.get(JAVA_LONG, 0);
            call(cublas, "cublasSetStream_v2", handle, gpu.queue().nativeHandle());
            MemorySegment one = arena.allocateFrom(JAVA_FLOAT, 1);
            MemorySegment zero = arena.allocateFrom(JAVA_FLOAT, 0);
            call(
                    cublas,
                    "cublasSgemm_v2",
                    handle,
                    NO_TRANSPOSE,
                    NO_TRANSPOSE,
                    N,
                    N,
                    N,
                    one,
                    a.address(),
                    N,
                    b.address(),
                    N,
                    zero,
                    c.address(),
                    N);

            long wrong = DeviceRange.counting(gpu, N * N)
                    .filter(i -> {
                        float sum = 0;
                        for (long k = 0; k < N; k++) sum += a.get(k * N + i % N) * b.get(i / N * N + k);
                        return sum != c.get(i);
                    })
                    .count();
            call(cublas, "cublasDestroy_v2", handle);
            if (wrong != 0) throw fail(wrong + " elements of the product are wrong");
            IO.println("cuBLAS and Merapi agree on a " + N + " x " + N + " product on "
                    + gpu.device().name());
        }
    }

    /** Calls a function of cuBLAS. Handles and device addresses are longs, and host memory is a segment. */
    @SuppressWarnings("restricted") // calling native code is this example's point
    void call(SymbolLookup cublas, String name, Object... arguments) throws Throwable {
        MemoryLayout[] layouts = Arrays.stream(arguments)
                .map(a -> a instanceof Integer ? JAVA_INT : a instanceof Long ? JAVA_LONG : ADDRESS)
                .toArray(MemoryLayout[]::new);
        int status = (int) Linker.nativeLinker()
                .downcallHandle(cublas.findOrThrow(name), FunctionDescriptor.of(JAVA_INT, layouts))
                .invokeWithArguments(arguments);
        if (status != 0) throw fail(name + " failed with status " + status);
    }

    @SuppressWarnings("restricted") // calling native code is this example's point
    SymbolLookup load(String library) {
        try {
            return SymbolLookup.libraryLookup(library, Arena.global());
        } catch (IllegalArgumentException e) {
            throw fail(library + " cannot be loaded; give the path of libcublas.so as the argument");
        }
    }

    Error fail(String message) {
        System.err.println("Cublas: " + message);
        System.exit(1);
        return new AssertionError();
    }
}
