package dev.merapi.internal.emit;

import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.report.Location;
import dev.merapi.internal.report.UserCode;
import dev.merapi.kernel.Atomics;

/** Tells the atomics that may meet the host's memory from those of the library's algorithms, which have scratch on the device. */
public final class HostAtomics {
    private HostAtomics() {}

    /** Whether an atomic may be on memory that the host has. */
    public static boolean mayReachHost(Space space, Value atomic) {
        Location at = atomic.location();
        if (space != Space.GLOBAL || at == null) return space == Space.GLOBAL;
        for (; at != null; at = at.caller()) {
            if (at.className().equals(Atomics.class.getName()) || UserCode.isUsers(at.className())) return true;
        }
        return false;
    }

    /** Whether an atomic needs the system's scope, and not only the device's. */
    public static boolean needsSystemScope(Target target, Space space, Value atomic) {
        return target.has(Target.Feature.HOST_ATOMICS) && mayReachHost(space, atomic);
    }
}
