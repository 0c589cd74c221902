package dev.merapi.internal.runtime.fault;

/** One listener's need to hear of a fault. Once it has, the memory that waited for that is no longer spoilt. */
final class Notice {
    final Fault fault;
    private long heardAt = Long.MAX_VALUE;

    Notice(Fault fault) {
        this.fault = fault;
    }

    void hear(long epoch) {
        heardAt = epoch;
    }

    boolean isHeardBy(long epoch) {
        return heardAt <= epoch;
    }

    boolean isHeard() {
        return heardAt != Long.MAX_VALUE;
    }
}
