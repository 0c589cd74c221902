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
        if (headroom.beginRequest(bytes)) {
            looks++;
            if (headroom.isShort(() -> TOTAL)) shortages++;
            headroom.postpone();
        }
        headroom.add(bytes);
        headroom.endRequest(bytes);
    }

    private void free(long bytes) {
        headroom.beginFree(bytes);
        headroom.endFree(bytes);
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
            free(400);
        }
        assertThat(shortages).isOne();
    }

    @Test
    void aCardThatWasEmptiedIsWatchedAgain() {
        for (int round = 1; round <= 3; round++) {
            take(TOTAL - 1);
            free(TOTAL - 1);
            assertThat(shortages).isEqualTo(round);
        }
    }

    @Test
    void aBlockThatTheDriverAlreadyCallsFreeMakesNoRoomASecondTime() {
        take(3000);
        headroom.beginFree(600);
        assertThat(headroom.isShort(() -> 650)).isFalse();
        headroom.endFree(600);
        assertThat(headroom.beginRequest(690)).isTrue();
    }

    @Test
    void aHugeRequestThatWasRefusedLeavesTheCardWatched() {
        take(1000);
        assertThat(headroom.beginRequest(TOTAL)).isTrue();
        headroom.postpone();
        headroom.endRequest(TOTAL);
        take(TOTAL - 1001);
        assertThat(shortages).isOne();
    }

    @Test
    void whileOneThreadCollectsTheOthersDoNotGoOn() {
        take(TOTAL - 500);
        assertThat(headroom.beginRequest(200)).isTrue();
        assertThat(headroom.isShort(() -> 500)).isTrue();
        assertThat(headroom.beginRequest(1)).isTrue();
    }
}
