package dev.merapi.algorithm;

import static dev.merapi.algorithm.Cases.assertHolds;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What needs Unicode's tables, beside the JVM's own answers. */
@SuppressWarnings("serial")
class UnicodeTest {
    record Probe(String a, String b, int from, int otherFrom, int count) {}

    record Verdict(boolean equal, int order, boolean region, boolean constant, boolean ofNull) {}

    /** Latin-1; letters whose other case is not, or is another's too; and surrogates, of which two pairs are one letter's cases. */
    private static final String[] ALPHABETS = {
        "aAbB_",
        "aA\u00ff\u00b5\u00df",
        "\u00ff\u0178\u00b5\u039c\u03bc",
        "iI\u0130\u0131kK\u212a",
        "\u01c4\u01c5\u01c6\u10d0\u1c90",
        "\ud801\udc00\udc28",
        "a\ud801\udc00\udc28\uff41"
    };

    private static void assertForAllPoints(Context context, DeviceFunction<Integer, Integer> function) {
        int step = Cases.isSimulated(context) ? 499 : 1;
        int[] points = IntStream.concat(
                        IntStream.of(Integer.MIN_VALUE, Integer.MAX_VALUE, -1, -191),
                        IntStream.rangeClosed(0, Character.MAX_CODE_POINT + 2).filter(c -> c < 300 || c % step == 0))
                .toArray();
        try (DeviceVector<Integer> vector = DeviceVector.of(context, points)) {
            assertArrayEquals(
                    IntStream.of(points).map(function::apply).toArray(),
                    vector.map(function).toIntArray());
        }
    }

    private static int bits(boolean... flags) {
        int bits = 0;
        for (boolean flag : flags) bits = 2 * bits + (flag ? 1 : 0);
        return bits;
    }

    @OnEveryDevice
    void everyCodePointHasTheJvmsClass(Context context) {
        assertForAllPoints(
                context,
                c -> Character.getType(c) << 16
                        | bits(
                                Character.isDigit(c),
                                Character.isLetter(c),
                                Character.isLetterOrDigit(c),
                                Character.isAlphabetic(c),
                                Character.isLowerCase(c),
                                Character.isUpperCase(c),
                                Character.isTitleCase(c),
                                Character.isWhitespace(c),
                                Character.isSpaceChar(c),
                                Character.isDefined(c),
                                Character.isDigit((char) (int) c),
                                Character.isLetter((char) (int) c)));
    }

    @OnEveryDevice
    @SuppressWarnings("CharacterGetNumericValue") // it is under test
    void everyCodePointHasTheJvmsCasesAndValues(Context context) {
        for (int kind = 0; kind < 6; kind++) {
            int own = kind;
            assertForAllPoints(context, c -> switch (own) {
                case 0 -> Character.toUpperCase(c);
                case 1 -> Character.toLowerCase(c);
                case 2 -> Character.toUpperCase((char) (int) c) << 16 | Character.toLowerCase((char) (int) c);
                case 3 -> Character.digit(c, 36);
                case 4 -> Character.digit(c >> 6, (c & 63) - 3);
                default -> Character.getNumericValue(c);
            });
        }
    }

    private static String random(SplittableRandom random, String letters, int length) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < length; i++) text.append(letters.charAt(random.nextInt(letters.length())));
        return text.toString();
    }

    private static List<Probe> probes(Context context) {
        SplittableRandom random = new SplittableRandom(1);
        return Stream.generate(() -> {
                    String letters = ALPHABETS[random.nextInt(ALPHABETS.length)];
                    String others = random.nextInt(4) == 0 ? ALPHABETS[random.nextInt(ALPHABETS.length)] : letters;
                    int common = random.nextBoolean() ? 0 : random.nextInt(20);
                    int length = random.nextInt(5);
                    return new Probe(
                            "x".repeat(common) + random(random, letters, length),
                            "X".repeat(common)
                                    + random(random, others, random.nextBoolean() ? length : random.nextInt(5)),
                            common + random.nextInt(-1, 3),
                            common + random.nextInt(-1, 3),
                            random.nextInt(-1, 4));
                })
                .limit(Cases.isSimulated(context) ? 2_000 : 100_000)
                .toList();
    }

    @OnEveryDevice
    void stringsIgnoreCaseAsOnTheJvm(Context context) {
        DeviceFunction<Probe, Verdict> judge = p -> new Verdict(
                p.a.equalsIgnoreCase(p.b),
                // A substring of Latin-1 stays in its source's UTF-16 here, and not on the JVM.
                p.a.substring(0, Math.max(0, p.a.length() - (p.count & 1))).compareToIgnoreCase(p.b),
                p.a.regionMatches(p.count != 2, p.from, p.b, p.otherFrom, p.count),
                "ab".equalsIgnoreCase(p.a),
                p.a.equalsIgnoreCase(p.count == 0 ? null : p.a));
        Cases.assertMapsAsOnTheJvm(context, Probe.class, probes(context), judge);
    }

    @OnEveryDevice
    void aSortMayIgnoreCase(Context context) {
        SplittableRandom random = new SplittableRandom(2);
        List<String> words = Stream.generate(() -> random(random, ALPHABETS[random.nextInt(5)], random.nextInt(20)))
                .limit(Cases.isSimulated(context) ? 300 : 5_000)
                .toList();
        DeviceComparator<String> order = String::compareToIgnoreCase;
        try (DeviceVector<String> vector = DeviceVector.of(context, String.class, words)) {
            assertHolds(words.stream().sorted(String.CASE_INSENSITIVE_ORDER).toList(), vector.sorted(order), "sorted");
        }
    }
}
