package dev.merapi.internal.driver;

/** Address ranges and the physical memory behind them. All sizes are multiples of the granularity. */
public interface DriverVirtualMemory {
    long granularity();

    /** Gives a handle to physical memory of unspecified content. Throws OUT_OF_MEMORY. */
    long create(long bytes);

    /** The memory is mapped nowhere any more. */
    void release(long handle, long bytes);

    long reserve(long bytes);

    void unreserve(long address, long bytes);

    /** Maps the whole of a physical memory, for reading and writing. */
    void map(long address, long handle, long bytes);

    /** Takes back whole mappings. */
    void unmap(long address, long bytes);

    /** Sets the rights of whole mappings. */
    void protect(long address, long bytes, boolean readable, boolean writable);
}
