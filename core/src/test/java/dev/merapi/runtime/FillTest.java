package dev.merapi.runtime;

import static dev.merapi.error.ErrorCode.INVALID_SIZE;
import static dev.merapi.error.ErrorCode.INVALID_VALUE;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.merapi.kernel.DevicePtr;
import dev.merapi.testing.Features;
import dev.merapi.testing.OnEveryDevice;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

class FillTest {
    record Pixel(byte red, byte green, byte blue) {}

    record Body(double x, int id) {}

    @OnEveryDevice
    void patternsOfEveryWidthRepeatExactly(Context context) {
        SplittableRandom random = new SplittableRandom(1);
        for (int width = 1; width <= 32; width++) {
            for (int times : new int[] {1, 7, 70_001 / width}) {
                byte[] pattern = new byte[width];
                random.nextBytes(pattern);
                assertRepeats(context, pattern, times, random.nextInt(5));
            }
        }
    }

    @OnEveryDevice
    void patternsWithAShorterPeriodRepeatExactlyAtEveryOffset(Context context) {
        for (byte[] pattern : List.of(
                new byte[] {5, 5, 5},
                new byte[] {1, 2},
                new byte[] {1, 2, 1, 2, 1, 2},
                new byte[] {1, 2, 1},
                new byte[] {1, 2, 3, -4, 1, 2, 3, -4})) {
            for (int offset = 0; offset < 4; offset++) {
                for (int times = 0; times <= 4; times++) assertRepeats(context, pattern, times, offset);
            }
        }
    }

    private static void assertRepeats(Context context, byte[] pattern, int times, int offset) {
        byte[] expected = new byte[offset + times * pattern.length + 3];
        for (int i = 0; i < times * pattern.length; i++) expected[offset + i] = pattern[i % pattern.length];
        try (Allocation<Byte> memory = context.queue().allocate(byte.class, expected.length, MemoryKind.DEVICE)) {
            context.queue().fillPattern(memory.pointer().plus(offset), pattern, times);
            byte[] actual = new byte[expected.length];
            context.queue().copy(memory.pointer(), MemorySegment.ofArray(actual));
            assertArrayEquals(expected, actual, () -> Arrays.toString(pattern) + " " + times + " times at " + offset);
        }
    }

    @OnEveryDevice
    void valuesOfEveryTypeFillEveryKindOfMemory(Context context) {
        assertFills(context, boolean.class, true, false);
        assertFills(context, char.class, 'x', '\0');
        assertFills(context, float.class, -0f, 0f);
        assertFills(context, long.class, Long.MIN_VALUE + 5, 0L);
        assertFills(context, double.class, Math.PI, 0d);
        assertFills(
                context, Pixel.class, new Pixel((byte) 1, (byte) 2, (byte) 3), new Pixel((byte) 0, (byte) 0, (byte) 0));
        assertFills(context, Body.class, new Body(1.5, -2), new Body(0, 0));
    }

    private static <T> void assertFills(Context context, Class<T> type, T value, T zero) {
        for (MemoryKind kind : Features.kinds(context)) {
            try (Allocation<T> memory = context.queue().allocate(type, 9002, kind)) {
                DevicePtr<T> all = memory.pointer();
                context.queue().fill(all.plus(1), value, 9000);
                assertEquals(
                        List.of(zero, value, value, value, zero),
                        List.of(all.get(0), all.get(1), all.get(6000), all.get(9000), all.get(9001)));
            }
        }
    }

    @OnEveryDevice
    void aRectangleIsFilledAndNothingBesideIt(Context context) {
        for (int height : new int[] {0, 1, 2, 11}) {
            long[] expected = new long[13 * 12];
            for (int y = 0; y < height; y++) Arrays.fill(expected, 14 + 13 * y, 14 + 13 * y + 5, 0x0102030405060708L);
            DevicePtr<Long> image = context.queue()
                    .allocate(long.class, expected.length, MemoryKind.DEVICE)
                    .pointer();
            context.queue().fill2d(image.plus(14), 13, 0x0102030405060708L, 5, height);
            long[] actual = new long[expected.length];
            context.queue().copy(image, MemorySegment.ofArray(actual));
            assertArrayEquals(expected, actual);
        }
    }

    @OnEveryDevice
    void badFillsAreRefused(Context context) {
        CommandQueue queue = context.queue();
        DevicePtr<Integer> ints = Ints.zeros(context, 10);
        assertRefused(INVALID_SIZE, () -> queue.fill(ints, 1, 11), "overrun");
        assertRefused(INVALID_SIZE, () -> queue.fill(ints, 1, -1));
        assertRefused(INVALID_SIZE, () -> queue.fill2d(ints, 4, 1, 3, 3), "overrun");
        assertRefused(INVALID_VALUE, () -> queue.fill2d(ints, 2, 1, 3, 2), "pitch");
        assertRefused(INVALID_SIZE, () -> queue.fillPattern(ints, new byte[0], 1), "empty");
        assertRefused(INVALID_SIZE, () -> queue.fillPattern(ints, new byte[3], 1), "whole number");
        assertRefused(INVALID_SIZE, () -> queue.fillPattern(ints, new byte[4], Long.MAX_VALUE));
        assertThrows(NullPointerException.class, () -> queue.fill(ints, null, 1));
        assertArrayEquals(new int[10], Ints.download(context, ints, 10));
    }
}
