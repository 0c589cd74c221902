package dev.merapi.internal.driver;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A loaded program in a vendor's own format. */
public interface DriverProgram extends AutoCloseable {
    List<String> kernelNames();

    /** A kernel by its name, which for source code may be a template instance; null if there is none. */
    @Nullable
    DriverKernel kernel(String name);

    /** A device variable by its name; null if there is none. */
    @Nullable
    Global global(String name);

    /** Where a device variable lies. */
    record Global(long address, long bytes) {}

    @Override
    void close();
}
