package dev.merapi.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import org.junit.jupiter.api.function.Executable;

/** Assertions on a {@link ComputeException}. */
public final class Refusals {
    private Refusals() {}

    /** Asserts that a call is refused with this code, and with a message that holds each of the phrases. */
    public static void assertRefused(ErrorCode code, Executable call, String... phrases) {
        ComputeException refusal = assertThrows(ComputeException.class, call);
        assertEquals(code, refusal.code(), refusal::getMessage);
        for (String phrase : phrases)
            assertTrue(refusal.getMessage().contains(phrase), () -> "no '" + phrase + "' in: " + refusal.getMessage());
    }
}
