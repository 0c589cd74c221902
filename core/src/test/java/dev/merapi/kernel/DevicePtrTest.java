package dev.merapi.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Grid;
import dev.merapi.testing.OnEveryDevice;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** A pointer's length, its slices and its views, each on the host and in a kernel. */
class DevicePtrTest {
    record Tagged(short tag, int value) {}

    private static DevicePtr<Integer> tenInts(Context context) {
        return Buffers.of(context, int.class, IntStream.range(0, 10).boxed().toList());
    }

    private static byte byteAt(int index) {
        return (byte) (index * 37 + 11);
    }

    private static DevicePtr<Byte> bytes(Context context, int count) {
        return Buffers.of(
                context,
                byte.class,
                IntStream.range(0, count).mapToObj(DevicePtrTest::byteAt).toList());
    }

    private static <T> long inKernel(
            Context context, DevicePtr<T> pointer, DeviceFunction<DevicePtr<T>, Long> function) {
        return Buffers.fromEachThread(context, Grid.of(1), 1, long.class, _ -> function.apply(pointer))
                .getFirst();
    }

    private static <T> void assertGives(
            long expected, Context context, DevicePtr<T> pointer, DeviceFunction<DevicePtr<T>, Long> function) {
        assertThat(function.apply(pointer)).as("on the host").isEqualTo(expected);
        assertThat(inKernel(context, pointer, function)).as("in a kernel").isEqualTo(expected);
    }

    private static <T> List<ThrowingCallable> bothWays(
            Context context, DevicePtr<T> pointer, DeviceFunction<DevicePtr<T>, Long> function) {
        return List.of(() -> function.apply(pointer), () -> inKernel(context, pointer, function));
    }

    private static <T> void assertOutOfBounds(
            String message, Context context, DevicePtr<T> pointer, DeviceFunction<DevicePtr<T>, Long> function) {
        for (ThrowingCallable way : bothWays(context, pointer, function))
            assertThatThrownBy(way)
                    .isInstanceOf(IndexOutOfBoundsException.class)
                    .hasMessageStartingWith(message);
    }

    @OnEveryDevice
    void remainingCountsToTheEndOfTheBounds(Context context) {
        DevicePtr<Integer> data = tenInts(context);
        for (long step : new long[] {0, 3, 10, 11, -1, Long.MIN_VALUE}) {
            long expected = step < 0 || step > 10 ? 0 : 10 - step;
            assertGives(expected, context, data.plus(step), DevicePtr::remaining);
            assertGives(expected, context, data, pointer -> pointer.plus(step).remaining());
        }
        assertThat(DevicePtr.ofNull(int.class).remaining()).isZero();
    }

    @OnEveryDevice
    void aSliceReachesJustItsOwnElements(Context context) {
        DevicePtr<Integer> middle = tenInts(context).plus(4);
        for (long[] range : new long[][] {{0, 6}, {-4, 6}, {-2, -1}, {1, 3}, {6, 6}}) {
            long from = range[0];
            long to = range[1];
            assertGives(
                    to - from,
                    context,
                    middle,
                    pointer -> pointer.slice(from, to).remaining());
            assertGives(from, context, middle, pointer -> pointer.distanceTo(pointer.slice(from, to)));
            for (long index = -1; index <= to - from; index++) {
                long at = index;
                DeviceFunction<DevicePtr<Integer>, Long> read =
                        pointer -> (long) pointer.slice(from, to).get(at);
                if (at >= 0 && at < to - from) assertGives(4 + from + at, context, middle, read);
                else
                    assertOutOfBounds(
                            "Index " + at + " out of bounds for length " + (to - from), context, middle, read);
            }
        }
        assertOutOfBounds(
                "Index 2 out of bounds for length 2", context, middle.slice(1, 3), slice -> (long) slice.get(2));
    }

    @OnEveryDevice
    void aSliceBeyondTheBoundsIsRefused(Context context) {
        DevicePtr<Integer> middle = tenInts(context).plus(4);
        for (long[] range : new long[][] {{0, 7}, {-5, 0}, {2, 1}, {7, 7}, {0, Long.MAX_VALUE}, {Long.MIN_VALUE, 0}}) {
            long from = range[0];
            long to = range[1];
            assertOutOfBounds(
                    "Range [" + (4 + from) + ", " + (4 + to) + ") out of bounds for length 10",
                    context,
                    middle,
                    pointer -> pointer.slice(from, to).remaining());
        }
    }

    @OnEveryDevice
    void aViewReadsTheSameBytesAsAByteBufferDoes(Context context) {
        DevicePtr<Byte> data = bytes(context, 35);
        ByteBuffer expected = ByteBuffer.allocate(35).order(ByteOrder.LITTLE_ENDIAN);
        for (int i = 0; i < 35; i++) expected.put(byteAt(i));
        assertGives(
                expected.getLong(24),
                context,
                data,
                all -> all.plus(8).as(long.class).get(2));
        assertGives(expected.getShort(32), context, data, all ->
                (long) all.plus(2).as(Half.class).get(15).bits());
        assertGives(expected.getInt(16), context, data, all ->
                (long) all.plus(4).as(Tagged.class).get(1).value());
        assertGives(expected.get(13), context, data.as(int.class), ints ->
                (long) ints.plus(3).as(byte.class).get(1));
        assertGives(3, context, data, all -> all.plus(4).as(Tagged.class).remaining());
        assertGives(0, context, data, all -> all.minus(4).as(int.class).remaining());
        assertOutOfBounds("Index 8 out of bounds for length 8", context, data, all ->
                (long) all.as(int.class).get(8));
        assertOutOfBounds("Index -1 out of bounds", context, data, all ->
                (long) all.plus(4).as(int.class).get(-1));
    }

    @OnEveryDevice
    void aWriteThroughAViewIsSeenThroughThePointer(Context context) {
        DevicePtr<Float> data = Buffers.zeros(context, float.class, 2);
        DevicePtr<Integer> bits = data.as(int.class);
        int two = Float.floatToIntBits(2);
        context.queue().launch(Grid.of(1), _ -> {
            data.set(0, 1f);
            bits.set(0, two);
            data.set(1, data.get(0) + 1);
            data.as(short.class).set(0, (short) 1);
        });
        assertThat(Buffers.read(context, data)).containsExactly(Float.intBitsToFloat(two + 1), 3f);
    }

    @OnEveryDevice
    void sharedMemoryHasSlicesAndViews(Context context) {
        List<Integer> found = Buffers.fromEachThread(context, Grid.blocks(1, 8), 8, int.class, t -> {
            DevicePtr<Integer> words = t.shared(int.class, 4);
            words.slice(2, 4).as(byte.class).set(t.threadIndex(), (byte) (t.threadIndex() + 1));
            t.barrier();
            return words.get(2 + t.threadIndex() % 2);
        });
        assertThat(found)
                .isEqualTo(IntStream.range(0, 8)
                        .mapToObj(i -> i % 2 == 0 ? 0x04030201 : 0x08070605)
                        .toList());
    }

    @OnEveryDevice
    void aMisalignedViewIsRefused(Context context) {
        for (ThrowingCallable way : bothWays(
                context, bytes(context, 32).plus(6), odd -> odd.as(Tagged.class).remaining())) {
            assertThatThrownBy(way)
                    .isInstanceOfSatisfying(
                            ComputeException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.INVALID_VALUE))
                    .hasMessageContaining(
                            "not aligned for Tagged(short, int): its address is 2 more than a multiple of 4");
        }
    }

    @OnEveryDevice
    void aViewNeedsAnElementType(Context context) {
        for (ThrowingCallable way : bothWays(
                context, bytes(context, 32), all -> all.as(Object.class).remaining())) {
            assertThatThrownBy(way)
                    .isInstanceOfSatisfying(
                            ComputeException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.UNSUPPORTED_TYPE));
        }
    }
}
