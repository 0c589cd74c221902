package dev.merapi.internal.runtime.heap;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeadroomTest {
    private static final long TOTAL = 6400;

    private final Headroom headroom = new Headroom(TOTAL);
    private int looks;
    private int shortages;

    /** The driver calls the whole card free, so only the count can tell. */
    private void take(long bytes) {
        if (headroom.isDue(bytes)) {
            looks++;
            if (headroom.isShortOf(bytes, TOTAL)) shortages++;
        }
        headroom.add(bytes);
    }

    @Test
    void smallAllocationsSeldomAskTheDriverAndFindTheCardShortOnlyNearItsEnd() {
        for (int i = 0; i < TOTAL * 15 / 16; i++) take(1);
        assertThat(shortages).isZero();
        for (int i = 0; i < TOTAL / 32; i++) take(1);
        assertThat(shortages).isPositive();
        assertThat(looks).isLessThan(64);
    }

    @Test
    void aFullCardIsNotCollectedForEachBlockThatComesAndGoes() {
        take(TOTAL - 500);
        for (int i = 0; i < 100; i++) {
            take(400);
            headroom.add(-400);
        }
        assertThat(shortages).isOne();
    }

    @Test
    void aCardThatWasEmptiedIsWatchedAgain() {
        for (int round = 1; round <= 3; round++) {
            take(TOTAL - 1);
            headroom.add(1 - TOTAL);
            assertThat(shortages).isEqualTo(round);
        }
    }
}
