package dev.merapi.error;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A refusal by the runtime, the compiler or a driver. */
public final class ComputeException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** The kind of refusal. */
    private final ErrorCode code;

    /** Makes a refusal of the given kind. */
    public ComputeException(ErrorCode code, String message) {
        this(code, message, null);
    }

    /** Makes a refusal of the given kind, with the exception that led to it. */
    @SuppressWarnings("exports") // JSpecify is needed only to compile, so users need not have it.
    public ComputeException(ErrorCode code, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.code = Objects.requireNonNull(code, "code");
    }

    /** {@return the kind of refusal, which is the same on every back end} */
    public ErrorCode code() {
        return code;
    }
}
