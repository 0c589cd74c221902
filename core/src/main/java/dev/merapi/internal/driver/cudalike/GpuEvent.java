package dev.merapi.internal.driver.cudalike;

import dev.merapi.internal.driver.DriverEvent;

/** A recorded event. */
record GpuEvent(Api api, long handle) implements DriverEvent {
    @Override
    public boolean isDone() {
        return api.query(DriverCall.QUERY_EVENT, handle);
    }

    @Override
    public void await() {
        api.call(DriverCall.AWAIT_EVENT, handle);
    }

    @Override
    public long nanosSince(DriverEvent start) {
        float millis = Float.intBitsToFloat((int) api.get(DriverCall.ELAPSED_TIME, ((GpuEvent) start).handle, handle));
        return Math.round(millis * 1e6);
    }

    @Override
    public void close() {
        api.release(DriverCall.DESTROY_EVENT, handle);
    }
}
