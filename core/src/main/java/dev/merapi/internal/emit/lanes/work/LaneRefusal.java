package dev.merapi.internal.emit.lanes.work;

import dev.merapi.internal.ir.Value;
import dev.merapi.internal.report.Location;

/** Code that only the scalar form can run. Its message says why, for a dump. */
@SuppressWarnings("serial") // never serialized
public final class LaneRefusal extends RuntimeException {
    public LaneRefusal(String reason) {
        super(reason, null, false, false);
    }

    /** A remark about an instruction, with its line if it has one. */
    public static String about(Value value, String remark) {
        Location at = value.location();
        return at == null ? remark : at.file() + ":" + at.line() + ": " + remark;
    }
}
