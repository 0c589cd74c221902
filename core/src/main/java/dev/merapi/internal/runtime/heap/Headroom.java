package dev.merapi.internal.runtime.heap;

import java.util.function.LongSupplier;

/**
 * Tells when a card's memory is nearly used up. On Windows and WSL the driver refuses nothing then, but spills to the
 * host's memory, where kernels crawl. The driver is asked only when the count of bytes has grown by a step.
 *
 * <p>While a thread is in the driver, nobody knows whether the card holds its block. Such bytes are taken in whichever
 * way makes the next look come sooner.
 */
final class Headroom {
    /** The part of the card that should stay free. */
    private static final int MARGIN = 16;

    /** The part of the card by which the count grows between two looks. */
    private static final int STEP = 64;

    /** A program whose live memory fills the card is not collected for each block that it frees and takes again. */
    private static final int SLACK = 8;

    private final long total;
    private long used;

    /** What threads have asked for, and not yet got. */
    private long arriving;

    /** The part of the used bytes that the driver is freeing. */
    private long leaving;

    private long lookAbove;

    Headroom(long total) {
        this.total = total;
        this.lookAbove = total / STEP;
    }

    /** Notes a request until {@link #endRequest}, and tells whether it is time to look before it is made. */
    synchronized boolean beginRequest(long bytes) {
        arriving += bytes;
        return used + arriving > lookAbove;
    }

    synchronized void endRequest(long bytes) {
        arriving -= bytes;
        takeUpSlack();
    }

    synchronized void add(long bytes) {
        used += bytes;
    }

    synchronized void beginFree(long bytes) {
        leaving += bytes;
    }

    synchronized void endFree(long bytes) {
        leaving -= bytes;
        used -= bytes;
        takeUpSlack();
    }

    private void takeUpSlack() {
        lookAbove = Math.min(lookAbove, used + arriving + total / SLACK);
    }

    /**
     * Looks whether the requests would leave too little. The driver's figure takes in the desktop and other processes,
     * and is read under the lock so that it goes with the counts. A shortage stays due, for other threads too.
     */
    synchronized boolean isShort(LongSupplier driversFreeBytes) {
        if (Math.min(driversFreeBytes.getAsLong(), total - used) - arriving < total / MARGIN) return true;
        postpone();
        return false;
    }

    /** The next look comes a step after the present requests. */
    synchronized void postpone() {
        lookAbove = used - leaving + arriving + total / STEP;
    }
}
