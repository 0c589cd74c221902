package dev.merapi.internal.runtime.memory;

import static dev.merapi.error.ErrorCode.INVALID_VALUE;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.driver.Placement;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.profile.Activity;
import dev.merapi.internal.runtime.queue.Access;
import dev.merapi.internal.runtime.queue.Command;
import dev.merapi.internal.runtime.queue.Encoder;
import dev.merapi.internal.runtime.queue.Use;

/** Checks copies, and turns them into commands. */
public final class Copies {
    private Copies() {}

    /** {@code count} elements within one context. */
    public static void elements(Memories memories, Encoder out, Pointer<?> source, Pointer<?> target, long count) {
        requireSameType(source, target);
        Use from = Extents.of(memories, source, count, Access.READ);
        Use to = Extents.of(memories, target, count, Access.OVERWRITE);
        if (from.overlaps(to)) throw overlap(source, target);
        if (count > 0) out.submit(bytes(from, to));
    }

    /** A rectangle within one context. */
    public static void rectangle(
            Memories memories,
            Encoder out,
            Pointer<?> source,
            long sourcePitch,
            Pointer<?> target,
            long targetPitch,
            long width,
            long height) {
        requireSameType(source, target);
        Use from = Extents.ofRows(memories, source, sourcePitch, width, height, Access.READ);
        Use to = Extents.ofRows(memories, target, targetPitch, width, height, Access.OVERWRITE);
        if (to.bytes() == 0) return;
        long size = source.type().bytes();
        // One row's pitch is unchecked, and may be more than a driver takes.
        long fromPitch = (height == 1 ? width : sourcePitch) * size;
        long toPitch = (height == 1 ? width : targetPitch) * size;
        if (from.overlaps(to)
                && Extents.rowsOverlap(from.address(), fromPitch, to.address(), toPitch, width * size, height)) {
            throw overlap(source, target);
        }
        out.submit(rows(from, fromPitch, to, toPitch, width * size, height));
    }

    public static Command bytes(Use source, Use target) {
        boolean up = Memory.of(source).placement == Placement.HOST;
        boolean down = Memory.of(target).placement == Placement.HOST;
        String kind = up ? (down ? "host to host" : "host to device") : (down ? "device to host" : "device to device");
        return Command.of(
                new Activity.Copy(kind, source.bytes()),
                (queue, uses) -> queue.copy(uses[1].address(), uses[0].address(), uses[0].bytes()),
                source.with(Access.READ),
                target.with(Access.OVERWRITE));
    }

    static Command rows(Use from, long fromPitch, Use to, long toPitch, long rowBytes, long rows) {
        return Command.of(
                new Activity.Copy("2-D", rowBytes * rows),
                (queue, uses) -> queue.copy2d(uses[1].address(), toPitch, uses[0].address(), fromPitch, rowBytes, rows),
                from,
                to);
    }

    static Command upload(long source, Use target) {
        return Command.of(
                new Activity.Copy("host to device", target.bytes()),
                (queue, uses) -> queue.copy(uses[0].address(), source, uses[0].bytes()),
                target);
    }

    static Command download(Use source, long target) {
        return Command.of(
                new Activity.Copy("device to host", source.bytes()),
                (queue, uses) -> queue.copy(target, uses[0].address(), uses[0].bytes()),
                source);
    }

    static void requireSameType(Pointer<?> source, Pointer<?> target) {
        if (!source.type().equals(target.type())) {
            throw new ComputeException(INVALID_VALUE, "cannot copy " + source.type() + " to " + target.type());
        }
    }

    private static ComputeException overlap(Pointer<?> source, Pointer<?> target) {
        return new ComputeException(
                INVALID_VALUE, "the copy's source " + source + " and its target " + target + " overlap");
    }
}
