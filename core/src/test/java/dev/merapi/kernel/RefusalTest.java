package dev.merapi.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Grid;
import dev.merapi.testing.OnEveryDevice;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

class RefusalTest {
    record Link(int value, Link next) {}

    enum Side {
        LEFT
    }

    private static final int[] TABLE = {1, 2};
    private static int staticTotal;
    private int total;

    /** Every refusal has the file and line, the chain of calls, and a hint. */
    private static String assertRefused(Context context, String problem, String hint, Differential.Case code) {
        ComputeException refusal =
                catchThrowableOfType(ComputeException.class, () -> Differential.apply(context, 3, 4, code));
        assertThat(refusal).isNotNull();
        assertThat(refusal.code()).isEqualTo(ErrorCode.UNSUPPORTED_CODE);
        assertThat(refusal.getMessage())
                .containsPattern("^RefusalTest.java:\\d+: ")
                .containsSubsequence(problem, "Instead, ", hint, "\n    in ", "Differential.java:");
        return refusal.getMessage();
    }

    private static int line() {
        return new Throwable().getStackTrace()[1].getLineNumber();
    }

    private static synchronized int locked(int n) {
        return n;
    }

    private static int digits(int n) {
        return Integer.toString(n).length();
    }

    @OnEveryDevice
    void aRefusalNamesTheLineAndTheCalls(Context context) {
        int line = line() + 1;
        String message = assertRefused(context, "new strings", "substring", (a, b) -> digits(a));
        assertThat(message).containsSubsequence("RefusalTest.digits(", "(RefusalTest.java:" + line + ")");
    }

    @OnEveryDevice
    void inputAndOutputAreRefused(Context context) {
        assertRefused(context, "I/O", "printf", (a, b) -> {
            System.out.println("a is " + a);
            return 0;
        });
        assertRefused(context, "I/O", "printf", (a, b) -> {
            IO.println(a);
            return 0;
        });
        assertRefused(context, "System.nanoTime", "on the host", (a, b) -> System.nanoTime());
        assertRefused(context, "Math.random", "Philox", (a, b) -> Math.round(Math.random()));
    }

    @OnEveryDevice
    void aStreamOfTheUsersOwnClassIsRefusedAsOutput(Context context) {
        PrintStream replaced = new PrintStream(OutputStream.nullOutputStream()) {
            @Override
            public void println(long value) {}
        };
        assertRefused(context, "I/O", "printf", (a, b) -> {
            replaced.println((long) a);
            return 0;
        });
    }

    @OnEveryDevice
    @SuppressWarnings("StringCaseLocaleUsage") // as users write it
    void aRefusalAboutTextSaysWhatDoesRun(Context context) {
        String text = "12".repeat(2);
        assertRefused(context, "Double.parseDouble", "charAt", (a, b) -> (int) Double.parseDouble(text));
        assertRefused(context, "String.toCharArray() cannot", "chars()", (a, b) -> text.toCharArray()[a]);
        assertRefused(
                context,
                "String.toLowerCase()",
                "equalsIgnoreCase",
                (a, b) -> text.toLowerCase().length());
        assertRefused(
                context,
                "made by Character.toString",
                "substring",
                (a, b) -> Character.toString(a).length());
        assertRefused(
                context,
                "Comparator",
                "String::compareToIgnoreCase",
                (a, b) -> String.CASE_INSENSITIVE_ORDER.compare(text, "x"));
        assertRefused(context, "Integer.decode", "radix", (a, b) -> Integer.decode(text));
        StringBuilder builder = new StringBuilder(text).reverse();
        assertRefused(context, "a StringBuilder is used", "on the host", (a, b) -> Integer.parseInt(builder, 0, 2, 10));
        assertRefused(context, "String.matches", "charAt", (a, b) -> text.matches("x") ? 1 : 0);
    }

    @OnEveryDevice
    void aStreamThatMayNotKnowItsLengthMakesNoArray(Context context) {
        String text = "12".repeat(2);
        assertRefused(
                context,
                "length is not known",
                "forEach",
                (a, b) -> text.codePoints().toArray()[a]);
        assertRefused(context, "length is not known", "forEach", (a, b) -> {
            IntStream all = IntStream.range(0, 4);
            return (a > b ? all : all.filter(i -> i > b)).toArray()[a];
        });
    }

    @OnEveryDevice
    void locksAreRefused(Context context) {
        assertRefused(context, "locks", "Atomics", (a, b) -> locked(a));
        assertRefused(context, "locks", "Atomics", (a, b) -> {
            synchronized (this) {
                return a;
            }
        });
    }

    @OnEveryDevice
    void whatAnExceptionCannotDoIsRefused(Context context) {
        assertRefused(context, "Throwable.printStackTrace", "printf", (a, b) -> {
            try {
                return a / b;
            } catch (ArithmeticException e) {
                e.printStackTrace();
                return 0;
            }
        });
        assertRefused(context, "cannot change", "constructor", (a, b) -> {
            throw (Error) new Error().initCause(null);
        });
        assertRefused(
                context, "outside any try", "where it is thrown", (a, b) -> new Error().getCause() == null ? 0 : 1);
    }

    @OnEveryDevice
    void allocationThatEscapesIsRefused(Context context) {
        assertRefused(context, "allocation escapes", "fixed number", (a, b) -> {
            Link list = null;
            for (int i = 0; i < a; i++) list = new Link(i, list);
            return list.value();
        });
        assertRefused(context, "allocation that escapes", "local arrays", (a, b) -> new ArrayList<Integer>(a).size());
        assertRefused(
                context,
                "length of a local array",
                "captured numbers",
                (a, b) -> new int[a + Intrinsics.lane()].length);
    }

    @OnEveryDevice
    void writesToHostStateAreRefused(Context context) {
        int[] captured = new int[4];
        AtomicInteger counter = new AtomicInteger();
        assertRefused(context, "RefusalTest.total", "DevicePtr", (a, b) -> total += a);
        assertRefused(context, "staticTotal", "DevicePtr", (a, b) -> staticTotal += a);
        assertRefused(context, "captured or static array", "DeviceVector.of", (a, b) -> captured[a] = b);
        assertRefused(context, "captured or static array", "DeviceVector.of", (a, b) -> TABLE[0] = b);
        assertRefused(context, "host state", "Atomics", (a, b) -> counter.incrementAndGet());
    }

    @OnEveryDevice
    @SuppressWarnings({"BoxedPrimitiveEquality", "ReferenceEquality", "OptionalEquality"}) // the mistake is under test
    void identityThatADeviceDoesNotKeepIsRefused(Context context) {
        assertRefused(context, "== on boxes", "equals", (a, b) -> {
            Integer x = a;
            Integer y = b;
            return x == y ? 1 : 0;
        });
        Constant one = new Constant(1);
        Constant another = new Constant(1);
        assertRefused(context, "== on Constant", "equals", (a, b) -> one == another ? 1 : 0);
        Optional<Integer> empty = Optional.empty();
        assertRefused(context, "== on Optional", "equals", (a, b) -> empty == Optional.<Integer>empty() ? 1 : 0);
        DeviceFunction<Integer, Integer> same = DeviceFunction.identity();
        assertRefused(
                context,
                "== on DeviceFunction",
                "equals",
                (a, b) -> same == DeviceFunction.<Integer>identity() ? 1 : 0);
    }

    @OnEveryDevice
    void aCapturedLambdaThatIsNotSerializableIsRefused(Context context) {
        IntUnaryOperator plain = n -> n + 1;
        assertRefused(context, "IntUnaryOperator is not serializable", "DeviceFunction", (a, b) -> plain.applyAsInt(a));
    }

    @OnEveryDevice
    void codePastTheLimitsIsRefused(Context context) {
        assertRefused(context, "limit of 65536 bytes", "shared memory", (a, b) -> new long[10_000].length);
        assertRefused(context, "limit of 262144 bytes", "DevicePtr", (a, b) -> new Link[256][256][256].length);

        DeviceFunction<Integer, Integer> deep = n -> n + 1;
        for (int i = 0; i < 300; i++) deep = nested(deep);
        DeviceFunction<Integer, Integer> tooDeep = deep;
        assertRefused(context, "limit of 256", "flatten", (a, b) -> tooDeep.apply(a));

        DeviceFunction<Integer, Integer> wide = n -> n + 1;
        for (int i = 0; i < 40; i++) wide = both(wide, wide);
        DeviceFunction<Integer, Integer> tooLarge = wide;
        assertRefused(context, "too large", "several kernels", (a, b) -> tooLarge.apply(a));
    }

    @OnEveryDevice
    void manyMutableObjectsFromALoopAreRefusedWithTheirLimit(Context context) {
        class Body {
            int mass;
        }
        assertRefused(context, "mutable Body objects that a loop makes pass the limit of 32", "record", (a, b) -> {
            Body[] bodies = new Body[40];
            for (int i = 0; i < a; i++) bodies[i] = new Body();
            return bodies[b].mass;
        });
    }

    @OnEveryDevice
    void anExceptionWithTooManyNumbersIsRefused(Context context) {
        assertRefused(context, "limit of 26 numbers", "shorten", (a, b) -> {
            Link three = new Link(a, new Link(b, new Link(a, null)));
            throw new IllegalStateException("" + three + three + three + three + three + three + three + three + three);
        });
    }

    @OnEveryDevice
    void theHintFitsTheMethodOfTheJdk(Context context) {
        assertRefused(context, "Unicode", "getType", (a, b) -> Character.isMirrored(a) ? 1 : 0);
        Random shared = new Random(1);
        assertRefused(context, "a Random of the host", "with a seed", (a, b) -> shared.nextInt());
        assertRefused(context, "Random", "with a seed", (a, b) -> new Random().nextInt());
        assertRefused(context, "Random", "with a seed", (a, b) -> new SplittableRandom().nextInt());
        assertRefused(
                context,
                "Random",
                "single numbers",
                (a, b) -> new Random(a).ints(b).sum());
        assertRefused(
                context,
                "IntStream.sorted",
                "Arrays.sort",
                (a, b) -> IntStream.range(a, b).sorted().sum());
        assertRefused(
                context,
                "length is not known",
                "forEach",
                (a, b) -> IntStream.of(1).filter(k -> k > a).toArray()[0]);
        assertRefused(context, "Collectors", "reduce", (a, b) -> Stream.of(a).collect(Collectors.counting()));
        Map<Integer, Integer> map = new HashMap<>();
        assertRefused(context, "Map.get", "DeviceMap.of", (a, b) -> map.get(a));
        for (Comparator<Integer> order :
                List.<Comparator<Integer>>of(Comparator.comparingInt(k -> k), Comparator.reverseOrder()))
            assertRefused(context, "Comparator", "DeviceComparator.comparing", (a, b) -> order.compare(a + 1, b));
        assertRefused(
                context, "valueOf", "switch", (a, b) -> Side.valueOf("LEFT").hashCode());
        assertRefused(context, "a lambda has no class", "instanceof", (a, b) -> {
            Runnable task = () -> {};
            return task.getClass() == Runnable.class ? 1 : 0;
        });
    }

    @OnEveryDevice
    void aRecordThatCannotBeStoredNamesItsComponent(Context context) {
        record Tagged(int id, List<Integer> tags) {}
        record Outer(long key, Tagged tagged) {}
        record Pair<T>(int first, T second) {}
        assertThatThrownBy(() -> DeviceVector.allocate(context, Outer.class, 1))
                .hasMessageStartingWith(
                        "the component tags of Tagged: java.util.List<java.lang.Integer> cannot be stored");
        assertThatThrownBy(() -> DeviceRange.constant(context, new Pair<>(1, List.of()), 2)
                        .toVector())
                .hasMessageContaining("the component second of Pair: ");
        assertThatThrownBy(() -> DeviceRange.tabulate(context, 2, _ -> new Pair<>(1, new Object()))
                        .toVector())
                .hasMessageContaining("the component second of Pair: ");
    }

    @OnEveryDevice
    void sharedMemoryThatDoesNotFitNamesTheDynamicKind(Context context) {
        // A processor's driver offers as much as its cache has, so the device decides what is too much.
        for (int ints : new int[] {context.device().sharedBytesPerBlock() / 4 + 4, 1 << 24}) {
            Constant count = new Constant(ints);
            assertThatThrownBy(() -> context.queue()
                            .launch(
                                    Grid.blocks(1, 1),
                                    t -> t.shared(int.class, count.value()).set(0, 1)))
                    .hasMessageContainingAll(4L * ints + " bytes", "dynamicShared");
        }
        assertThatThrownBy(() -> context.queue()
                        .launch(
                                Grid.blocks(1, 1),
                                t -> t.shared(int.class, t.blockSize()).set(0, 1)))
                .hasMessageContainingAll("size of shared memory", "dynamicShared");
    }

    @OnEveryDevice
    void aCapturedLazyRangeIsRefusedWithTheWayToReadIt(Context context) {
        try (DeviceVector<Integer> vector = DeviceVector.of(context, TABLE)) {
            DeviceRange<Integer> lazy = vector.map(x -> x + 1);
            assertRefused(context, "a captured lazy range", "toVector()", (a, b) -> lazy.get(a));
            assertRefused(context, "a captured lazy range", "toVector()", (a, b) -> (int) lazy.size());
        }
    }

    @OnEveryDevice
    void anOperationOfTheHostIsRefusedByItsName(Context context) {
        try (DeviceVector<Integer> vector = DeviceVector.of(context, TABLE)) {
            assertRefused(
                    context,
                    "reduce works only on the host",
                    "after the launch",
                    (a, b) -> vector.reduce(a, Integer::sum));
        }
    }

    @OnEveryDevice
    void aMethodReferenceIsRefusedAtTheLineThatLaunchesIt(Context context) {
        DeviceFunction<Integer, Integer> same = n -> n;
        DeviceFunction<Integer, Boolean> isMirrored = same.andThen(Character::isMirrored);
        try (DeviceVector<Integer> vector = DeviceVector.of(context, TABLE)) {
            int line = line() + 1;
            assertThatThrownBy(() -> vector.forEach(System.out::println))
                    .hasMessageStartingWith("RefusalTest.java:" + line + ": I/O")
                    .hasMessageContaining("toList()");
            assertThatThrownBy(() -> vector.map(isMirrored).toList()).hasMessageStartingWith("RefusalTest.java:");
        }
    }

    private static DeviceFunction<Integer, Integer> nested(DeviceFunction<Integer, Integer> inner) {
        return n -> inner.apply(n) + 1;
    }

    private static DeviceFunction<Integer, Integer> both(
            DeviceFunction<Integer, Integer> first, DeviceFunction<Integer, Integer> second) {
        return n -> second.apply(first.apply(n));
    }
}
