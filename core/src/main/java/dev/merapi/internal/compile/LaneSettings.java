package dev.merapi.internal.compile;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.config.Setting;
import dev.merapi.internal.emit.jvm.VectorApi;
import java.util.Locale;

/**
 * Whether and how this JVM runs kernels on vector lanes.
 *
 * @param forcedBits the size of the vectors on which every kernel runs from its first launch, or 0 if each takes the faster form
 */
public record LaneSettings(boolean on, int forcedBits) {
    /** The module without which there are no lanes. */
    public static final String MODULE = VectorApi.MODULE;

    private static final int LEAST_BITS = 128;
    private static final int MOST_BITS = 512;

    /** It loads no class of the Vector API. Throws INVALID_VALUE. */
    public static LaneSettings current() {
        String value = Setting.LANES.value().orElse("auto");
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "auto" -> new LaneSettings(hasModule(), 0);
            case "off" -> new LaneSettings(false, 0);
            case "128", "256", "512" -> new LaneSettings(hasModule(), Integer.parseInt(value));
            default ->
                throw new ComputeException(
                        ErrorCode.INVALID_VALUE,
                        Setting.LANES.variable() + " is '" + value + "', but must be auto, off, 128, 256 or 512");
        };
    }

    public static boolean hasModule() {
        return ModuleLayer.boot().findModule(MODULE).isPresent();
    }

    /** The size of the vectors, or 0 if there are none to use. */
    public int bits() {
        int own = on ? VectorApi.preferredBits() : 0;
        return own > 0 && forcedBits > 0
                ? forcedBits
                : own < LEAST_BITS ? 0 : Math.min(Integer.highestOneBit(own), MOST_BITS);
    }
}
