package dev.merapi.internal.runtime.queue;

/** What a command may do with some memory. */
public enum Access {
    /** It only needs it to exist. */
    NONE(false, false),
    READ(true, false),
    /** It may write some of the bytes. */
    WRITE(false, true),
    UPDATE(true, true),
    /** It writes every byte. */
    OVERWRITE(false, true),
    /** It makes a vector. */
    CREATE(false, true),
    /** It takes the content to a new place, faults and all. That is ordered as a write, but spoils nothing. */
    MOVE(false, true),
    /** It counts as an update, but is not refused read-only memory. */
    UNKNOWN(true, true);

    private final boolean reads;
    private final boolean writes;

    Access(boolean reads, boolean writes) {
        this.reads = reads;
        this.writes = writes;
    }

    public boolean reads() {
        return reads;
    }

    public boolean writes() {
        return writes;
    }
}
