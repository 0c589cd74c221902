package dev.merapi.internal.driver;

import org.jspecify.annotations.Nullable;

/**
 * One launch's grid and arguments. No dimension is 0, and nobody changes the words afterwards.
 *
 * @param words the arguments, little-endian, at the offsets that the kernel's parameters give
 * @param simulation what a simulated device runs in place of a Java kernel's code; null for other kernels and devices
 */
@SuppressWarnings("ArrayRecordComponent") // A launch is hot, so its words are not copied; it is never compared.
public record Launch(
        int blocksX,
        int blocksY,
        int blocksZ,
        int threadsX,
        int threadsY,
        int threadsZ,
        int dynamicSharedBytes,
        long[] words,
        @Nullable Simulation simulation) {
    /** A Java kernel as the simulator runs it. */
    public interface Simulation {
        /** Called when the launch's turn has come; false if it is to be left out. */
        boolean begins();

        /** Runs one thread, with its {@code Lane} bound. */
        void run();

        boolean checksBounds();

        /** Whether it is one of the library's tiled kernels, which assume no more of the order of blocks than the device promises. */
        boolean isTiled();

        /** Whether a kernel of the same operation has faulted. */
        boolean hasFaulted();

        /** Hears of the launch's first fault, with the x, y and z of the block and then of the thread. */
        void fault(Throwable exception, int[] blockAndThread);

        void print(String text);
    }
}
