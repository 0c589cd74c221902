package dev.merapi.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import dev.merapi.runtime.Grid;
import dev.merapi.testing.OnEveryDevice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Each method of a vector happens at one moment, whatever other threads do with it. */
@Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SharedVectorTest {
    /** Methods that neither add nor drop a positive element, and that check what they read. */
    private static Map<String, Consumer<DeviceVector<Integer>>> keepers() {
        Map<String, Consumer<DeviceVector<Integer>>> all = new LinkedHashMap<>();
        all.put("sort", DeviceVector::sort);
        all.put("sort by comparator", v -> v.sort((a, b) -> b - a));
        all.put("reverse", DeviceVector::reverse);
        all.put("shuffle", v -> v.shuffle(1));
        all.put("partition", v -> v.partition(x -> x % 2 == 0));
        all.put("replaceIf", v -> v.replaceIf(x -> x < 0, -1));
        all.put("append and removeIf", v -> {
            v.append(-1);
            v.removeIf(x -> x < 0);
        });
        all.put("appendAll and removeIf", v -> {
            v.appendAll(v.filter(x -> x == 1).map(x -> -x));
            v.removeIf(x -> x < 0);
        });
        all.put("toList", v -> assertWhole(v.toList()));
        all.put("toVector", v -> {
            try (DeviceVector<Integer> copy = v.zip(v, Math::max).toVector()) {
                assertWhole(copy.toList());
            }
        });
        all.put("reduce", v -> assertEquals(1, v.filter(x -> x == 1).count()));
        all.put(
                "max",
                v -> assertThat(v.max(Integer::compare).orElseThrow().value()).isGreaterThanOrEqualTo(5));
        all.put("indexOf", v -> assertThat(v.indexOf(x -> x == 3)).isNotNegative());
        all.put("get and last", v -> assertThat(List.of(v.get(4), v.last())).doesNotContain(0));
        all.put(
                "capture",
                v -> assertThat(DeviceRange.tabulate(v.queue().context(), 5, v::get)
                                .toList())
                        .doesNotContain(0));
        return all;
    }

    /** The positive elements are those from 1 up to some number, once each. */
    private static void assertWhole(List<Integer> elements) {
        List<Integer> positive = elements.stream().filter(x -> x >= 0).sorted().toList();
        assertEquals(IntStream.rangeClosed(1, positive.size()).boxed().toList(), positive);
    }

    private static int rounds(Context context) {
        return context.device().id().startsWith("sim") ? 6 : 150;
    }

    @OnEveryDevice
    void noMethodLosesOrTearsAnotherThreadsAppends(Context context) {
        keepers().forEach((name, method) -> {
            try (DeviceVector<Integer> v = DeviceVector.of(context, new int[] {1, 2, 3, 4, 5})) {
                method.accept(v);
                Threads.race(rounds(context), round -> v.append(6 + round), _ -> method.accept(v));
                assertWhole(v.toList());
                assertEquals(5 + rounds(context), v.size(), name);
            }
        });
    }

    @Test
    void noTwoMethodsLoseOrTearEachOthersElements() {
        try (Context context = Context.open(Device.named("cpu"))) {
            keepers()
                    .forEach((name, first) -> keepers().forEach((otherName, second) -> {
                        try (DeviceVector<Integer> v = DeviceVector.of(
                                context, IntStream.rangeClosed(1, 300).toArray())) {
                            Threads.race(20, _ -> first.accept(v), _ -> second.accept(v));
                            assertWhole(v.toList());
                            assertEquals(300, v.size(), name + " beside " + otherName);
                        }
                    }));
        }
    }

    /** Large enough that a removal has several windows, and that a processor's radix sort waits between its passes. */
    @Test
    void aWriteSurvivesMethodsThatTakeSeveralSteps() {
        try (Context context = Context.open(Device.named("cpu"));
                DeviceVector<Integer> v = DeviceVector.of(
                        context,
                        new SplittableRandom(1).ints(600_000, 0, 1 << 30).toArray())) {
            List<IntConsumer> methods = List.of(
                    round -> v.removeIf(x -> x >= 0 && x % 1000 == round), _ -> v.partition(x -> x < 0), _ -> v.sort());
            for (IntConsumer method : methods) {
                v.set(0, Integer.MIN_VALUE);
                Threads.race(10, method, round -> {
                    v.set(0, -1 - round);
                    assertEquals(-1 - round, v.get(0));
                });
                assertEquals(1, v.filter(x -> x < 0).count());
            }
        }
    }

    @OnEveryDevice
    void writesOfEveryKindSurviveAnotherThreadsMoves(Context context) {
        List<ObjIntConsumer<DeviceVector<Integer>>> writes = List.of(
                (v, value) -> v.set(0, value),
                (v, value) -> v.fill(value),
                (v, value) -> v.slice(0, 1).copyFrom(List.of(value)),
                (v, value) -> DeviceRange.constant(context, value, 1).copyTo(v.slice(0, 1)),
                (v, value) -> context.queue().launch(Grid.of(1), _ -> v.set(0, value)));
        for (ObjIntConsumer<DeviceVector<Integer>> write : writes) {
            try (DeviceVector<Integer> v = DeviceVector.of(context, new int[1])) {
                Threads.race(2 * rounds(context), _ -> v.resize(v.size() + 1 + v.size() / 50), round -> {
                    write.accept(v, round);
                    assertEquals(round, v.get(0));
                });
            }
        }
    }

    @OnEveryDevice
    void aCloseThatMeetsAMoveLeavesNoMemory(Device device) {
        try (Context context = Context.open(device)) {
            for (int round = 0; round < 50; round++) {
                DeviceVector<Integer> v = DeviceVector.of(context, new int[1]);
                Threads.race(1, _ -> v.close(), _ -> {
                    try {
                        v.resize(Math.min(1 << 16, 2 * v.size()));
                    } catch (IllegalStateException _) {
                        // The close came first.
                    }
                });
                assertThrows(IllegalStateException.class, () -> v.get(0));
            }
            assertEquals(0, context.pool().statistics().usedBytes());
        }
    }
}
