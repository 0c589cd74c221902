package dev.merapi.internal.driver.cudalike;

import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** A device's mappings of physical memory, in all its contexts, since one can wrap another's addresses. */
final class MappingTable {
    private final NavigableMap<Long, Long> sizes = new ConcurrentSkipListMap<>();

    void add(long address, long bytes) {
        sizes.put(address, bytes);
    }

    void remove(long address) {
        sizes.remove(address);
    }

    /** The sizes of those that start in a range, by address. */
    Map<Long, Long> within(long address, long bytes) {
        return sizes.subMap(address, address + bytes);
    }

    /** How far it is from an address to the end of its mapping; with no mapping there, {@code Long.MAX_VALUE}. */
    long bytesToEdge(long address) {
        Map.Entry<Long, Long> mapping = sizes.floorEntry(address);
        long rest = mapping == null ? 0 : mapping.getKey() + mapping.getValue() - address;
        return rest > 0 ? rest : Long.MAX_VALUE;
    }
}
