package dev.merapi.benchmarks;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/** What the cases of one size come to. A wrong result has no ratio, and so no part in the mean. */
record Summary(int log2n, List<Comparison> rows, List<String> failed) {
    private static final double BEHIND = 0.9;

    boolean isSound() {
        return failed.isEmpty() && rows.stream().noneMatch(Comparison::isWrong);
    }

    List<String> lines() {
        List<String> lines = new ArrayList<>();
        List<Comparison> rated = rows.stream()
                .filter(row -> row.ratio().isPresent())
                .sorted(Comparator.comparingDouble(Summary::ratio))
                .toList();
        if (!rated.isEmpty()) {
            double logs =
                    rated.stream().mapToDouble(row -> Math.log(ratio(row))).sum();
            List<Comparison> behind =
                    rated.stream().filter(row -> ratio(row) < BEHIND).toList();
            lines.add(String.format(
                    Locale.ROOT,
                    "at 2^%d, %d cases: geometric mean %.2f, median %.2f, %d under %.1f",
                    log2n,
                    rated.size(),
                    Math.exp(logs / rated.size()),
                    ratio(rated.get(rated.size() / 2)),
                    behind.size(),
                    BEHIND));
            behind.forEach(row -> lines.add(row.tableRow()));
            name(lines, "not in the baseline", namesOf(row -> row.baseline().isEmpty()));
        }
        name(lines, "wrong results", namesOf(Comparison::isWrong));
        name(lines, "failed", failed);
        return lines;
    }

    private List<String> namesOf(Predicate<Comparison> test) {
        return rows.stream().filter(test).map(row -> row.merapi().name()).toList();
    }

    private void name(List<String> lines, String what, List<String> names) {
        if (!names.isEmpty()) lines.add("at 2^" + log2n + ", " + what + ": " + String.join(" ", names));
    }

    private static double ratio(Comparison row) {
        return row.ratio().orElseThrow();
    }
}
