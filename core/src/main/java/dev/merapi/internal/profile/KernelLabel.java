package dev.merapi.internal.profile;

import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.report.Location;
import dev.merapi.internal.report.UserCode;

/**
 * How a profile names a kernel.
 *
 * @param source the file and line of the user's first code in it, such as {@code Main.java:12}; empty if it has none
 */
public record KernelLabel(String name, String source) {
    /** Finds the user's lambda, which an algorithm's kernel has inlined somewhere in its own code. */
    public static KernelLabel of(Procedure kernel) {
        for (Value value : kernel.instructions()) {
            Location outermost = null;
            for (Location at = value.location(); at != null; at = at.caller()) {
                if (UserCode.isUsers(at.className())) outermost = at;
            }
            if (outermost != null) return new KernelLabel(kernel.name(), outermost.file() + ":" + outermost.line());
        }
        return new KernelLabel(kernel.name(), "");
    }

    
}
