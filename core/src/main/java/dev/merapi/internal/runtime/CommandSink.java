package dev.merapi.internal.runtime;

import static dev.merapi.error.ErrorCode.INVALID_SIZE;
import static dev.merapi.error.ErrorCode.INVALID_VALUE;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.profile.Activity;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.kernel.KernelBody;
import dev.merapi.runtime.Commands;
import dev.merapi.runtime.Grid;
import dev.merapi.runtime.Kernel;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** Checks launches, copies and fills, and turns them into commands for a queue or a graph. */
public abstract sealed class CommandSink implements Commands permits RuntimeQueue, GraphRecorder {
    /** How much of a wide pattern the host writes, before the device doubles it. */
    private static final int SEED_BYTES = 16 << 10;

    final RuntimeContext context;

    CommandSink(RuntimeContext context) {
        this.context = context;
    }

    abstract void submit(Command command);

    abstract void requireOpen();

    /** Device memory that holds these bytes for the commands that follow, until {@link #release}. */
    abstract Use snapshot(MemorySegment bytes);

    abstract void release(Use snapshot);

    @Override
    public final void launch(Grid grid, KernelBody body) {
        launch(GridShape.of(grid), BlockShape.ANY, Objects.requireNonNull(body, "body"));
    }

    final void launch(GridShape grid, BlockShape shape, KernelBody body) {
        try (var _ = context.gate.enter()) {
            LambdaKernel.launch(this, grid, shape, body);
        }
    }

    @Override
    public final void launch(Grid grid, Kernel kernel) {
        GridShape shape = GridShape.of(grid);
        RuntimeKernel own = (RuntimeKernel) Objects.requireNonNull(kernel, "kernel");
        try (var _ = context.gate.enter()) {
            context.requireOwn(own.context, "kernel");
            own.launch(this, shape);
        }
    }

    @Override
    public <T> void copy(DevicePtr<T> source, DevicePtr<T> target, long count) {
        try (var _ = context.gate.enter()) {
            requireOpen();
            requireSameType(Pointer.of(source), Pointer.of(target));
            Use from = Extents.of(context, Pointer.of(source), count, false);
            Use to = Extents.of(context, Pointer.of(target), count, true);
            if (Extents.overlap(from, to)) throw overlap(source, target);
            if (count > 0) submit(Command.copy(from, to));
        }
    }

    @Override
    public final <T> void copy2d(
            DevicePtr<T> source, long sourcePitch, DevicePtr<T> target, long targetPitch, long width, long height) {
        try (var _ = context.gate.enter()) {
            requireOpen();
            requireSameType(Pointer.of(source), Pointer.of(target));
            Use from = Extents.ofRows(context, Pointer.of(source), sourcePitch, width, height, false);
            Use to = Extents.ofRows(context, Pointer.of(target), targetPitch, width, height, true);
            if (to.bytes() == 0) return;
            long size = Pointer.of(source).type().bytes();
            // One row's pitch is unchecked, and may be more than a driver takes.
            long fromPitch = (height == 1 ? width : sourcePitch) * size;
            long toPitch = (height == 1 ? width : targetPitch) * size;
            if (Extents.overlap(from, to)
                    && Extents.rowsOverlap(from.address(), fromPitch, to.address(), toPitch, width * size, height)) {
                throw overlap(source, target);
            }
            copyRows(from, fromPitch, to, toPitch, width * size, height);
        }
    }

    private void copyRows(Use from, long fromPitch, Use to, long toPitch, long rowBytes, long rows) {
        submit(Command.of(
                new Activity.Copy("2-D", rowBytes * rows),
                queue -> queue.copy2d(to.address(), toPitch, from.address(), fromPitch, rowBytes, rows),
                from,
                to));
    }

    static void requireSameType(Pointer<?> source, Pointer<?> target) {
        if (!source.type().equals(target.type())) {
            throw new ComputeException(INVALID_VALUE, "cannot copy " + source.type() + " to " + target.type());
        }
    }

    private static ComputeException overlap(DevicePtr<?> source, DevicePtr<?> target) {
        return new ComputeException(
                INVALID_VALUE, "the copy's source " + source + " and its target " + target + " overlap");
    }

    @Override
    public final <T> void fill(DevicePtr<T> target, T value, long count) {
        fill2d(target, count, value, count, 1);
    }

    @Override
    public final <T> void fill2d(DevicePtr<T> target, long pitch, T value, long width, long height) {
        ElementType<T> type = Pointer.of(target).type();
        byte[] pattern = new byte[type.bytes()];
        type.write(MemorySegment.ofArray(pattern), 0, value);
        try (var _ = context.gate.enter()) {
            requireOpen();
            Use all = Extents.ofRows(context, Pointer.of(target), pitch, width, height, true);
            if (height <= 1 || pitch == width || width == 0) {
                repeat(all, pattern);
                return;
            }
            all.verify();
            long rowBytes = width * type.bytes();
            long pitchBytes = pitch * type.bytes();
            repeat(all.part(0, rowBytes), pattern);
            for (long done = 1; done < height; done *= 2) {
                long rows = Math.min(done, height - done);
                long span = (rows - 1) * pitchBytes + rowBytes;
                copyRows(all.part(0, span), pitchBytes, all.part(done * pitchBytes, span), pitchBytes, rowBytes, rows);
            }
        }
    }

    @Override
    public final void fillPattern(DevicePtr<?> target, byte[] pattern, long times) {
        if (pattern.length == 0) throw new ComputeException(INVALID_SIZE, "the pattern is empty");
        if (times < 0 || times > Long.MAX_VALUE / pattern.length) {
            throw new ComputeException(INVALID_SIZE, "a pattern cannot be repeated " + times + " times");
        }
        try (var _ = context.gate.enter()) {
            requireOpen();
            repeat(Extents.ofBytes(context, Pointer.of(target), times * pattern.length, true), pattern.clone());
        }
    }

    /** Drivers fill with 1, 2 or 4 bytes. Any other pattern is copied in, and then doubled. */
    private void repeat(Use target, byte[] pattern) {
        if (target.bytes() == 0) return;
        for (int width = Integer.BYTES; width > 0; width /= 2) {
            if ((target.address() | target.bytes()) % width == 0 && hasPeriod(pattern, width)) {
                int bits = 0;
                for (int i = 0; i < width; i++)
                    bits |= Byte.toUnsignedInt(pattern[i % pattern.length]) << (Byte.SIZE * i);
                submit(Command.fill(target, bits, width));
                return;
            }
        }
        target.verify();
        byte[] seed = new byte
                [(int) Math.min(target.bytes(), Math.ceilDiv(SEED_BYTES, pattern.length) * (long) pattern.length)];
        for (int i = 0; i < seed.length; i += pattern.length) System.arraycopy(pattern, 0, seed, i, pattern.length);
        Use source = snapshot(MemorySegment.ofArray(seed));
        try {
            submit(Command.copy(source, target.part(0, seed.length)));
        } finally {
            release(source);
        }
        for (long done = seed.length; done < target.bytes(); done *= 2) {
            long bytes = Math.min(done, target.bytes() - done);
            submit(Command.copy(target.part(0, bytes), target.part(done, bytes)));
        }
    }

    /** Whether the endless repetition of a pattern also repeats after {@code period} bytes. */
    private static boolean hasPeriod(byte[] pattern, int period) {
        for (int i = 0; i < pattern.length; i++) {
            if (pattern[i] != pattern[(i + period) % pattern.length]) return false;
        }
        return true;
    }
}
