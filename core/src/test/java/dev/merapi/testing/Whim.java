package dev.merapi.testing;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.kernel.Atomics;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.Context;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * A comparator and a key that misbehave as their values say, so that all cases share one kernel.
 *
 * @param fatalCall the number of the call that throws, or -1
 */
@SuppressWarnings("serial") // lambdas are serializable only so that the compiler can find their code
public record Whim(int kind, DevicePtr<Integer> calls, int fatalCall) implements DeviceComparator<Integer> {
    private static final int SOUND = 0;
    private static final int NAN = 1;
    private static final int OVERFLOW = 2;
    private static final int LESS = 3;
    private static final int GREATER = 4;
    private static final int RANDOM = 5;
    private static final int FICKLE = 6;

    /** Runs a test with each comparator that is no order. */
    public static void eachDisorder(Context context, Consumer<Whim> test) {
        try (DeviceVector<Integer> calls = DeviceVector.allocate(context, int.class, 1)) {
            for (int kind = NAN; kind <= FICKLE; kind++) test.accept(new Whim(kind, calls.pointer(), -1));
        }
    }

    /** Sorts 0, 1, 2 and so on, with a throw at the first call, the last and some between. Each time it checks what is left. */
    public static void eachThrow(Context context, int size, int between, Sort sort, Consumer<int[]> check) {
        int[] numbers = IntStream.range(0, size).toArray();
        try (DeviceVector<Integer> calls = DeviceVector.allocate(context, int.class, 1);
                DeviceVector<Integer> trial = DeviceVector.of(context, numbers)) {
            sort.run(trial, new Whim(SOUND, calls.pointer(), -1));
            long last = calls.get(0) - 1L;
            for (int step = 0; step <= between + 1; step++) {
                Whim whim = new Whim(SOUND, calls.pointer(), (int) (last * step / (between + 1)));
                calls.set(0, 0);
                try (DeviceVector<Integer> data = DeviceVector.of(context, numbers)) {
                    assertThrows(ArithmeticException.class, () -> {
                        sort.run(data, whim);
                        context.queue().finish();
                    });
                    check.accept(data.toIntArray());
                }
            }
        }
    }

    /** Sorts a vector by a whim. */
    public interface Sort {
        void run(DeviceVector<Integer> data, Whim whim);
    }

    /** That the elements are 0, 1, 2 and so on, in any order. */
    public static void assertPermutation(int[] elements) {
        assertArrayEquals(
                IntStream.range(0, elements.length).toArray(),
                Arrays.stream(elements).sorted().toArray());
    }

    @Override
    public int compare(Integer a, Integer b) {
        int call = count();
        return switch (kind) {
            case SOUND -> Integer.compare(mix(a), mix(b));
            case NAN -> a % 101 == 5 || b % 101 == 5 ? 0 : Integer.compare(mix(a), mix(b));
            case OVERFLOW -> mix(a) - mix(b);
            case LESS -> -1;
            case GREATER -> 1;
            case RANDOM -> mix(mix(a) + b) % 2;
            default -> mix(call) % 2;
        };
    }

    /** Of three bytes. Half of the keys share their high bits. */
    public int key(int x) {
        count();
        return mix(x) >>> (x % 2 == 0 ? 8 : 18);
    }

    private int count() {
        int call = Atomics.add(calls, 0, 1);
        if (call == fatalCall) throw new ArithmeticException("on a whim");
        return call;
    }

    private static int mix(int x) {
        int mixed = (x ^ x >>> 15) * 0x9E3779B9;
        return (mixed ^ mixed >>> 13) * 0x85EBCA6B;
    }
}
