package dev.merapi.internal.driver.cpu;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.driver.DriverVirtualMemory;
import java.lang.foreign.Arena;

/** Virtual memory on Linux. Physical memory is an anonymous file, and a reserved range a mapping with no rights. */
final class HostMappings implements DriverVirtualMemory {
    /** The largest page size that Linux kernels are built with. */
    private static final long GRANULARITY = 64 * 1024;

    private static final int PROT_NONE = 0;
    private static final int PROT_READ = 1;
    private static final int PROT_WRITE = 2;
    private static final int MAP_SHARED = 1;
    private static final int MAP_PRIVATE = 2;
    private static final int MAP_FIXED = 0x10;
    private static final int MAP_ANONYMOUS = 0x20;
    private static final int MFD_CLOEXEC = 1;

    @Override
    public long granularity() {
        return GRANULARITY;
    }

    @Override
    public long create(long bytes) {
        MemoryBudget.take(bytes);
        int file = -1;
        try (Arena arena = Arena.ofConfined()) {
            file = (int) Libc.call(
                    JAVA_INT, "memfd_create", arena.allocateFrom("merapi").address(), MFD_CLOEXEC);
            Libc.call(JAVA_INT, "ftruncate", file, bytes);
            return file;
        } catch (ComputeException e) {
            MemoryBudget.giveBack(bytes);
            if (file >= 0) Libc.call(JAVA_INT, "close", file);
            throw e;
        }
    }

    @Override
    public void release(long handle, long bytes) {
        MemoryBudget.giveBack(bytes);
        Libc.call(JAVA_INT, "close", (int) handle);
    }

    @Override
    public long reserve(long bytes) {
        long start = mapNothing(0, bytes + GRANULARITY, 0);
        long address = (start + GRANULARITY - 1) & -GRANULARITY;
        if (address > start) unreserve(start, address - start);
        unreserve(address + bytes, start + GRANULARITY - address);
        return address;
    }

    @Override
    public void unreserve(long address, long bytes) {
        Libc.call(JAVA_INT, "munmap", address, bytes);
    }

    @Override
    public void map(long address, long handle, long bytes) {
        Libc.call(JAVA_LONG, "mmap", address, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, (int) handle, 0L);
    }

    @Override
    public void unmap(long address, long bytes) {
        mapNothing(address, bytes, MAP_FIXED);
    }

    private long mapNothing(long address, long bytes, int flags) {
        return Libc.call(JAVA_LONG, "mmap", address, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0L);
    }

    @Override
    public void protect(long address, long bytes, boolean readable, boolean writable) {
        Libc.call(JAVA_INT, "mprotect", address, bytes, (readable ? PROT_READ : 0) | (writable ? PROT_WRITE : 0));
    }
}
