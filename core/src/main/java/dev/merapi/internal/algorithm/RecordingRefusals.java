package dev.merapi.internal.algorithm;

import dev.merapi.algorithm.DeviceStream;
import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.report.UserCode;
import dev.merapi.internal.runtime.RecordingQueue;
import java.lang.reflect.Modifier;

/**
 * Says why an operation cannot be recorded. The stack tells which the user called, so that plain calls carry no name, and
 * one that is composed from others is not refused by theirs.
 */
public final class RecordingRefusals {
    private static final String API = DeviceStream.class.getPackageName();

    private RecordingRefusals() {}

    /** For an operation that needs the host. */
    static ComputeException ofCall(RecordingQueue queue) {
        queue.requireOpen();
        String name = calledByUser();
        return refusal(name, reasonFor(name));
    }

    /** For a lazy stage whose reader would have to know how many elements it has. */
    public static ComputeException ofStage(String stage) {
        return refusal(
                stage + " before " + calledByUser(),
                "the host would have to wait for a number of elements; store that stage with toVector() before recording,"
                        + " or keep every element and choose with a filter or a mask at the end");
    }

    /** For a range on a recorder, in a call that does not go there. */
    static ComputeException ofOperand(RecordingQueue queue) {
        queue.requireOpen();
        return new ComputeException(
                ErrorCode.INVALID_VALUE,
                calledByUser() + " has a range that is on a recorder, and its first range is not on that one; the first"
                        + " range decides whether a call is recorded, so call on(recorder) on that");
    }

    private static ComputeException refusal(String what, String reason) {
        return new ComputeException(ErrorCode.INVALID_VALUE, what + " cannot be recorded: " + reason);
    }

    private static String reasonFor(String operation) {
        return switch (operation) {
            case "toVector",
                    "inclusiveScan",
                    "exclusiveScan",
                    "argsort",
                    "Keyed.inclusiveScan",
                    "Keyed.exclusiveScan",
                    "Keyed.merge",
                    "Multisets.merge",
                    "Histograms.even",
                    "Histograms.withEdges" ->
                "it makes a vector; allocate one before recording, and write to it with "
                        + (operation.equals("toVector")
                                ? "copyTo, with a mask in place of a filter"
                                : "the form that takes a target");
            case "reduce",
                    "count",
                    "sum",
                    "sumExact",
                    "summaryStatistics",
                    "min",
                    "max",
                    "minMax",
                    "findFirst",
                    "anyMatch",
                    "allMatch",
                    "noneMatch",
                    "indexOf",
                    "mismatch",
                    "contentEquals" -> "it gives the host a value; leave that on the device with reduceTo";
            case "get", "first", "last" ->
                "it gives the host a value; call it after a replay, or in a lambda that captures the span";
            case "set", "copyFrom" -> "it reads the host's data; call it before a replay, or record fill or copyTo";
            case "compactTo", "partition", "partitionTo" ->
                "it gives the host a size; record copyTo or scatter with a mask, or call it between replays";
            case "topK" -> "it gives the host a size; record a sort of a copy, and take a slice of that";
            case "Searches.lowerBound", "Searches.upperBound", "Searches.contains" ->
                "it gives the host a value; record copyTo on the search for many values";
            case "Segments.reduce", "Segments.sort" ->
                "it waits for a check of the offsets; call it between replays, or record a lambda that loops over a segment";
            default ->
                "it needs a value or a size on the host; call it before or after a replay, on a range that is not on the recorder";
        };
    }

    /** The outermost of the library's frames at the top of the stack. Static methods of the API come with their class. */
    private static String calledByUser() {
        StackWalker.StackFrame frame = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .walk(frames -> frames.filter(each -> !isOnTheWay(each.getDeclaringClass()))
                        .takeWhile(each -> isOwn(each.getDeclaringClass()))
                        .reduce((_, outer) -> outer))
                .orElseThrow();
        Class<?> type = frame.getDeclaringClass();
        return (type.getPackageName().equals(API) ? type.getSimpleName() + "." : "") + frame.getMethodName();
    }

    private static boolean isOwn(Class<?> type) {
        return (type.getPackageName().startsWith(RecordingRefusals.class.getPackageName()) && UserCode.isMerapis(type))
                || (type.getPackageName().equals(API) && Modifier.isPublic(type.getModifiers()));
    }

    /** Whether it is of the runtime or the JDK, through which the library calls itself. */
    private static boolean isOnTheWay(Class<?> type) {
        return UserCode.isJdks(type.getName())
                || type.getPackageName().startsWith(RecordingQueue.class.getPackageName());
    }
}
