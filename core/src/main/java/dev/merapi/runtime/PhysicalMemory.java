package dev.merapi.runtime;

import dev.merapi.internal.runtime.virtual.Pages;

/** Device memory with no address of its own. {@link AddressRange#map} gives it one, or several. */
public sealed interface PhysicalMemory extends AutoCloseable permits Pages {
    /** {@return its size} */
    long bytes();

    /** Frees the memory as soon as it is mapped nowhere. Its mappings stay valid. */
    @Override
    void close();
}
