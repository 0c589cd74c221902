package dev.merapi.benchmarks;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;

/** Merapi's time for a case beside the baseline's, if that has the case. */
record Comparison(Timing merapi, Optional<Timing> baseline) {
    static final String TABLE_HEAD = String.format(
            Locale.ROOT, "%-36s %5s %14s %14s %7s", "case", "log2n", "Merapi (us)", "baseline (us)", "ratio");
    static final String CSV_HEAD = "case,log2n,merapi_us,baseline_us,ratio";

    static Comparison of(Timing merapi, List<Timing> baseline) {
        return new Comparison(
                merapi,
                baseline.stream()
                        .filter(other -> other.name().equals(merapi.name()) && other.log2n() == merapi.log2n())
                        .findFirst());
    }

    /** Whether both sides have digested their results, and these differ. */
    boolean isWrong() {
        return merapi.digest().isPresent()
                && baseline.filter(other ->
                                other.digest().isPresent() && !other.digest().equals(merapi.digest()))
                        .isPresent();
    }

    /** The baseline's time over Merapi's: above 1, Merapi is faster. A wrong result has none. */
    OptionalDouble ratio() {
        if (isWrong()) return OptionalDouble.empty();
        return baselineMicros().stream().map(micros -> micros / merapi.micros()).findFirst();
    }

    private OptionalDouble baselineMicros() {
        return baseline.stream().mapToDouble(Timing::micros).findFirst();
    }

    String tableRow() {
        return row("%-36s %5d %14.1f %14s %7s", "-");
    }

    String csvRow() {
        return row("%s,%d,%.1f,%s,%s", "");
    }

    private String row(String format, String absent) {
        return String.format(
                Locale.ROOT,
                format,
                merapi.name(),
                merapi.log2n(),
                merapi.micros(),
                text("%.1f", baselineMicros(), absent),
                text("%.2f", ratio(), isWrong() ? "WRONG" : absent));
    }

    private static String text(String format, OptionalDouble value, String absent) {
        return value.isPresent() ? String.format(Locale.ROOT, format, value.getAsDouble()) : absent;
    }
}
