package dev.merapi.internal.driver.hip;

import java.util.List;
import java.util.stream.Stream;

/** The file names of hiprtc. That of the runtime's own release comes first, but on Windows the driver's may differ from the SDK's. */
final class CompilerNames {
    /** {@code HIP_VERSION} is the major release times this, plus the minor one times {@link #MINOR}, plus a patch number. */
    private static final int MAJOR = 10_000_000;

    private static final int MINOR = 100_000;

    /** The newest release that needs no runtime to be found. */
    static final int NEWEST_LISTED = 7 * MAJOR + 2 * MINOR;

    private static final List<String> LISTED = List.of("0702", "0701", "0700", "0604", "0603", "0602", "0601", "0600");

    private CompilerNames() {}

    static List<String> linux(int runtimeVersion) {
        return Stream.of(runtimeVersion / MAJOR, 7, 6)
                .distinct()
                .map(major -> "libhiprtc.so." + major)
                .toList();
    }

    /** Some builds put a zero before the minor number even where that has two digits. */
    static List<String> windows(int runtimeVersion) {
        int major = runtimeVersion / MAJOR;
        int minor = runtimeVersion % MAJOR / MINOR;
        return Stream.concat(
                        Stream.of(twoDigits(major) + twoDigits(minor), twoDigits(major) + "0" + minor), LISTED.stream())
                .distinct()
                .map(release -> "hiprtc" + release + ".dll")
                .toList();
    }

    private static String twoDigits(int number) {
        return (number < 10 ? "0" : "") + number;
    }
}
