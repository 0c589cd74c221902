package dev.merapi.benchmarks;

import java.util.List;
import java.util.Locale;

/** Draws each case's ratio as a bar, against a line where Merapi and the baseline are equally fast. */
final class Chart {
    private static final int WIDTH = 760;
    private static final int LABELS = 250;
    private static final int BARS = 450;
    private static final int TOP = 60;
    private static final int ROW = 24;

    private Chart() {}

    static String svg(String device, List<Comparison> comparisons) {
        List<Comparison> rows =
                comparisons.stream().filter(row -> row.ratio().isPresent()).toList();
        double widest =
                rows.stream().mapToDouble(row -> row.ratio().orElseThrow()).reduce(1, Math::max);
        int bottom = TOP + ROW * rows.size();
        StringBuilder svg = new StringBuilder();
        svg.append(format(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='13'>",
                WIDTH, bottom + 32));
        svg.append(format("<rect width='100%%' height='100%%' fill='white'/>"));
        svg.append(format("<text x='16' y='24' font-size='15' font-weight='bold'>%s</text>", escape(device)));
        svg.append(
                format(
                        "<text x='16' y='44' fill='#555'>The baseline's time over Merapi's. Above 1, Merapi is faster.</text>"));
        for (int i = 0; i < rows.size(); i++) {
            Timing timing = rows.get(i).merapi();
            double ratio = rows.get(i).ratio().orElseThrow();
            int y = TOP + ROW * i;
            svg.append(format(
                    "<text x='%d' y='%d' text-anchor='end'>%s, 2^%d</text>",
                    LABELS - 8, y + 14, escape(timing.name()), timing.log2n()));
            svg.append(format(
                    "<rect x='%d' y='%d' width='%.1f' height='%d' fill='#c8502d'/>",
                    LABELS, y, BARS * ratio / widest, ROW - 6));
            svg.append(format("<text x='%d' y='%d'>%.2f</text>", LABELS + BARS + 12, y + 14, ratio));
        }
        double equal = LABELS + BARS / widest;
        svg.append(format("<path d='M%.1f %d V%d' stroke='black' stroke-dasharray='4 3'/>", equal, TOP - 6, bottom));
        svg.append(format("<text x='%.1f' y='%d' text-anchor='middle'>baseline</text>", equal, bottom + 16));
        return svg.append("</svg>\n").toString();
    }

    @SuppressWarnings("AnnotateFormatMethod") // the annotation would be a dependency
    private static String format(String element, Object... values) {
        return String.format(Locale.ROOT, element, values) + "\n";
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }
}
