package dev.merapi.array;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.runtime.Context;
import java.util.function.ToIntFunction;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** An array of ints, with what the host says that it holds. */
@SuppressWarnings("ArrayRecordComponent") // never compared
record Twin(DeviceArray<Integer> array, int[] shape, int[] elements) {
    static long[] longs(int[] numbers) {
        return IntStream.of(numbers).asLongStream().toArray();
    }

    static int sizeOf(int[] shape) {
        return IntStream.of(shape).reduce(1, Math::multiplyExact);
    }

    static Twin random(Context context, Trash trash, RandomGenerator random, int... shape) {
        int[] elements = random.ints(sizeOf(shape), -1000, 1000).toArray();
        return new Twin(DeviceArray.of(trash.add(DeviceVector.of(context, elements)), longs(shape)), shape, elements);
    }

    static int[] placeOf(int[] shape, int index) {
        int[] place = new int[shape.length];
        int rest = index;
        for (int axis = shape.length - 1; axis >= 0; axis--) {
            place[axis] = rest % shape[axis];
            rest /= shape[axis];
        }
        return place;
    }

    /** The element at the last coordinates of a place, with an axis of size 1 repeated. */
    int at(int... place) {
        int index = 0;
        for (int axis = 0; axis < shape.length; axis++)
            index = index * shape[axis] + (shape[axis] == 1 ? 0 : place[place.length - shape.length + axis]);
        return elements[index];
    }

    static Twin of(DeviceArray<Integer> array, int[] shape, ToIntFunction<int[]> element) {
        return new Twin(
                array,
                shape,
                IntStream.range(0, sizeOf(shape))
                        .map(i -> element.applyAsInt(placeOf(shape, i)))
                        .toArray());
    }

    Twin permuted(int... axes) {
        return of(
                array.permuted(axes),
                IntStream.of(axes).map(axis -> shape[axis]).toArray(),
                place -> {
                    int[] old = new int[place.length];
                    for (int i = 0; i < axes.length; i++) old[axes[i]] = place[i];
                    return at(old);
                });
    }

    Twin slice(int axis, int from, int to) {
        int[] smaller = shape.clone();
        smaller[axis] = to - from;
        return of(array.slice(axis, from, to), smaller, place -> {
            place[axis] += from;
            return at(place);
        });
    }

    Twin reshaped(int... other) {
        return new Twin(array.reshaped(longs(other)), other, elements);
    }

    Twin minus(Twin other, int... both) {
        return of(array.zip(other.array, (a, b) -> a - b), both, place -> at(place) - other.at(place));
    }

    Twin sum(int axis) {
        int[] kept = IntStream.range(0, shape.length)
                .filter(i -> i != axis)
                .map(i -> shape[i])
                .toArray();
        return of(
                array.reduce(axis, 5, Integer::sum),
                kept,
                place -> 5 + IntStream.of(line(axis, place)).sum());
    }

    /** The elements along an axis, at a place of the others. */
    int[] line(int axis, int[] place) {
        int[] whole = new int[shape.length];
        System.arraycopy(place, 0, whole, 0, axis);
        System.arraycopy(place, axis, whole, axis + 1, place.length - axis);
        return IntStream.range(0, shape[axis])
                .map(i -> {
                    whole[axis] = i;
                    return at(whole);
                })
                .toArray();
    }

    /** The product of two matrices. */
    Twin times(Twin other) {
        return of(
                Matrices.multiply(array, other.array, int.class),
                new int[] {shape[0], other.shape[1]},
                place -> IntStream.range(0, shape[1])
                        .map(k -> at(place[0], k) * other.at(k, place[1]))
                        .sum());
    }

    void check() {
        assertArrayEquals(longs(shape), array.shape());
        assertArrayEquals(elements, array.flat().toIntArray(), array::toString);
    }
}
