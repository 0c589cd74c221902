package dev.merapi.kernel;

import static dev.merapi.kernel.Differential.assertMatchesJvm;
import static dev.merapi.kernel.Differential.assertThrowsAsJvm;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** The methods of the JDK that the compiler replaces, or whose classes it lets through. */
class JdkLibraryTest {
    record Point(int x, int y) {}

    record Below(int limit) implements Iterable<Integer> {
        @Override
        public Iterator<Integer> iterator() {
            return new Iterator<>() {
                private int next;

                @Override
                public boolean hasNext() {
                    return next < limit;
                }

                @Override
                public Integer next() {
                    return next++;
                }
            };
        }
    }

    private static final List<Point> CORNERS = List.of(new Point(0, 1), new Point(2, 3), new Point(4, 5));

    @OnEveryDevice
    void numbersSortInTheJdksOrder(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            long[] longs = new long[37];
            Arrays.setAll(longs, i -> ((a + i) * 0x9E3779B97F4A7C15L) >> (b & 63));
            Arrays.sort(longs, a & 7, 7 + (b & 15) * 2);
            float[] floats = {0f, (float) a / b, -0f, Float.NaN, b, -1f / a};
            char[] chars = {(char) a, 'x', (char) b};
            byte[] bytes = {(byte) a, 5, (byte) b};
            Arrays.sort(floats);
            Arrays.sort(chars);
            Arrays.sort(bytes);
            Arrays.sort(new double[0]);
            return Arrays.hashCode(longs)
                    + 3L * Arrays.hashCode(floats)
                    + 5L * Arrays.hashCode(chars)
                    + Arrays.hashCode(bytes);
        });
    }

    @OnEveryDevice
    void objectsSortStably(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            Point[] points = {new Point(a & 1, 0), new Point(b & 1, 1), new Point(0, 2), new Point(a >> 1 & 1, 3)};
            Integer[] boxes = {a, b, 3};
            Arrays.sort(points, Comparator.comparingInt(Point::x));
            Arrays.sort(boxes, 1, 3);
            return Arrays.hashCode(points) + 7L * Arrays.hashCode(boxes);
        });
    }

    @OnEveryDevice
    void arraysAreEqualAsTheirBoxesAre(Context context) {
        double[] captured = {Double.NaN, 0};
        assertMatchesJvm(context, (a, b) -> {
            int[] ints = {a, b, a};
            return (Arrays.equals(captured, new double[] {0.0 / a, 0.0 * b}) ? 1 : 0)
                    + (Arrays.equals(a > 0 ? ints : null, b > 0 ? new int[] {b, a, b} : null) ? 2 : 0)
                    + (Arrays.equals(ints, 0, a & 1, ints, 2, 2 + (b & 1)) ? 4 : 0)
                    + (Arrays.equals(new Point[] {null, new Point(a, 1)}, new Point[] {null, new Point(b, 1)})
                            ? 8L
                            : 0);
        });
    }

    @OnEveryDevice
    void rangesAreCheckedWithTheJdksWords(Context context) {
        Differential.Case checked = (a, b) -> switch (a) {
            case 0 -> Objects.checkFromToIndex(2, b, 9);
            case 1 -> Objects.checkFromIndexSize(2L, b, 9L);
            case 2 -> Objects.checkFromIndexSize(b, Integer.MAX_VALUE, 9);
            default -> {
                Arrays.sort(new int[9], 2, b);
                yield 0;
            }
        };
        for (int check = 0; check < 4; check++) {
            for (int bad : new int[] {-1, 10}) assertThrowsAsJvm(context, check, bad, checked);
        }
        assertMatchesJvm(
                context, (a, b) -> Objects.checkFromToIndex(a & 3, 4, 4) + Objects.checkFromIndexSize(b & 3, 1L, 4));
    }

    @OnEveryDevice
    void seededGeneratorsDrawTheJdksNumbers(Context context) {
        assertMatchesJvm(context, (a, b) -> draws(new Random(a), b));
        assertMatchesJvm(context, (a, b) -> {
            SplittableRandom random = new SplittableRandom(a);
            long hash = draws(random.split(), b);
            for (int i = 0; i < (b & 3); i++) hash += random.nextInt() + new SplittableRandom(hash).nextLong();
            return hash;
        });
        assertThrowsAsJvm(context, 1, 0, (a, b) -> new Random(a).nextInt(b));
        assertThrowsAsJvm(context, 1, 0, (a, b) -> new SplittableRandom(a).nextLong(a, b));
    }

    private static long draws(RandomGenerator random, int bound) {
        byte[] bytes = new byte[5];
        random.nextBytes(bytes);
        double real = random.nextDouble() + random.nextFloat(-1, 2) + random.nextExponential();
        for (int i = 0; i < 3; i++) real += random.nextGaussian();
        return Arrays.hashCode(bytes)
                + random.nextInt(Math.max(1, bound))
                + random.nextLong(-5, 1L << 40)
                + (random.nextBoolean() ? 1 : 0)
                + Double.doubleToLongBits(real);
    }

    @OnEveryDevice
    void comparatorsCanBeReversed(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            Comparator<Point> order =
                    Comparator.comparingInt(Point::x).reversed().thenComparing(Point::y, Comparator.reverseOrder());
            return order.compare(new Point(a & 1, a), new Point(b & 1, b)) * 4L
                    + Integer.signum(Objects.compare(
                            a > 0 ? a : null, b > 0 ? b : null, Comparator.nullsLast(Integer::compare)));
        });
    }

    @OnEveryDevice
    void aConstantListCanBeWalkedAndSearched(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            long sum = CORNERS.contains(new Point(a, b)) ? 1 : 0;
            for (Point corner : CORNERS) sum = sum * a + corner.y();
            return sum;
        });
    }

    @OnEveryDevice
    void anIterableOfTheUsersHasForEach(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            long[] sum = {0};
            new Below(a & 7).forEach(n -> sum[0] = sum[0] * b + n);
            return sum[0];
        });
    }

    @OnEveryDevice
    void partOfACapturedArrayCanBeCopied(Context context) {
        for (int[] captured : List.of(new int[] {5}, new int[] {5, 6, 7}, new int[] {5, 6, 7, 8, 9})) {
            assertMatchesJvm(context, (a, b) -> {
                int[] copy = Arrays.copyOf(captured, 3);
                Arrays.setAll(copy, i -> copy[i] * a);
                return Arrays.hashCode(copy) + (long) Arrays.copyOfRange(captured, 1, 5)[b & 3];
            });
        }
    }

    @OnEveryDevice
    void arraysOfObjectsCanBeCopied(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            Point[] points = Arrays.copyOf(new Point[] {new Point(a, 1), new Point(b, 2), new Point(3, 3)}, 5);
            System.arraycopy(points, a & 3, points, b & 3, 2);
            return Arrays.hashCode(points);
        });
    }

    @OnEveryDevice
    void aBadCopyThrows(Context context) {
        assertThrowsAsJvm(context, 1, 0, (a, b) -> Arrays.copyOf(new int[] {a}, -1).length);
        assertThatThrownBy(() ->
                        Differential.apply(context, 1, 0, (a, b) -> Arrays.copyOfRange(new int[] {a}, 2, 3).length))
                .isInstanceOf(ArrayIndexOutOfBoundsException.class);
        assertThatThrownBy(() -> Differential.apply(context, 1, 0, (a, b) -> {
                    Object target = new long[1];
                    System.arraycopy(new int[] {a}, 0, target, 0, 1);
                    return 0;
                }))
                .isInstanceOf(ArrayStoreException.class);
    }
}
