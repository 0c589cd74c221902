package dev.merapi.internal.driver.cudalike;

import dev.merapi.internal.artifact.TensorMap;
import dev.merapi.internal.kernel.matrix.Panels;
import dev.merapi.internal.kernel.matrix.WarpGroups;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Has CUDA encode the {@link TensorMap}s of launches. One thread at a time uses it. */
final class MapEncoder {
    private static final int RANK = 3;

    // The buffer's layout: the map, and then the driver's four arrays.
    private static final int SIZES = TensorMap.BYTES;
    private static final int STRIDES = SIZES + RANK * Long.BYTES;
    private static final int BOX = STRIDES + (RANK - 1) * Long.BYTES;
    private static final int STEPS = BOX + RANK * Integer.BYTES;

    private final Api api;
    private final MemorySegment buffer = Arena.ofAuto().allocate(STEPS + RANK * Integer.BYTES, TensorMap.BYTES);

    MapEncoder(Api api) {
        this.api = api;
        for (int axis = 0; axis < RANK; axis++) buffer.set(ValueLayout.JAVA_INT, STEPS + axis * Integer.BYTES, 1);
    }

    /** Writes the map for a launch's arguments to an offset of {@code target}. */
    void encode(TensorMap map, long[] arguments, MemorySegment target, long offset) {
        long[] given = new long[TensorMap.WORDS];
        for (int i = 0; i < given.length; i++) given[i] = arguments[map.words().get(i)];
        WarpGroups.Stack stack = new WarpGroups.Stack(given[1], given[2], given[3], given[4], given[5]);
        long[] numbers = {stack.length(), stack.lines(), stack.sheets(), stack.lineBytes(), stack.sheetBytes()};
        int bytes = map.box().elementBytes();
        int[] box = {Panels.LINE_BYTES / bytes, map.box().lines(), 1};
        MemorySegment.copy(numbers, 0, buffer, ValueLayout.JAVA_LONG, SIZES, numbers.length);
        MemorySegment.copy(box, 0, buffer, ValueLayout.JAVA_INT, BOX, RANK);
        long start = buffer.address();
        api.call(
                DriverCall.ENCODE_TENSOR_MAP,
                start,
                api.value(bytes == Byte.BYTES ? DriverConstant.MAP_OF_BYTES : DriverConstant.MAP_OF_SHORTS),
                RANK,
                given[0],
                start + SIZES,
                start + STRIDES,
                start + BOX,
                start + STEPS,
                api.value(DriverConstant.MAP_NOT_INTERLEAVED),
                api.value(DriverConstant.MAP_SWIZZLED),
                api.value(DriverConstant.MAP_FETCHES_256),
                api.value(DriverConstant.MAP_FILLS_ZEROS));
        MemorySegment.copy(buffer, 0, target, offset, api.value(DriverConstant.MAP_BYTES));
    }
}
