package dev.merapi.arrow;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.MemoryKind;
import java.lang.foreign.MemorySegment;

/** Arrow packs booleans and validity eight to a byte, lowest bit first. Only the packed form crosses the bus. */
final class Bitmaps {
    private Bitmaps() {}

    static long bytesFor(long flags) {
        return Math.ceilDiv(flags, Byte.SIZE);
    }

    static void unpack(MemorySegment bitmap, DeviceVector<Boolean> flags) {
        try (DeviceVector<Byte> packed =
                DeviceVector.allocate(flags.queue(), byte.class, bitmap.byteSize(), MemoryKind.DEVICE)) {
            packed.copyFrom(bitmap);
            DevicePtr<Byte> bytes = packed.pointer();
            indices(flags, flags.size())
                    .map(row -> ((bytes.get(row >> 3) >> (row & 7)) & 1) != 0)
                    .copyTo(flags);
        }
    }

    static void pack(DeviceVector<Boolean> flags, MemorySegment bitmap) {
        DevicePtr<Boolean> source = flags.pointer();
        long rows = flags.size();
        indices(flags, bitmap.byteSize())
                .map(index -> {
                    int bits = 0;
                    for (int bit = 0; bit < Byte.SIZE; bit++) {
                        long row = index * Byte.SIZE + bit;
                        if (row < rows && source.get(row)) bits |= 1 << bit;
                    }
                    return (byte) bits;
                })
                .copyTo(bitmap);
    }

    private static DeviceRange<Long> indices(DeviceVector<Boolean> flags, long count) {
        return DeviceRange.counting(flags.queue().context(), count).on(flags.queue());
    }
}
