package dev.merapi.internal.driver.opencl;

import dev.merapi.internal.driver.DriverEvent;
import dev.merapi.internal.driver.ffi.Scratch;

/** A command's event. Closing gives back one reference. */
record ClEvent(Cl cl, long handle) implements DriverEvent {
    @Override
    public boolean isDone() {
        int status =
                (int) cl.number(ClCall.EVENT_INFO, ClConstant.EVENT_COMMAND_EXECUTION_STATUS, Integer.BYTES, handle);
        Cl.checkWork(ClCall.EVENT_INFO, status);
        return status == ClConstant.COMPLETE.value;
    }

    @Override
    public void await() {
        try (Scratch scratch = new Scratch()) {
            Cl.checkWork(ClCall.AWAIT_EVENTS, (int) cl.raw(ClCall.AWAIT_EVENTS, 1, scratch.words(handle)));
        }
    }

    @Override
    public long nanosSince(DriverEvent start) {
        return end() - ((ClEvent) start).end();
    }

    private long end() {
        return cl.number(ClCall.EVENT_TIME, ClConstant.PROFILING_COMMAND_END, Long.BYTES, handle);
    }

    @Override
    public void close() {
        cl.raw(ClCall.RELEASE_EVENT, handle);
    }
}
