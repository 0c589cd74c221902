package dev.merapi.kernel;

import static dev.merapi.kernel.Differential.assertMatchesJvm;
import static dev.merapi.kernel.Differential.assertThrowsAsJvm;
import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** {@code try}, {@code catch} and {@code finally}. */
@SuppressWarnings("ReferenceEquality") // an exception's identity is under test
class TryTest {
    @SuppressWarnings("serial")
    static class Rejected extends Exception {
        int code;

        Rejected(int code) {
            super("rejected with " + code);
            if (code == 7) throw new IllegalArgumentException("no such code");
            this.code = code;
        }

        long penalty() {
            return code;
        }
    }

    @SuppressWarnings("serial")
    static final class Banned extends Rejected {
        private final long days;

        Banned(int code, long days) {
            super(code);
            this.days = days;
        }

        @Override
        long penalty() {
            return super.penalty() * days;
        }
    }

    static final class Log implements AutoCloseable {
        long hash;

        void add(int event) {
            hash = 31 * hash + event;
        }

        @Override
        public void close() {
            add(99);
        }
    }

    record Guarded(int value) {
        @Override
        public int value() {
            return 100 / value;
        }
    }

    @SuppressWarnings("StaticAssignmentOfThrowable") // a shared exception is under test
    private static final IllegalStateException SHARED = new IllegalStateException("shared");

    private static int admit(int a, int b) throws Rejected {
        if (a < 0) throw new Banned(b, a);
        if (a > b) throw new Rejected(b);
        return a;
    }

    /** Its loop needs a second attempt, since the variable is null only at first. */
    private static int search(Log log, int a, int b) {
        Integer last = null;
        for (int i = 0; i < 5; i++) {
            log.add(10 / (a - i));
            if (last != null && last == b) throw new IllegalStateException();
            last = i;
        }
        return last;
    }

    @OnEveryDevice
    void eachOfTheJvmsFaultsReachesItsHandler(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            int step = 0;
            try {
                int[] table = {1, 2, 3, 4};
                Object value = b == 1 ? null : b == 2 ? (Object) 1.5 : (Object) a;
                step++;
                long sum = 100 / a;
                step++;
                sum += table[b & 7];
                step++;
                sum += (Integer) value;
                step++;
                sum += Objects.checkIndex(a, 40) + Math.multiplyExact(a, b);
                return sum + Optional.of(a).filter(x -> x != 3).orElseThrow();
            } catch (ArrayIndexOutOfBoundsException | NullPointerException _) {
                return -10L - step;
            } catch (IndexOutOfBoundsException _) {
                return -20L - step;
            } catch (RuntimeException e) {
                return (e instanceof ArithmeticException ? -30 : e instanceof ClassCastException ? -40 : -50L) - step;
            }
        });
    }

    @OnEveryDevice
    void aHandlerReadsTheFieldsOfAUsersException(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            try {
                return admit(a, b);
            } catch (Rejected e) {
                return e.code + 3 * e.penalty() + (e.getMessage() == null ? 1 : 0) + (e.getCause() == null ? 2 : 0);
            } catch (IllegalArgumentException _) {
                return -1;
            }
        });
    }

    @OnEveryDevice
    void finallyRunsOnEveryWayOut(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            Log log = new Log();
            for (int i = 0; i < 4; i++) {
                try {
                    try (log) {
                        if (a == i) continue;
                        if (b == i) break;
                        if (a + b == 7 + i) return log.hash;
                        log.add(60 / (b - a - i));
                    } finally {
                        log.add(i);
                    }
                } catch (ArithmeticException _) {
                    log.add(-1);
                }
            }
            return log.hash;
        });
    }

    @OnEveryDevice
    void whatALoopOfACalledMethodHasWrittenStaysWritten(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            Log log = new Log();
            RuntimeException first = null;
            for (int round = 0; round < 3; round++) {
                try {
                    log.add(search(log, a + round, b));
                } catch (RuntimeException e) {
                    if (first == null) first = e;
                    log.add(e == first ? 1 : 2);
                }
            }
            return log.hash + (first instanceof IllegalStateException ? 1 : 0);
        });
    }

    @OnEveryDevice
    void aCauseAHostsExceptionAndAFailedPatternAreCaught(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            try {
                if (b == 3) throw SHARED;
                if (b == 4) throw new AssertionError(new Rejected(1));
                Object guarded = new Guarded(a);
                return guarded instanceof Guarded(int value) ? value : 0;
            } catch (IllegalStateException e) {
                return e == SHARED ? -1 : -2;
            } catch (MatchException | AssertionError e) {
                return e.getCause() instanceof Rejected cause ? -3 - cause.code : e.getCause() == null ? -5 : -6;
            }
        });
    }

    @OnEveryDevice
    void anExceptionThatPassesAFinallyKeepsItsMessageAndItsLine(Context context) {
        int line = new Throwable().getStackTrace()[0].getLineNumber() + 4;
        Differential.Case read = (a, b) -> {
            int[] table = new int[4];
            try {
                long first = table[a];
                return first + table[b];
            } finally {
                table[0] = a;
            }
        };
        assertThat(lineOf(assertThrowsAsJvm(context, 5, 0, read))).isEqualTo(line);
        assertThat(lineOf(assertThrowsAsJvm(context, 0, 6, read))).isEqualTo(line + 1);
    }

    private static int lineOf(Throwable thrown) {
        return List.of(thrown.getStackTrace()).stream()
                .filter(frame -> "TryTest.java".equals(frame.getFileName()))
                .findFirst()
                .orElseThrow()
                .getLineNumber();
    }

    @OnEveryDevice
    void aHandlerWrapsWhatItCaught(Context context) {
        Throwable thrown = assertThrowsAsJvm(context, -2, 5, (a, b) -> {
            try {
                return admit(a, b);
            } catch (Rejected e) {
                throw new IllegalStateException(a + " was " + e.getMessage() + ", by " + e, e);
            }
        });
        assertThat(thrown.getCause()).isExactlyInstanceOf(Banned.class);
        assertThat(((Banned) thrown.getCause()).penalty()).isEqualTo(-10);
    }

    @OnEveryDevice
    void aCaughtFaultSpoilsNothing(Context context) {
        try (DeviceVector<Integer> table = DeviceVector.of(context, new int[] {5, 6, 7});
                DeviceVector<Integer> read = DeviceRange.tabulate(context, 5, i -> {
                            try {
                                return table.get(i - 1);
                            } catch (IndexOutOfBoundsException _) {
                                return -1;
                            }
                        })
                        .toVector()) {
            assertThat(read.toList()).containsExactly(-1, 5, 6, 7, -1);
        }
    }
}
