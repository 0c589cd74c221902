package dev.merapi.internal.bytecode.interpret;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.bytecode.classfile.Refusal;
import dev.merapi.internal.kernel.Copyable;
import dev.merapi.internal.kernel.Deferred;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.report.Location;
import dev.merapi.internal.report.UserCode;
import dev.merapi.kernel.KernelThread;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns what stops a compilation into an exception that leads the user to the line. */
final class Explanations {
    private static final int SHOWN_FRAMES = 24;

    /** The methods of a vector, a map or a set that kernels can call. */
    private static final Set<String> DEVICE_METHODS =
            Set.of("get", "set", "size", "pointer", "getOrDefault", "containsKey", "contains");

    private Explanations() {}

    static ComputeException of(Refusal refusal, @Nullable Location location, Replacements replacements) {
        List<StackTraceElement> frames = location == null ? List.of() : location.frames();
        int users = UserCode.firstIn(frames);
        String text = users > 0 ? ofHostOperation(frames.get(users - 1), replacements) : null;
        return of(ErrorCode.UNSUPPORTED_CODE, text != null ? text : refusal.advice(), location);
    }

    /** What to say if the user calls one, since what goes wrong deep inside it means nothing to its caller. */
    private static @Nullable String ofHostOperation(StackTraceElement call, Replacements replacements) {
        Class<?> owner = UserCode.merapis(call.getClassName());
        if (owner == null) return null;
        for (Class<?> deviceCode : List.of(KernelThread.class, Pointer.class, replacements.getClass())) {
            if (owner.getPackageName().startsWith(deviceCode.getPackageName())) return null;
        }
        if (!DEVICE_METHODS.contains(call.getMethodName()))
            return "Merapi's " + call.getMethodName()
                    + " works only on the host. Instead, call it before or after the launch.";
        // Of the ranges, kernels can capture only those that lie in memory.
        if (!Deferred.class.isAssignableFrom(owner) || Copyable.class.isAssignableFrom(owner)) return null;
        return "a captured lazy range cannot be read on a device, nor an array with one, a reduction or a product in it."
                + " Instead, capture its toVector(), or an array over its flat().toVector(), or make it an input with zip or gather.";
    }

    /** The message leads with the innermost line that the user wrote, and ends with the chain of calls. */
    static ComputeException of(ErrorCode code, String text, @Nullable Location location) {
        List<StackTraceElement> frames = location == null ? List.of() : location.frames();
        // A method reference has no line of its own, so the line that launches it stands in.
        List<StackTraceElement> lines = new ArrayList<>(frames);
        lines.addAll(List.of(new Throwable().getStackTrace()));
        int users = UserCode.firstIn(lines);
        StringBuilder message = new StringBuilder();
        if (users >= 0)
            message.append(
                    lines.get(users).getFileName() + ":" + lines.get(users).getLineNumber() + ": ");
        message.append(text);
        for (int i = 0; i < frames.size(); i++) {
            if (i < SHOWN_FRAMES / 2 || i >= frames.size() - SHOWN_FRAMES / 2) {
                message.append("\n    in ").append(frames.get(i));
            } else if (i == SHOWN_FRAMES / 2) {
                message.append("\n    ... ")
                        .append(frames.size() - SHOWN_FRAMES)
                        .append(" more calls");
            }
        }
        return new ComputeException(code, message.toString());
    }
}
