package dev.merapi.internal.runtime.fault;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.kernel.Invocation;
import dev.merapi.internal.report.Location;
import dev.merapi.internal.report.Reports;
import dev.merapi.internal.report.StatusBlock;
import dev.merapi.internal.report.UserCode;
import java.lang.reflect.Constructor;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives a kernel's exception the line and the thread in its message, and the kernel's frames in its stack trace. */
public final class KernelFaults {
    private KernelFaults() {}

    /** A compiled kernel's fault. Each throw gets an exception of its own. */
    public static Fault of(Reports reports, Object[] hostValues, StatusBlock.Thrown thrown) {
        Location location = reports.location(thrown);
        return new Fault(
                List.of(reports, thrown.site()),
                () -> describe(
                        reports.exception(thrown, hostValues),
                        location == null ? List.of() : location.frames(),
                        thrown.blockAndThread()));
    }

    /** A simulated kernel's fault. Each throw gets a copy of the exception if one can be made. */
    public static Fault ofSimulated(Throwable exception, int[] blockAndThread) {
        List<StackTraceElement> frames = List.of(exception.getStackTrace());
        List<Integer> place = Arrays.stream(blockAndThread).boxed().toList();
        return new Fault(List.of(exception.getClass(), kernelFrames(frames)), () -> describe(exception, frames, place));
    }

    /** Puts this thread's frames below the kernel's. */
    static Throwable withThisWait(Throwable fault) {
        Stream<StackTraceElement> waiter =
                Stream.of(new Throwable().getStackTrace()).dropWhile(frame -> UserCode.isMerapis(frame.getClassName()));
        fault.setStackTrace(
                Stream.concat(Stream.of(fault.getStackTrace()), waiter).toArray(StackTraceElement[]::new));
        return fault;
    }

    private static List<StackTraceElement> kernelFrames(List<StackTraceElement> frames) {
        return frames.stream()
                .takeWhile(frame -> !(frame.getClassName().equals(Invocation.class.getName())
                        && frame.getMethodName().equals("run")))
                .dropWhile(frame -> !UserCode.isUsers(frame.getClassName()))
                .toList();
    }

    private static Throwable describe(Throwable exception, List<StackTraceElement> allFrames, List<Integer> place) {
        List<StackTraceElement> frames = kernelFrames(allFrames);
        String line = frames.stream()
                .skip(Math.max(0, UserCode.firstIn(frames)))
                .findFirst()
                .map(frame -> " at " + frame.getFileName() + ":" + frame.getLineNumber())
                .orElse("");
        String where = "in a kernel" + line + ", thread " + index(place.subList(3, 6)) + " of block "
                + index(place.subList(0, 3));
        Throwable described = withMessage(
                exception, exception.getMessage() == null ? where : exception.getMessage() + " (" + where + ")");
        if (described == null) {
            described = exception;
            if (Stream.of(described.getSuppressed()).noneMatch(Place.class::isInstance))
                described.addSuppressed(new Place(where));
        }
        described.setStackTrace(frames.toArray(StackTraceElement[]::new));
        return described;
    }

    private static String index(List<Integer> xyz) {
        if (xyz.get(2) != 0) return "(" + xyz.get(0) + ", " + xyz.get(1) + ", " + xyz.get(2) + ")";
        return xyz.get(1) != 0
                ? "(" + xyz.get(0) + ", " + xyz.get(1) + ")"
                : xyz.get(0).toString();
    }

    /** The same exception with another message, or null if its class holds more than a message. */
    private static @Nullable Throwable withMessage(Throwable exception, String message) {
        if (exception instanceof ComputeException refusal)
            return new ComputeException(refusal.code(), message, refusal.getCause());
        if (exception.getCause() != null) return null;
        Class<? extends Throwable> type = exception.getClass();
        for (Class<?> own = type; own.getClassLoader() != null; own = own.getSuperclass()) {
            if (Stream.of(own.getDeclaredFields())
                    .anyMatch(field -> !java.lang.reflect.Modifier.isStatic(field.getModifiers()))) return null;
        }
        try {
            Constructor<? extends Throwable> constructor =
                    type.getDeclaredConstructor(type == AssertionError.class ? Object.class : String.class);
            Throwable copy = constructor.trySetAccessible() ? constructor.newInstance(message) : null;
            return copy != null && message.equals(copy.getMessage()) ? copy : null;
        } catch (ReflectiveOperationException e) {
            return null;
        }
    }

    /** Says where an exception was thrown whose own message cannot. */
    private static final class Place extends Exception {
        private static final long serialVersionUID = 1L;

        Place(String where) {
            super(where, null, false, false);
        }
    }
}
