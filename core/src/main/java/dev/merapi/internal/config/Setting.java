package dev.merapi.internal.config;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import java.util.Locale;
import java.util.Optional;

/** A switch: the system property {@code merapi.some.name}, or else the environment variable {@code MERAPI_SOME_NAME}. */
public enum Setting {
    /** The device that {@code Context.open()} takes. */
    DEVICE,
    /** Whether kernels check their indices. */
    BOUNDS_CHECKS,
    /** Whether {@code cpu} runs threads on vector lanes: {@code auto}, {@code off}, or always on vectors of so many bits. */
    LANES,
    /** The folder of the disk cache, or {@code off}. */
    CACHE,
    /** The folder that receives each kernel's IR and generated code. */
    DUMP,
    /** The targets for which each kernel is dumped too. */
    DUMP_TARGETS,
    /** The file that receives the timeline. */
    TRACE;

    /** The value without the space around it; empty if the switch is unset or blank. */
    public Optional<String> value() {
        String text = System.getProperty(
                "merapi." + name().toLowerCase(Locale.ROOT).replace('_', '.'), System.getenv(variable()));
        return text == null || text.isBlank() ? Optional.empty() : Optional.of(text.strip());
    }

    /** A switch that is on by default. Throws INVALID_VALUE. */
    public boolean isOnUnlessOff() {
        String value = value().orElse("true");
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "true", "on", "1" -> true;
            case "false", "off", "0" -> false;
            default ->
                throw new ComputeException(
                        ErrorCode.INVALID_VALUE, variable() + " is '" + value + "', but must be true or false");
        };
    }

    public String variable() {
        return "MERAPI_".concat(name());
    }
}
