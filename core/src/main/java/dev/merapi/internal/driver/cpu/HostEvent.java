package dev.merapi.internal.driver.cpu;

import dev.merapi.internal.driver.DriverEvent;

/** A point in a host queue. */
final class HostEvent implements DriverEvent {
    private final CommandRunner timeline;
    private final long ticket;
    private volatile long nanos;

    HostEvent(CommandRunner timeline, boolean timed) {
        this.timeline = timeline;
        this.ticket = timed ? timeline.submit(() -> nanos = System.nanoTime(), true) : timeline.latest();
    }

    @Override
    public boolean isDone() {
        return timeline.isDone(ticket);
    }

    @Override
    public void await() {
        timeline.await(ticket);
    }

    void awaitQuietly() {
        timeline.awaitQuietly(ticket);
    }

    @Override
    public long nanosSince(DriverEvent start) {
        return nanos - ((HostEvent) start).nanos;
    }

    @Override
    public void close() {}
}
