package dev.merapi.internal.algorithm;

import dev.merapi.algorithm.DeviceSpan;
import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Stored;
import dev.merapi.internal.runtime.memory.Memory;
import java.util.Objects;

/**
 * A span as it is at one moment, about to be written.
 *
 * @param role what an error calls it
 */
public record Destination<T>(Stored<T> stored, Footprint footprint, String role) implements Footprint.Holder {
    public static <T> Destination<T> of(DeviceSpan<T> span) {
        return of(span, "the target");
    }

    public static <T> Destination<T> ofKeys(DeviceSpan<T> span) {
        return of(span, "the keys' target");
    }

    public static <T> Destination<T> ofValues(DeviceSpan<T> span, Destination<?> keys) {
        return of(span, "the values' target").besides(keys);
    }

    static <T> Destination<T> of(DeviceSpan<T> span, String role) {
        Span<T> own = (Span<T>) Objects.requireNonNull(span, "target");
        Pointer<T> all = own.pointer();
        Pointer<T> pointer = Memory.operand(all, all.length());
        return new Destination<>(
                Stored.of(pointer, pointer.length()), new Footprint(pointer, own.queue(), true, own.isMoved()), role);
    }

    public long size() {
        return stored.pointer().length();
    }

    @Override
    public Footprint[] footprints() {
        return new Footprint[] {footprint};
    }

    Destination<T> first(long count) {
        Pointer<T> part = stored.pointer().first(count);
        return new Destination<>(
                Stored.of(part, count), new Footprint(part, footprint.queue(), true, footprint.moved()), role);
    }

    public Destination<T> sized(long expected) {
        if (size() != expected) throw misfit(expected);
        return this;
    }

    /** As the second target of a call. */
    Destination<T> besides(Destination<?> first) {
        if (!footprint.overlaps(first.footprint)) return this;
        throw new ComputeException(
                ErrorCode.INVALID_VALUE, role + " overlaps " + first.role + "; give each its own memory");
    }

    /** Refuses any overlap. */
    public Destination<T> apartFrom(Footprint.Holder other) {
        for (Footprint each : other.footprints()) {
            if (footprint.overlaps(each)) throw overlap("this operation does not work in place");
        }
        return this;
    }

    /** Refuses any overlap but that of an element with its own result. */
    public Destination<T> inStepWith(Footprint.Holder other) {
        for (Footprint each : other.footprints()) {
            if (footprint.overlaps(each) && !footprint.movesWith(each)) {
                throw overlap("a result would overwrite an element that another result needs");
            }
        }
        return this;
    }

    void requireRoomFor(long results) {
        if (results > size()) throw misfit(results);
    }

    private ComputeException misfit(long results) {
        return Sizes.invalid(role + " has " + size() + " elements, and the result has " + results);
    }

    private ComputeException overlap(String reason) {
        return new ComputeException(
                ErrorCode.INVALID_VALUE,
                role + " overlaps another range of the call, and " + reason
                        + "; write to other memory, or copy the input with toVector()");
    }
}
