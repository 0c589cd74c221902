package dev.merapi.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.merapi.runtime.Context;
import dev.merapi.runtime.Feature;
import dev.merapi.runtime.MemoryKind;
import java.util.Arrays;
import java.util.List;

/** Skips a test on a device that lacks what it needs, and says so. */
public final class Features {
    private Features() {}

    public static void assume(Context context, Feature feature) {
        assumeTrue(context.device().supports(feature), () -> context.device() + " lacks " + feature);
    }

    public static void assume(Context context, MemoryKind kind) {
        assumeTrue(context.device().supports(kind), () -> context.device() + " has no " + kind + " memory");
    }

    /** The kinds of memory that the device has. */
    public static List<MemoryKind> kinds(Context context) {
        return Arrays.stream(MemoryKind.values())
                .filter(context.device()::supports)
                .toList();
    }
}
