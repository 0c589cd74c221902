package dev.merapi.algorithm;

import static dev.merapi.algorithm.Cases.assertHolds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.merapi.array.DeviceArray;
import dev.merapi.array.Matrices;
import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.driver.DeviceInfo.Trait;
import dev.merapi.runtime.Context;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On a GPU whose grids have two blocks, nearly every launch runs in slices, as those of 2^32 threads do on AMD's. */
class ShortGridTest {
    private static void onShortGrids(boolean tuned, Consumer<Context> test) {
        SpareCpu.withGridsOf(
                        2,
                        Set.of(Trait.GPU),
                        tuned ? new Target.Feature[0] : new Target.Feature[] {Target.Feature.LONG_ATOMICS})
                .run(_ -> {}, context -> {
                    assertThat(Cases.isTuned(context)).isEqualTo(tuned);
                    test.accept(context);
                });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void everyAlgorithmGivesItsResult(boolean tuned) {
        onShortGrids(tuned, context -> EveryAlgorithmTest.runAll(context, Sample.INT, 40_003));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void arraysGiveTheirResults(boolean tuned) {
        int side = 300;
        onShortGrids(tuned, context -> {
            DeviceArray<Integer> cells = DeviceArray.of(
                    DeviceRange.counting(context, (long) side * side)
                            .map(i -> (int) (i / side))
                            .toVector(),
                    side,
                    side);
            List<Integer> rows = IntStream.range(0, side).boxed().toList();
            int total = side * (side - 1) / 2;
            assertHolds(
                    rows.stream().map(row -> row * side).toList(),
                    cells.reduce(1, 0, Integer::sum).flat(),
                    "rows");
            assertHolds(
                    rows.stream().map(_ -> total).toList(),
                    cells.reduce(0, 0, Integer::sum).flat(),
                    "columns");
            DeviceVector<Integer> turned = DeviceVector.allocate(context, int.class, (long) side * side);
            cells.transposed().copyTo(DeviceArray.of(turned, side, side));
            assertHolds(IntStream.range(0, side * side).mapToObj(i -> i % side).toList(), turned, "transposed");
            DeviceArray<Float> floats = cells.map(x -> (float) (x % 8));
            float column = (float) rows.stream().mapToInt(row -> row % 8).sum();
            assertHolds(
                    IntStream.range(0, side * side)
                            .mapToObj(i -> i / side % 8 * column)
                            .toList(),
                    Matrices.multiply(floats, floats, float.class).flat(),
                    "product");
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFaultInALaterSliceIsThrown(boolean tuned) {
        onShortGrids(
                tuned,
                context -> assertThrows(
                        ArithmeticException.class,
                        () -> DeviceRange.counting(context, 40_000)
                                .map(i -> 1 / (i - 39_000))
                                .toList()));
    }
}
