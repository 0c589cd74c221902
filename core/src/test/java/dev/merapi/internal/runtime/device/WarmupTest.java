package dev.merapi.internal.runtime.device;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import org.junit.jupiter.api.Test;

class WarmupTest {
    /** On its own thread, a refusal would be printed into every user's program and fail no test. */
    @Test
    void theSampleKernelCompiles() {
        assertDoesNotThrow(new Warmup()::run);
    }
}
