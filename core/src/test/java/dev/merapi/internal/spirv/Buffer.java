package dev.merapi.internal.spirv;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A kernel's buffer argument, written as {@code ROLE:TYPE[COUNT]=CONTENT~ULPS+ABSOLUTE}. The content is a range, a list,
 * {@code any} bits or {@code edge} cases, and zeros if it is left out. Roles: {@code in} is only read; {@code out} must end
 * as on PoCL; {@code is} starts as zeros and must end as the content; {@code pairs} must end with equal neighbours.
 */
record Buffer(String role, boolean real, int width, int count, String content, double ulps, double absolute) {
    private static final Pattern SYNTAX =
            Pattern.compile("(\\w+):([if])(\\d+)\\[(\\d+)](?:=([^~]+))?(?:~(\\d+)(?:\\+(.+))?)?");
    private static final double[] EDGES = {
        0,
        -0.0,
        1,
        -1,
        Double.NaN,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY,
        0.5,
        -0.5,
        2,
        -3,
        2.5,
        1e-40,
        -1e-310,
        3e38,
        -1e300,
        65520,
        1 + 0x1p-11 + 0x1p-40,
        3e-8,
        -1.5,
        0.49999997f,
        1e10
    };

    static Buffer parse(String text) {
        Matcher match = SYNTAX.matcher(text);
        if (!match.matches()) throw new IllegalArgumentException(text);
        return new Buffer(
                match.group(1),
                match.group(2).equals("f"),
                Integer.parseInt(match.group(3)) / 8,
                Integer.parseInt(match.group(4)),
                Objects.requireNonNullElse(match.group(5), ""),
                number(match.group(6)),
                number(match.group(7)));
    }

    private static double number(String text) {
        return text == null ? 0 : Double.parseDouble(text);
    }

    int bytes() {
        return width * count;
    }

    byte[] initial(long seed) {
        return role.equals("is") ? new byte[bytes()] : content(seed);
    }

    byte[] content(long seed) {
        Random random = new Random(seed);
        byte[] bytes = new byte[bytes()];
        for (int i = 0; i < count && !content.isEmpty(); i++) {
            long bits = element(i, random);
            for (int k = 0; k < width; k++) bytes[i * width + k] = (byte) (bits >> (8 * k));
        }
        return bytes;
    }

    private long element(int index, Random random) {
        if (content.equals("any")) return random.nextLong();
        if (content.equals("edge") && real) {
            return bits(
                    index < EDGES.length
                            ? EDGES[index]
                            : Math.scalb(2 * random.nextDouble() - 1, index % 2 == 0 ? 0 : random.nextInt(30) - 12));
        }
        if (content.equals("edge")) {
            long smallest = 1L << (8 * width - 1);
            long[] edges = {0, 1, -1, smallest, smallest - 1, smallest + 1};
            return random.nextBoolean()
                    ? edges[random.nextInt(edges.length)]
                    : random.nextLong() >> (64 - 1 - random.nextInt(8 * width));
        }
        String[] range = content.split("\\.\\.", -1);
        if (range.length == 1) return bits(number(content.split(",", -1)[index]));
        return bits(number(range[0]) + random.nextDouble() * (number(range[1]) - number(range[0])));
    }

    private long bits(double value) {
        if (!real) return (long) Math.floor(value);
        return width == 8
                ? Double.doubleToLongBits(value)
                : width == 4 ? Float.floatToIntBits((float) value) : Float.floatToFloat16((float) value);
    }

    private Number get(byte[] bytes, int index) {
        ByteBuffer at = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).position(index * width);
        if (real) return width == 8 ? at.getDouble() : width == 4 ? at.getFloat() : Float.float16ToFloat(at.getShort());
        return width == 8 ? at.getLong() : width == 4 ? at.getInt() : width == 2 ? at.getShort() : at.get();
    }

    /** A line for each element that is not as expected. */
    List<String> differences(byte[] expected, byte[] actual) {
        return IntStream.range(0, count)
                .filter(i -> !agree(get(expected, i), get(actual, i)))
                .mapToObj(i -> "[" + i + "] is " + get(actual, i) + ", not " + get(expected, i))
                .toList();
    }

    List<String> unequalPairs(byte[] actual) {
        if (Arrays.equals(actual, new byte[bytes()])) return List.of("nothing was written");
        return IntStream.range(0, count / 2)
                .filter(i -> get(actual, 2 * i).doubleValue()
                        != get(actual, 2 * i + 1).doubleValue())
                .mapToObj(i -> "pair " + i + " is " + get(actual, 2 * i) + ", not " + get(actual, 2 * i + 1))
                .toList();
    }

    private boolean agree(Number expected, Number actual) {
        if (expected.equals(actual)) return true;
        double ulp = width == 8 ? Math.ulp(expected.doubleValue()) : Math.ulp(expected.floatValue());
        return ulps > 0
                && Double.isFinite(ulp)
                && Math.abs(expected.doubleValue() - actual.doubleValue()) <= ulps * ulp + absolute;
    }
}
