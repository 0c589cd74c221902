package dev.merapi.internal.runtime.virtual;

import static dev.merapi.error.ErrorCode.INVALID_ACCESS;
import static dev.merapi.error.ErrorCode.INVALID_VALUE;
import static dev.merapi.error.ErrorCode.OUT_OF_MEMORY;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.driver.DriverVirtualMemory;
import dev.merapi.internal.runtime.lifetime.Waits;
import dev.merapi.internal.runtime.queue.Access;
import dev.merapi.internal.runtime.queue.Use;
import dev.merapi.runtime.AccessRights;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * What is mapped in one reserved range. The monitor orders changes, which may wait for queues; checks take no
 * lock. A change that takes something away publishes that first, and then waits for earlier uses.
 */
final class Mappings {
    final long address;
    final long bytes;

    private final DriverVirtualMemory driver;
    private final NavigableMap<Long, Mapping> table = new ConcurrentSkipListMap<>();

    /** Where a group keeps the content while the range is unmapped. It goes with the range. */
    private @Nullable Arena offloadArena;

    private @Nullable MemorySegment offloaded;

    private record Mapping(long offset, Pages.Handle pages, AccessRights rights) {
        long end() {
            return offset + pages.bytes;
        }
    }

    Mappings(DriverVirtualMemory driver, long address, long bytes) {
        this.driver = driver;
        this.address = address;
        this.bytes = bytes;
    }

    void check(Use use) {
        long start = use.address() - address;
        for (long at = start; at < start + use.bytes(); ) {
            Map.Entry<Long, Mapping> below = table.floorEntry(at);
            if (below == null || below.getValue().end() <= at) throw refusal(at, "is not mapped");
            AccessRights rights = below.getValue().rights();
            if (rights == AccessRights.NONE) throw refusal(at, "has no access rights");
            if (rights == AccessRights.READ && use.access().writes() && use.access() != Access.UNKNOWN)
                throw refusal(at, "is read-only, and may be written");
            at = below.getValue().end();
        }
    }

    private ComputeException refusal(long offset, String reason) {
        return new ComputeException(
                INVALID_ACCESS, "the memory at offset %d of the range at 0x%x %s".formatted(offset, address, reason));
    }

    synchronized void map(long offset, Pages.Handle pages, Runnable firstContent) {
        Map.Entry<Long, Mapping> below = table.lowerEntry(offset + pages.bytes);
        if (below != null && below.getValue().end() > offset) {
            throw new ComputeException(
                    INVALID_VALUE,
                    "the range is already mapped from offset " + below.getKey() + " to "
                            + below.getValue().end());
        }
        driver.map(address + offset, pages.value, pages.bytes);
        try {
            pages.writeOnce(firstContent);
        } catch (RuntimeException e) {
            driver.unmap(address + offset, pages.bytes);
            throw e;
        }
        pages.hold();
        publish(List.of(new Mapping(offset, pages, AccessRights.READ_WRITE)), AccessRights.READ_WRITE);
    }

    synchronized void unmap(long offset, long length, Runnable awaitUses) {
        List<Mapping> gone = whole(offset, length);
        withdraw(gone, AccessRights.NONE, awaitUses);
        table.subMap(offset, offset + length).clear();
        Waits.blockingRun(() -> gone.forEach(this::unmap));
    }

    private void unmap(Mapping mapping) {
        try {
            driver.unmap(address + mapping.offset(), mapping.pages().bytes);
        } finally {
            mapping.pages().drop();
        }
    }

    synchronized void protect(long offset, long length, AccessRights rights, Runnable awaitUses) {
        List<Mapping> changed = whole(offset, length);
        withdraw(changed, rights, awaitUses);
        driver.protect(address + offset, length, rights != AccessRights.NONE, rights == AccessRights.READ_WRITE);
        publish(changed, rights);
    }

    /** Lowers the rights to at most those given, and waits; if the wait fails, they are as before. */
    private void withdraw(List<Mapping> mappings, AccessRights most, Runnable awaitUses) {
        publish(
                mappings.stream()
                        .filter(mapping -> mapping.rights().compareTo(most) > 0)
                        .toList(),
                most);
        try {
            awaitUses.run();
        } catch (RuntimeException e) {
            for (Mapping mapping : mappings) table.put(mapping.offset(), mapping);
            throw e;
        }
    }

    private void publish(List<Mapping> mappings, AccessRights rights) {
        for (Mapping mapping : mappings)
            table.put(mapping.offset(), new Mapping(mapping.offset(), mapping.pages(), rights));
    }

    private List<Mapping> whole(long offset, long length) {
        List<Mapping> found = new ArrayList<>();
        long at = offset;
        for (Mapping next = table.get(at); next != null && next.end() <= offset + length; next = table.get(at)) {
            found.add(next);
            at = next.end();
        }
        if (at != offset + length) {
            throw new ComputeException(
                    INVALID_VALUE,
                    "the " + length + " bytes from offset " + offset
                            + " are not whole mappings: none that fits starts at " + at);
        }
        return found;
    }

    boolean isEmpty() {
        return table.isEmpty();
    }

    synchronized MemorySegment reserveOffload() {
        dropOffload();
        Arena arena = Arena.ofShared();
        offloadArena = arena;
        try {
            offloaded = arena.allocate(bytes);
            return offloaded;
        } catch (OutOfMemoryError e) {
            throw new ComputeException(OUT_OF_MEMORY, "the host has no room for " + bytes + " offloaded bytes", e);
        }
    }

    synchronized @Nullable MemorySegment offloaded() {
        return offloaded;
    }

    synchronized void dropOffload() {
        if (offloadArena != null) offloadArena.close();
        offloadArena = null;
        offloaded = null;
    }

    /** Nothing uses the range any more. */
    synchronized void release() {
        dropOffload();
        List<Mapping> all = List.copyOf(table.values());
        table.clear();
        all.forEach(this::unmap);
        driver.unreserve(address, bytes);
    }
}
