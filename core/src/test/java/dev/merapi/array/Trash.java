package dev.merapi.array;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.internal.runtime.RuntimeContext;
import dev.merapi.internal.runtime.device.Counters;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.runtime.Context;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** The vectors of a test, which close together. */
final class Trash implements AutoCloseable {
    private final List<DeviceVector<?>> vectors = new ArrayList<>();

    static Counters cost(Context context, Runnable operation) {
        Counters before = RuntimeContext.of(context).counters();
        operation.run();
        context.queue().finish();
        return RuntimeContext.of(context).counters().since(before);
    }

    <T> DeviceVector<T> add(DeviceVector<T> vector) {
        vectors.add(vector);
        return vector;
    }

    <T> DeviceArray<T> zeros(Context context, Class<T> type, long... shape) {
        return DeviceArray.of(
                add(DeviceVector.allocate(context, type, LongStream.of(shape).reduce(1, Math::multiplyExact))), shape);
    }

    <T> DeviceArray<T> tabulate(Context context, DeviceFunction<Long, T> element, long... shape) {
        long size = LongStream.of(shape).reduce(1, Math::multiplyExact);
        return DeviceArray.of(add(DeviceRange.tabulate(context, size, element).toVector()), shape);
    }

    @Override
    public void close() {
        vectors.forEach(DeviceVector::close);
    }
}
