package dev.merapi.internal.primitive.array;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class AxesTest {
    @Test
    void theReciprocalDividesEveryIndexExactly() {
        SplittableRandom random = new SplittableRandom(21);
        for (int round = 0; round < 20_000; round++) {
            long size = Math.max(
                    1,
                    round % 2 == 0
                            ? random.nextLong() >>> random.nextInt(1, 64)
                            : (1L << random.nextInt(63)) + random.nextInt(-1, 2));
            long multiple = (random.nextLong() >>> 1) / size * size;
            for (long index : new long[] {multiple, Math.max(0, multiple - 1), Long.MAX_VALUE})
                assertEquals(
                        Link.of(index % size, index / size),
                        Axes.of(size, Long.MAX_VALUE).placeOf(index));
        }
    }
}
