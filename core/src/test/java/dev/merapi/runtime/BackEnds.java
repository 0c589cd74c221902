package dev.merapi.runtime;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import java.util.stream.Stream;

/** For tests of one vendor's own formats. */
final class BackEnds {
    private BackEnds() {}

    static void assume(Context context, String... names) {
        String id = context.device().id();
        assumeTrue(Stream.of(names).anyMatch(id::startsWith), () -> id + " is not of " + List.of(names));
    }
}
