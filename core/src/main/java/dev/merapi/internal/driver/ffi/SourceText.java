package dev.merapi.internal.driver.ffi;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;

/** Users' source code on its way to a compiler that takes a C string. */
public final class SourceText {
    private SourceText() {}

    /** The source without a byte-order mark. A zero would end it early, so that is refused. */
    public static String of(String source) {
        if (source.indexOf('\0') >= 0) {
            throw new ComputeException(
                    ErrorCode.BUILD_FAILED, "the source holds a NUL character; was a UTF-16 file read as UTF-8?");
        }
        return source.startsWith("\uFEFF") ? source.substring(1) : source;
    }
}
