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
