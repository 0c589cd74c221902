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
    /** It is ordered as a write, but neither takes a fault nor leaves one, as when a vector moves with its stains. */
    ORDER_ONLY(false, true),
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
