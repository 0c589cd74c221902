package dev.merapi.internal.runtime.heap;

/**
 * Tells when a card's memory is nearly used up. On Windows and WSL the driver refuses nothing then, but spills to the
 * host's memory, where kernels crawl. The driver is asked only when the count of bytes has grown by a step.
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
    private long lookAbove;

    Headroom(long total) {
        this.total = total;
        this.lookAbove = total / STEP;
    }

    synchronized void add(long bytes) {
        used += bytes;
        lookAbove = Math.min(lookAbove, used + total / SLACK);
    }

    /** Whether it is time to look, before so many more bytes are taken. */
    synchronized boolean isDue(long bytes) {
        return used + bytes > lookAbove;
    }

    /** The driver's figure takes in the desktop and other processes. */
    synchronized boolean isShortOf(long bytes, long driversFreeBytes) {
        postpone(bytes);
        return Math.min(driversFreeBytes, total - used) - bytes < total / MARGIN;
    }

    /** The next look comes a step after so many more bytes. */
    synchronized void postpone(long bytes) {
        lookAbove = used + bytes + total / STEP;
    }
}
