package dev.merapi.internal.driver;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.artifact.Artifact;
import java.util.List;
import java.util.function.Consumer;

/** An open device. The runtime closes all that a context made before it closes the context. */
public interface DriverContext extends AutoCloseable {
    /** Memory of unspecified content, aligned to at least 256 bytes. Throws OUT_OF_MEMORY. */
    long allocate(Placement placement, long bytes);

    /** No queued work uses the memory any more. */
    void free(Placement placement, long address);

    long freeBytes();

    DriverQueue newQueue();

    /** Loads what was compiled for this device's target. Where that is source code, the vendor compiles it first. */
    DriverKernel load(Artifact artifact);

    /** Loads a vendor's binary or assembly text, after checking its extents. Throws INVALID_BINARY. */
    default DriverProgram load(byte[] binary) {
        throw new ComputeException(ErrorCode.UNSUPPORTED_FEATURE, "this device loads only SPIR-V");
    }

    /** Builds the vendor's dialect of C. Throws BUILD_FAILED with the log. */
    default DriverProgram build(String source, List<String> options) {
        throw new ComputeException(ErrorCode.UNSUPPORTED_FEATURE, "this device has no compiler for source code");
    }

    /** Records the launches, fills and copies that {@code commands} puts on a queue. */
    default DriverGraph record(Consumer<DriverQueue> commands) {
        return commands::accept;
    }

    default DriverVirtualMemory virtualMemory() {
        throw new ComputeException(ErrorCode.UNSUPPORTED_FEATURE, "this device has no virtual memory");
    }

    /** Gives a hint on managed memory, which a back end may ignore. */
    default void advise(long address, long bytes, Hint hint) {}

    /** A hint on how managed memory is used. */
    enum Hint {
        READ_MOSTLY,
        PREFER_DEVICE,
        PREFER_HOST,
        /** Takes back the others. */
        NONE
    }

    @Override
    void close();
}
