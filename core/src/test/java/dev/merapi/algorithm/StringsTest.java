package dev.merapi.algorithm;

import static dev.merapi.algorithm.Cases.assertHolds;
import static dev.merapi.testing.Refusals.assertRefused;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.merapi.error.ErrorCode;
import dev.merapi.internal.runtime.RuntimeContext;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The methods of strings on a device, beside the JVM's. */
@SuppressWarnings("serial")
class StringsTest {
    record Probe(String a, String b, int i, int j) {}

    record Comparison(int length, boolean empty, boolean equal, int order, int hash, boolean starts, boolean ends) {}

    record Search(boolean has, int first, int from, int last, int lastFrom, int point, int lastPoint, boolean region) {}

    record Parts(String middle, String tail, String trimmed, int at, int point, boolean sameAsB, int hash) {}

    enum Colour {
        RED,
        A_COLOUR_WITH_A_VERY_LONG_NAME
    }

    private static final String LONG = "a constant that is too long for two words";
    private static final String[] ALPHABETS = {"ab", "a\0 \u00ff", "ab\u0100", "a\ud83d\ude00\uff5e "};

    /** Of few letters, so that they often match, and with lengths around those of one and two words. */
    static String random(SplittableRandom random) {
        String letters = ALPHABETS[random.nextInt(ALPHABETS.length)];
        StringBuilder text = new StringBuilder();
        for (int left = random.nextInt(random.nextBoolean() ? 19 : 50); left > 0; left--)
            text.append(letters.charAt(random.nextInt(4) == 0 ? random.nextInt(letters.length()) : 0));
        return text.toString();
    }

    private static List<Probe> probes(Context context) {
        SplittableRandom random = new SplittableRandom(1);
        return Stream.generate(() -> {
                    String a = random(random);
                    int from = random.nextInt(a.length() + 1);
                    int to = random.nextInt(from, a.length() + 1);
                    String b = switch (random.nextInt(5)) {
                        case 0 -> a.substring(from, to);
                        case 1 -> a.substring(0, to);
                        case 2 -> a.substring(from);
                        case 3 -> a.substring(0, from) + random(random);
                        default -> random(random);
                    };
                    return random.nextInt(4) == 0 ? new Probe(a, b, from - 2, to + 1) : new Probe(a, b, from, to);
                })
                .limit(Cases.isSimulated(context) ? 2_000 : 20_000)
                .toList();
    }

    private static <R> void assertSame(Context context, DeviceFunction<Probe, R> function) {
        Cases.assertMapsAsOnTheJvm(context, Probe.class, probes(context), function);
    }

    @OnEveryDevice
    void theyCompareAndHashAsOnTheJvm(Context context) {
        assertSame(
                context,
                p -> new Comparison(
                        p.a.length(),
                        p.a.isEmpty(),
                        p.a.equals(p.b),
                        p.a.compareTo(p.b),
                        p.a.hashCode(),
                        p.a.startsWith(p.b),
                        p.a.endsWith(p.b)));
    }

    @OnEveryDevice
    void searchesFindWhatTheJvmFinds(Context context) {
        assertSame(context, p -> {
            int point = p.b.isEmpty() ? p.i - 3 : p.b.codePointAt(p.b.length() / 2);
            return new Search(
                    p.a.contains(p.b),
                    p.a.indexOf(p.b),
                    p.a.indexOf(p.b, p.j),
                    p.a.lastIndexOf(p.b),
                    p.a.lastIndexOf(p.b, p.i),
                    p.a.indexOf(point, p.i),
                    p.a.lastIndexOf(point, p.j),
                    p.a.regionMatches(p.i, p.b, p.j % 3, p.j - p.i - 1) ^ p.a.startsWith(p.b, p.i));
        });
    }

    @OnEveryDevice
    void charactersAndCodePointsAreStreams(Context context) {
        record Counts(long letters, int chars, int points, int inRange, int before) {}
        assertSame(context, p -> {
            int inRange;
            int before;
            try {
                inRange = p.a.codePointCount(p.i, p.j);
                before = p.a.codePointBefore(p.j);
            } catch (IndexOutOfBoundsException e) {
                inRange = -1;
                before = e instanceof StringIndexOutOfBoundsException ? -2 : -3;
            }
            CharSequence sequence = p.b;
            return new Counts(
                    p.a.chars().filter(Character::isLetter).count(),
                    sequence.chars().reduce(0, (hash, c) -> 7 * hash + c),
                    p.a.codePoints().skip(1).reduce(0, (hash, c) -> 7 * hash + c),
                    inRange,
                    before);
        });
    }

    @OnEveryDevice
    void countingCodePointsRunsTheStagesThatTheJdkRuns(Context context) {
        String wide = "\u6771" + LONG;
        Cases.assertMapsAsOnTheJvm(
                context, String.class, List.of("", "abc", LONG, wide, wide + "\ud801\udc00", "a\u6771"), word -> {
                    int[] calls = {0};
                    long count = word.substring(Math.min(1, word.length()))
                            .codePoints()
                            .peek(_ -> calls[0]++)
                            .count();
                    return 1000 * count + calls[0];
                });
    }

    @OnEveryDevice
    void wholeNumbersParseAsOnTheJvm(Context context) {
        List<String> words = List.of(
                "0",
                "-7",
                "+127",
                "128",
                "-32769",
                "2147483647",
                "2147483648",
                "-2147483648",
                "ff",
                "",
                "-",
                " 1",
                "1.0",
                "-9223372036854775808",
                "9223372036854775808",
                "0000000000000000000042",
                "\u0664\u0662",
                "TRUE",
                "yes");
        try (DeviceVector<String> vector = DeviceVector.of(context, String.class, words)) {
            for (int kind = 0; kind < 7; kind++) {
                int own = kind;
                DeviceFunction<String, Optional<Long>> parse = word -> {
                    try {
                        return Optional.of(
                                switch (own) {
                                    case 0 -> (long) Integer.parseInt(word);
                                    case 1 -> Integer.valueOf(word, 16).longValue();
                                    case 2 -> Long.parseLong(word);
                                    case 3 -> (long) Short.parseShort(word);
                                    case 4 -> (long) Byte.parseByte(word);
                                    case 5 -> Long.parseUnsignedLong(word);
                                    default -> Boolean.parseBoolean(word) ? 1L : 0L;
                                });
                    } catch (NumberFormatException _) {
                        return Optional.empty();
                    }
                };
                assertHolds(words.stream().map(parse::apply).toList(), vector.map(parse), "kind " + kind);
            }
            assertThatThrownBy(() -> vector.slice(8, 9).map(Integer::parseInt).toList())
                    .isInstanceOf(NumberFormatException.class)
                    .hasMessageStartingWith("For input string: \"ff\"");
        }
    }

    @OnEveryDevice
    void whiteSpaceIsTheJvms(Context context) {
        record Stripped(String both, String leading, String trailing, String trimmed, boolean blank) {}
        DeviceFunction<String, Stripped> strip =
                s -> new Stripped(s.strip(), s.stripLeading(), s.stripTrailing(), s.trim(), s.isBlank());
        // The simulator takes only the stretches that have some.
        List<String> strings = IntStream.rangeClosed(0, Character.MAX_VALUE)
                .filter(c -> !Cases.isSimulated(context) || c < 0x100 || c >> 7 == 0x40 || c % 0x80 == 0)
                .mapToObj(c -> String.valueOf((char) c))
                .flatMap(c -> Stream.of(c + c, c + " a b" + c))
                .toList();
        try (DeviceVector<String> vector = DeviceVector.of(context, String.class, strings)) {
            assertIterableEquals(
                    strings.stream().map(strip::apply).toList(),
                    vector.map(strip).toList());
        }
    }

    @OnEveryDevice
    void aSubstringIsAsAnyOtherString(Context context) {
        assertSame(context, p -> {
            try {
                String middle = p.a.substring(p.i, p.j);
                return new Parts(
                        middle,
                        middle.substring(middle.length() / 3),
                        p.b.trim(),
                        p.a.charAt(p.i),
                        p.a.codePointAt(p.i) + p.a.indexOf('b', p.i, p.j) + p.a.indexOf("ab", p.i, p.j),
                        middle.equals(p.b),
                        middle.hashCode());
            } catch (StringIndexOutOfBoundsException _) {
                return new Parts("", LONG, "\u0100", -1, -1, false, 0);
            }
        });
    }

    @OnEveryDevice
    void aSwitchTakesStrings(Context context) {
        // The first two have one hash code.
        List<String> words = List.of("Aa", "BB", "", "東京", LONG, LONG + "!", "other");
        DeviceFunction<String, String> plain = word -> switch (word) {
            case "Aa" -> "one";
            case "BB", "" -> LONG;
            case "東京", LONG -> Colour.values()[word.length() % 2].name();
            default -> word;
        };
        DeviceFunction<String, Integer> patterns = word -> switch (word) {
            case "Aa", LONG -> -1;
            case String other when other.length() > 2 -> other.length();
            default -> 0;
        };
        try (DeviceVector<String> vector = DeviceVector.of(context, String.class, words)) {
            assertHolds(words.stream().map(plain::apply).toList(), vector.map(plain), "plain");
            assertHolds(words.stream().map(patterns::apply).toList(), vector.map(patterns), "patterns");
        }
    }

    @OnEveryDevice
    void capturedStringsAreArguments(Context context) {
        List<String> words = List.of("", "short", LONG, "東京", "x".repeat(100_000));
        try (DeviceVector<String> vector = DeviceVector.of(context, String.class, words)) {
            long compiled = 0;
            for (String wanted : words) {
                assertHolds(
                        words.stream()
                                .map(word -> word.equals(wanted) ? "" : wanted)
                                .toList(),
                        vector.map(word -> word.equals(wanted) ? "" : wanted),
                        "captured");
                if (wanted.isEmpty())
                    compiled = RuntimeContext.of(context).counters().compiles();
            }
            assertEquals(compiled, RuntimeContext.of(context).counters().compiles());
        }
    }

    @OnEveryDevice
    void capturedTablesHoldStringsAndDecimals(Context context) {
        record Tariff(String prefix, BigDecimal price) {}
        List<String> names =
                IntStream.range(0, 500).mapToObj(i -> "ü".repeat(i % 30) + i).toList();
        List<Tariff> tariffs = IntStream.range(0, 40)
                .mapToObj(i -> new Tariff("ü".repeat(i), BigDecimal.valueOf(i, i % 3)))
                .toList();
        DeviceFunction<Long, Tariff> longest = i -> {
            String name = names.get(i.intValue());
            Tariff best = tariffs.getFirst();
            for (Tariff tariff : tariffs) {
                if (name.startsWith(tariff.prefix) && names.contains(name)) best = tariff;
            }
            return best;
        };
        assertHolds(
                LongStream.range(0, 60).boxed().map(longest::apply).toList(),
                DeviceRange.tabulate(context, 60, longest),
                "tariffs");
    }

    @OnEveryDevice
    void equalStringsAreOneKeyHoweverTheyAreStored(Context context) {
        // A part of a string in UTF-16 stays so, where an equal one from the host is in Latin-1.
        List<String> words = IntStream.range(0, 900)
                .mapToObj(i -> (i % 2 == 0 ? "東" : "-") + "k".repeat(i % 25) + i % 7)
                .toList();
        Map<String, Long> expected = words.stream().collect(toMap(word -> word.substring(1), _ -> 1L, Long::sum));
        try (DeviceVector<String> vector = DeviceVector.of(context, String.class, words);
                DeviceMap<String, Long> counts = vector.groupBy(word -> word.substring(1), _ -> 1L, Long::sum);
                DeviceMap<String, Long> uploaded = DeviceMap.of(context, String.class, long.class, expected)) {
            assertEquals(expected, counts.toMap());
            assertEquals(expected.get("k".repeat(20) + 3), counts.get("k".repeat(20) + 3));
            assertHolds(
                    words.stream().map(word -> expected.get(word.substring(1))).toList(),
                    vector.map(word -> uploaded.getOrDefault(word.substring(1), -1L)),
                    "looked up");
            List<String> few = words.subList(0, 50);
            assertHolds(
                    words.stream()
                            .flatMap(a -> few.stream()
                                    .filter(b -> a.substring(1).equals(b.substring(1)))
                                    .map(b -> new Probe(a, b, 0, 0)))
                            .toList(),
                    vector.join(
                            vector.slice(0, 50),
                            a -> a.substring(1),
                            b -> b.substring(1),
                            (a, b) -> new Probe(a, b, 0, 0)),
                    "joined");
        }
    }

    @OnEveryDevice
    void faultsHaveTheJvmsMessages(Context context) {
        try (DeviceVector<String> words = DeviceVector.of(context, String.class, List.of("Zürich 東京"))) {
            for (DeviceFunction<String, Object> bad : List.<DeviceFunction<String, Object>>of(
                    word -> word.charAt(9), word -> word.substring(3, 2), word -> {
                        throw new IllegalArgumentException("bad " + word + new Probe("", word.substring(1, 3), 1, 2));
                    })) {
                RuntimeException expected = assertThrows(RuntimeException.class, () -> bad.apply("Zürich 東京"));
                assertThatThrownBy(() -> words.anyMatch(word -> bad.apply(word).equals(0)))
                        .isExactlyInstanceOf(expected.getClass())
                        .hasMessageStartingWith(expected.getMessage());
            }
        }
    }

    @OnEveryDevice
    void aMessageHasTheStartOfALongString(Context context) {
        try (DeviceVector<String> words = DeviceVector.of(context, String.class, List.of(LONG + LONG))) {
            assertThatThrownBy(() -> words.anyMatch(word -> {
                        throw new IllegalStateException(word + " at " + BigDecimal.valueOf(word.length(), 1));
                    }))
                    .hasMessageStartingWith((LONG + LONG).substring(0, 48) + "... at 8.2");
        }
        String letter = "\ud801\udc00";
        try (DeviceVector<String> words = DeviceVector.of(context, String.class, List.of("x" + letter.repeat(20)))) {
            assertThatThrownBy(() -> words.map(Integer::parseInt).toList())
                    .hasMessageContaining("\"x" + letter.repeat(11) + "...\"");
        }
    }

    @OnEveryDevice
    @SuppressWarnings({"ReferenceEquality", "StringCaseLocaleUsage"})
    void whatWouldBuildAStringIsRefusedWithAHint(Context context) {
        try (DeviceVector<String> words = DeviceVector.of(context, String.class, List.of("a"))) {
            assertRefused(
                    ErrorCode.UNSUPPORTED_CODE,
                    () -> words.map(word -> word + 1).toList(),
                    "new strings",
                    "substring");
            assertRefused(
                    ErrorCode.UNSUPPORTED_CODE,
                    () -> words.map(String::toUpperCase).toList(),
                    "toUpperCase",
                    "equalsIgnoreCase");
            assertRefused(
                    ErrorCode.UNSUPPORTED_CODE,
                    () -> words.map(word -> word.repeat(2)).toList(),
                    "repeat(int)",
                    "on the host");
            assertRefused(ErrorCode.UNSUPPORTED_CODE, () -> words.anyMatch(word -> word == "a"), "==", "equals");
            assertRefused(ErrorCode.UNSUPPORTED_TYPE, () -> words.pointer().as(long.class), "no public layout");
            assertRefused(
                    ErrorCode.UNSUPPORTED_TYPE,
                    () -> words.copyFrom(MemorySegment.ofArray(new long[2])),
                    "no public layout");
            assertThat(words.toList()).containsExactly("a");
        }
    }
}
