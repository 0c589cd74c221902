package dev.merapi.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** A function that always throws tells the compiler no result, and must still behave as it does in Java. */
class CapturedNullTest {
    record Rates(int factor) {}

    record Tariff(Rates rates) {}

    record Pair<A, B>(A first, B second) {}

    @SuppressWarnings("TypeParameterUnusedInFormals") // null has every type
    private static <T> T none() {
        return null;
    }

    private static <T> T missing(Rates rates, T value) {
        return rates.factor() > 0 ? value : null;
    }

    private static <T, R> DeviceFunction<T, R> erased(DeviceFunction<T, R> function) {
        return x -> function.apply(x);
    }

    private static int unfinished(int x) {
        throw new UnsupportedOperationException("not for " + x);
    }

    private static DeviceRange<Integer> numbers(Context context, int count) {
        return DeviceRange.tabulate(context, count, i -> i.intValue() + 1);
    }

    @OnEveryDevice
    void everyTerminalOperationThrowsNullPointerException(Context context) {
        Rates rates = none();
        List<Consumer<DeviceRange<Integer>>> terminals = List.of(
                DeviceRange::toList,
                DeviceRange::toIntArray,
                DeviceRange::first,
                range -> range.reduce(0, Integer::sum),
                range -> range.reduce(Integer::sum),
                range -> range.inclusiveScan(Integer::sum).toList(),
                range -> range.filter(x -> x > 1).toList(),
                range -> range.min(Integer::compare),
                range -> range.argsort(Integer::compare).toList(),
                range -> range.map(x -> new Pair<>(x, 1.5f)).toList());
        DeviceRange<Integer> scaled = numbers(context, 3).map(x -> x * rates.factor());
        for (Consumer<DeviceRange<Integer>> terminal : terminals)
            assertThatNullPointerException().isThrownBy(() -> terminal.accept(scaled));
    }

    @OnEveryDevice
    void aNullOfAnyKindThrowsOnlyIfThereAreElements(Context context) {
        Integer box = none();
        int[] array = none();
        DevicePtr<Integer> pointer = none();
        DeviceVector<Integer> vector = none();
        DeviceFunction<Integer, Integer> function = none();
        Rates[] table = none();
        Constant length = none();
        Tariff tariff = new Tariff(null);
        List<DeviceFunction<Integer, Integer>> functions = List.of(
                x -> x + box,
                x -> box,
                x -> array[x],
                x -> table[x].factor(),
                x -> new int[length.value()].length,
                x -> pointer.get(x),
                x -> vector.get(x),
                x -> function.apply(x),
                x -> x * tariff.rates().factor());
        for (DeviceFunction<Integer, Integer> each : functions) {
            assertThatNullPointerException().isThrownBy(numbers(context, 3).map(each)::toIntArray);
            assertThat(numbers(context, 0).map(each).toIntArray()).isEmpty();
        }
    }

    @OnEveryDevice
    void anEmptyResultHasTheTypeThatTheCodeDeclares(Context context) {
        Rates rates = none();
        float[] weights = none();
        DeviceRange<Integer> empty = numbers(context, 0);
        assertThat(empty.map(x -> x * rates.factor()).map(x -> x / 2.0).toDoubleArray())
                .isEmpty();
        try (DeviceVector<Pair<Rates, Float>> pairs = empty.map(x -> new Pair<>(new Rates(rates.factor()), weights[x]))
                .toVector()) {
            pairs.append(new Pair<>(new Rates(2), 0.5f));
            assertThat(pairs.toList()).containsExactly(new Pair<>(new Rates(2), 0.5f));
        }
    }

    @OnEveryDevice
    void aResultWhoseTypeIsErasedStillThrowsOrIsEmpty(Context context) {
        Rates rates = none();
        Integer box = none();
        Pair<Integer, Integer> zero = new Pair<>(0, 0);
        List<DeviceFunction<Integer, Pair<Integer, Integer>>> functions =
                List.of(x -> new Pair<>(x, box), x -> none(), x -> missing(rates, zero));
        for (DeviceFunction<Integer, Pair<Integer, Integer>> each : functions) {
            DeviceRange<Pair<Integer, Integer>> pairs = numbers(context, 3).map(each);
            assertThatNullPointerException().isThrownBy(pairs::toList);
            assertThatNullPointerException().isThrownBy(() -> pairs.reduce(zero, (a, b) -> b));
            assertThatNullPointerException()
                    .isThrownBy(() -> pairs.exclusiveScan(zero, (a, b) -> b).toList());
            assertThatNullPointerException().isThrownBy(pairs.map(pair -> 0.5f * pair.second())::toFloatArray);
            assertThat(numbers(context, 0).map(each).toList()).isEmpty();
            assertThat(numbers(context, 0).map(each).reduce(zero, (a, b) -> b)).isEqualTo(zero);
        }
    }

    @OnEveryDevice
    void aSortsKeyMayUseANull(Context context) {
        Rates rates = none();
        List<DeviceFunction<Integer, Integer>> keys = List.of(x -> x * rates.factor(), erased(none()));
        for (DeviceFunction<Integer, Integer> key : keys) {
            try (DeviceVector<Integer> vector = numbers(context, 3).toVector()) {
                assertThatNullPointerException().isThrownBy(() -> {
                    vector.sortBy(key);
                    vector.toList();
                });
            }
        }
    }

    @OnEveryDevice
    void aFunctionThatAlwaysThrowsGivesItsOwnException(Context context) {
        assertThatThrownBy(numbers(context, 1).map(CapturedNullTest::unfinished)::toIntArray)
                .isInstanceOf(UnsupportedOperationException.class)
                .hasMessageContaining("not for 1");
        assertThat(numbers(context, 3)
                        .filter(x -> x < 0)
                        .map(CapturedNullTest::unfinished)
                        .toIntArray())
                .isEmpty();
    }

    @OnEveryDevice
    void aValueMayBeNullAtOneLaunchAndNotAtTheNext(Context context) {
        for (Rates rates : Arrays.asList(null, new Rates(2), null, new Rates(3))) {
            DeviceRange<Integer> scaled = numbers(context, 2).map(x -> x * rates.factor());
            if (rates == null) assertThatNullPointerException().isThrownBy(scaled::toList);
            else assertThat(scaled.toList()).containsExactly(rates.factor(), 2 * rates.factor());
        }
    }
}
