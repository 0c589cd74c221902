package dev.merapi.internal.driver;

import java.util.List;

/** Code that can be launched. */
public interface DriverKernel extends AutoCloseable {
    /** A foreign kernel's parameters. A kernel made of IR takes one word for each of its own, and need not list them. */
    List<Parameter> parameters();

    /** The largest block that this kernel can run in. */
    int maxBlockSize();

    /** The registers of one thread, or 0 if the device does not tell. */
    int registers();

    int staticSharedBytes();

    /** How many such blocks one compute unit runs at once; 0 if none fits. */
    int activeBlocksPerUnit(int blockSize, int dynamicSharedBytes);

    /** Unloads a kernel made of IR. A foreign one goes with its program. */
    @Override
    default void close() {}

    /** Where an argument lies in a launch's words, in bytes. */
    record Parameter(int offset, int bytes, Kind kind) {
        /** As much of a parameter's type as the driver tells. */
        public enum Kind {
            UNKNOWN,
            VALUE,
            POINTER,
            /** OpenCL's local pointer: the argument is its size in bytes, as a long. */
            SHARED
        }
    }
}
