package dev.merapi.runtime;

import dev.merapi.kernel.DevicePtr;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;

/** Moves the tests' ints to and from a device. */
final class Ints {
    private Ints() {}

    static int[] random(int count) {
        return new SplittableRandom(count).ints(count).toArray();
    }

    static DevicePtr<Integer> zeros(Context context, long count) {
        return context.queue().allocate(int.class, count, MemoryKind.DEVICE).pointer();
    }

    static DevicePtr<Integer> upload(Context context, int... values) {
        DevicePtr<Integer> pointer = zeros(context, values.length);
        context.queue().copy(MemorySegment.ofArray(values), pointer);
        return pointer;
    }

    static int[] download(Context context, DevicePtr<Integer> pointer, int count) {
        int[] values = new int[count];
        context.queue().copy(pointer, MemorySegment.ofArray(values));
        return values;
    }
}
