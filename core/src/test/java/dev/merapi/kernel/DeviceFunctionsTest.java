package dev.merapi.kernel;

import static dev.merapi.kernel.Differential.assertMatchesJvm;
import static dev.merapi.kernel.Differential.assertThrowsAsJvm;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.merapi.internal.emit.Compiled;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Large methods that are called from several places, and so are compiled once. */
class DeviceFunctionsTest {
    private static final int[] TABLE = {3, -1, 4, 1, -5, 9, 2, 6};
    private static int salt = 1;

    private static long round(long x, int key) {
        long y = (x ^ x >>> 29) * 0x9E37_79B9_7F4A_7C15L + key;
        return (y < 0 ? y ^ y >>> 17 : y + (long) ((float) key * 0.37f)) - TABLE[(int) y & 7];
    }

    private static long eight(long x, int key) {
        long y = round(round(round(round(x, key), key), key), key);
        return round(round(round(round(y, key), key), key), key);
    }

    private static long large(long x, int key, int length) {
        long[] cells = new long[length];
        cells[key & 1] = eight(eight(eight(x, key), key), key);
        if (key == 12_345) throw new IllegalArgumentException("the key " + key + " does not fit " + x);
        return cells[(int) x & 1] + cells[0] / (key - 54_321);
    }

    private static long twice(long x, int key) {
        long first = large(x, key + 1, 2);
        return large(first, key, 2) ^ eight(eight(eight(x, key), key), key);
    }

    private static long nested(int a, int b) {
        long first = twice(a, 1 + (b & 1));
        return twice(first, b) + large(a, b, 3) + large(b, a & 7, 3);
    }

    private static long salted(long x, int key) {
        return eight(eight(eight(x, key), key), key + salt);
    }

    private static long doubling(int depth, long x) {
        return depth == 0 ? round(x, (int) x) : doubling(depth - 1, doubling(depth - 1, x));
    }

    private static List<Procedure> compiled(Differential.Case function) {
        DevicePtr<Long> data = Compiled.pointer(long.class);
        return Compiled.optimized(BlockShape.ANY, t -> data.set(0, function.apply(t.threadIndex(), t.blockSize())))
                .entry()
                .withCallees();
    }

    private static List<String> functions(Differential.Case function) {
        return compiled(function).stream()
                .filter(each -> !each.isKernel())
                .map(Procedure::name)
                .toList();
    }

    private static List<String> ownFrames(Throwable thrown) {
        return Arrays.stream(thrown.getStackTrace())
                .takeWhile(frame -> frame.getClassName().equals(DeviceFunctionsTest.class.getName()))
                .map(frame -> frame.getMethodName() + ":" + frame.getLineNumber())
                .toList();
    }

    @Test
    void onlyALargeMethodThatIsCalledFromSeveralPlacesBecomesAFunction() {
        assertThat(functions(DeviceFunctionsTest::nested)).containsExactly("large", "twice", "large");
        assertThat(functions((a, b) -> eight(eight(a, b), b))).isEmpty();
        assertThat(functions((a, b) -> {
                    long x = a;
                    for (int i = 0; i < b; i++) x = large(x, b, 2);
                    return x;
                }))
                .isEmpty();
    }

    @Test
    void theCodeGrowsWithTheSourceAndNotWithTheCalls() {
        assertThat(compiled((a, _) -> doubling(30, a)).stream()
                        .mapToInt(procedure -> procedure.instructions().size())
                        .sum())
                .isLessThan(50_000);
    }

    @OnEveryDevice
    void functionsGiveWhatTheJvmGives(Context context) {
        assertMatchesJvm(context, DeviceFunctionsTest::nested);
    }

    @OnEveryDevice
    void aFaultInAFunctionHasTheJvmsMessageAndStackTrace(Context context) {
        for (int key : new int[] {12_345, 12_344, 54_321}) {
            Throwable thrown = assertThrowsAsJvm(context, 5, key, DeviceFunctionsTest::nested);
            assertThat(ownFrames(thrown))
                    .isEqualTo(ownFrames(catchThrowable(() -> nested(5, key))).subList(0, 3));
        }
    }

    @OnEveryDevice
    void aMethodThatReadsAChangingFieldSeesItAtEachLaunch(Context context) {
        for (int next : new int[] {2, 3}) {
            salt = next;
            assertMatchesJvm(context, (a, b) -> salted(salted(a, b), b));
        }
    }
}
