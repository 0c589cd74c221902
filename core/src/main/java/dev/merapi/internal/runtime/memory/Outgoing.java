package dev.merapi.internal.runtime.memory;

import java.lang.foreign.MemorySegment;

/**
 * Bytes that several threads make at once, a chunk at a time, right where a transfer wants them.
 *
 * @param chunk the size of all chunks but the last, which is at most {@link Staging#CHUNK}
 * @param threads how many are worth waking
 */
public record Outgoing(long bytes, long chunk, long threads, Maker maker) {
    /** It runs inside the gate with a buffer in hand, so it must run none of the user's code. */
    public interface Maker {
        /** Sets every byte of a segment, to those from an offset on. */
        void make(long offset, MemorySegment chunk);
    }

    long chunks() {
        return Math.ceilDiv(bytes, chunk);
    }

    long bytesAt(long offset) {
        return Math.min(chunk, bytes - offset);
    }

    /** Makes them all in a segment that any thread may write. */
    void makeIn(MemorySegment target) {
        Crew.share(chunks(), threads, turns -> {
            for (long turn = turns.getAsLong(); turn >= 0; turn = turns.getAsLong()) {
                long at = turn * chunk;
                maker.make(at, target.asSlice(at, bytesAt(at)));
            }
        });
    }
}
