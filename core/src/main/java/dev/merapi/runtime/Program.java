package dev.merapi.runtime;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.runtime.program.RuntimeProgram;
import dev.merapi.kernel.DevicePtr;
import java.util.List;

/**
 * Kernels that were written in another language. <b>They have no bounds checks</b>: a stray access can end the context
 * on a GPU, and the JVM on the CPU.
 */
public sealed interface Program extends AutoCloseable permits RuntimeProgram {
    /** {@return the names of its kernels} */
    List<String> kernelNames();

    /**
     * {@return a kernel with no arguments set} In a program built from C++, the name may be a template's instance, such
     * as {@code scale<int>}.
     *
     * @throws ComputeException {@code UNKNOWN_KERNEL}
     */
    Kernel kernel(String name);

    /**
     * {@return a pointer to one of the program's device variables} It is valid until the program closes.
     *
     * @throws ComputeException {@code INVALID_VALUE} for an unknown name; {@code INVALID_SIZE} if the variable is no
     *     whole number of elements
     */
    <T> DevicePtr<T> global(String name, Class<T> type);

    /** Unloads the program after the queued work that uses it. */
    @Override
    void close();
}
