package dev.merapi.internal.runtime;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.bytecode.UserCode;
import dev.merapi.internal.ir.Location;
import dev.merapi.internal.ir.pass.StatusBlock;
import dev.merapi.internal.kernel.Invocation;
import java.lang.reflect.Constructor;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives a kernel's exception the line and the thread in its message, and the kernel's frames in its stack trace. */
final class KernelFaults {
    private KernelFaults() {}

    static Throwable of(StatusBlock.Fault fault) {
        Location location = fault.location();
        return describe(fault.exception(), location == null ? List.of() : location.frames(), fault.blockAndThread());
    }

    static Throwable ofSimulated(Throwable exception, int[] blockAndThread) {
        return describe(
                exception,
                List.of(exception.getStackTrace()),
                Arrays.stream(blockAndThread).boxed().toList());
    }

    /** Throws what may be a kernel's exception, checked or not. */
    @SuppressWarnings("unchecked") // What the kernel threw is thrown as it is.
    static <E extends Throwable> RuntimeException rethrow(Throwable failure) throws E {
        throw (E) failure;
    }

    /** The fault with this thread's frames below the kernel's. Other threads may get it too, so it is a copy if it can be. */
    static Throwable forThisWait(Throwable fault) {
        String message = fault.getMessage();
        Throwable copy = message == null || fault.getSuppressed().length > 0 ? null : withMessage(fault, message);
        Throwable own = copy == null ? fault : copy;
        Stream<StackTraceElement> waiter =
                Stream.of(new Throwable().getStackTrace()).dropWhile(KernelFaults::isInternal);
        own.setStackTrace(
                Stream.concat(Stream.of(fault.getStackTrace()), waiter).toArray(StackTraceElement[]::new));
        return own;
    }

    private static Throwable describe(Throwable exception, List<StackTraceElement> allFrames, List<Integer> place) {
        List<StackTraceElement> frames = allFrames.stream()
                .takeWhile(frame -> !(frame.getClassName().equals(Invocation.class.getName())
                        && frame.getMethodName().equals("run")))
                .dropWhile(frame -> isInternal(frame) || isJdk(frame))
                .toList();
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

    private static boolean isInternal(StackTraceElement frame) {
        return frame.getClassName().startsWith("dev.merapi.internal.");
    }

    private static boolean isJdk(StackTraceElement frame) {
        return frame.getClassName().startsWith("java.") || frame.getClassName().startsWith("jdk.");
    }

    /** Says where an exception was thrown whose own message cannot. */
    private static final class Place extends Exception {
        private static final long serialVersionUID = 1L;

        Place(String where) {
            super(where, null, false, false);
        }
    }
}
