package dev.merapi.internal.runtime.lifetime;

import static dev.merapi.error.ErrorCode.INVALID_VALUE;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.driver.DriverContext;
import dev.merapi.internal.profile.Profiler;
import dev.merapi.internal.runtime.device.Counters;
import dev.merapi.internal.runtime.device.RuntimeDevice;

/** What all parts of one context share. Two things belong to one context if they have the same core. */
public final class ContextCore {
    public final RuntimeDevice device;
    public final DriverContext driver;
    public final Gate gate = new Gate();
    public final Loss loss = new Loss();
    public final Lifetimes lifetimes = new Lifetimes();
    public final Counters.Tally tally = new Counters.Tally();

    /**
     * The context's lock. It guards who uses what, in which order, and with which outcome. It is the last lock to be
     * taken, and is never held during a driver's call, a wait for a queue or user code.
     */
    public final Object lock = new Object();

    public ContextCore(RuntimeDevice device, DriverContext driver) {
        this.device = device;
        this.driver = driver;
    }

    public DeviceInfo info() {
        return device.info();
    }

    /** Whether a profile is being taken of this context. */
    public boolean isProfiled() {
        return Profiler.isOn() && !info().target().isIdle();
    }

    /** Refuses a kernel, a graph or the like of another context. */
    public void requireOwn(ContextCore owner, String noun) {
        if (owner.equals(this)) return;
        owner.gate.requireOpen();
        throw new ComputeException(INVALID_VALUE, "the " + noun + " belongs to another context");
    }
}
