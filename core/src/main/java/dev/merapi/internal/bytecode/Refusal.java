package dev.merapi.internal.bytecode;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.report.Location;
import dev.merapi.internal.report.UserCode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Code that cannot run on a device. The compilation adds the place, and hands the user a {@link ComputeException}. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int SHOWN_FRAMES = 24;

    private final String hint;

    /**
     * @param problem a clause that says what the code does
     * @param hint a clause that says what to write instead
     */
    Refusal(String problem, String hint) {
        super(problem);
        this.hint = hint;
    }

    static Refusal strings() {
        return new Refusal(
                "strings cannot be used on a device",
                "pass numbers or enums; a string may only be printed with KernelThread.printf or be an exception's message");
    }

    static Refusal locks() {
        return new Refusal("locks cannot be used on a device", "use Atomics, or KernelThread.barrier");
    }

    static Refusal hostWrite(String what) {
        return new Refusal(
                "a device cannot write to host state, here " + what,
                "write through a DevicePtr or a DeviceVector, and read that on the host");
    }

    static Refusal escape() {
        return new Refusal(
                "an allocation escapes: objects pile up from one iteration of a loop to the next",
                "keep a fixed number of values, in records or in arrays that are made before the loop");
    }

    ComputeException at(@Nullable Location location) {
        List<StackTraceElement> frames = location == null ? List.of() : location.frames();
        int users = UserCode.firstIn(frames);
        String text = users > 0 ? ofHostOperation(frames.get(users - 1)) : null;
        if (text == null) text = getMessage() + ". Instead, " + hint + ".";
        return explain(ErrorCode.UNSUPPORTED_CODE, text, location);
    }

    /** What to say if the user calls one, since what goes wrong deep inside it means nothing to its caller. */
    private static @Nullable String ofHostOperation(StackTraceElement call) {
        String owner = call.getClassName();
        if (!owner.matches("dev\\.merapi\\.(internal\\.)?(algorithm|runtime)\\..*")) return null;
        if (!call.getMethodName().matches("get|set|size|pointer"))
            return "Merapi's " + call.getMethodName()
                    + " works only on the host. Instead, call it before or after the launch.";
        if (!owner.matches(".*\\.(LazyRange|Ranges\\$Derived)")) return null;
        return "a captured lazy range cannot be read on a device."
                + " Instead, capture its toVector(), or make it an input with zip or gather.";
    }

    /** The message leads with the innermost line that the user wrote, and ends with the chain of calls. */
    static ComputeException explain(ErrorCode code, String text, @Nullable Location location) {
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
