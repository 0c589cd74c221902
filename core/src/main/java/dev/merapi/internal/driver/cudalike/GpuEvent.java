package dev.merapi.internal.driver.cudalike;

import dev.merapi.internal.driver.DriverEvent;

/** A recorded event. */
record GpuEvent(Api api, long handle) implements DriverEvent {
    @Override
    public boolean isDone() {
        return api.query(Call.QUERY_EVENT, handle);
    }

    @Override
    public void await() {
        api.call(Call.AWAIT_EVENT, handle);
    }

    @Override
    public long nanosSince(DriverEvent start) {
        float millis = Float.intBitsToFloat((int) api.get(Call.ELAPSED_TIME, ((GpuEvent) start).handle, handle));
        return Math.round(millis * 1e6);
    }

    @Override
    public void close() {
        api.release(Call.DESTROY_EVENT, handle);
    }
}
