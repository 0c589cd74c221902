package dev.merapi.kernel;

import static dev.merapi.kernel.Differential.apply;
import static dev.merapi.kernel.Differential.assertThrowsAsJvm;
import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.util.Objects;

class ExceptionsTest {
    record Price(long cents, boolean net) {
        Price {
            if (cents < 0) throw new IllegalArgumentException("a price of " + cents + " cents");
        }
    }

    record Guarded(int value) {
        @Override
        public int value() {
            return 100 / value;
        }
    }

    enum Side {
        BUY,
        SELL
    }

    static final class Overdrawn extends RuntimeException {
        private static final long serialVersionUID = 1L;
        final long amount;

        Overdrawn(long amount) {
            super("overdrawn by " + amount);
            this.amount = amount;
        }
    }

    @OnEveryDevice
    void divisionByZeroThrowsWithTheKernelsLine(Context context) {
        int line = new Throwable().getStackTrace()[0].getLineNumber() + 1;
        Throwable thrown = assertThrowsAsJvm(context, 1, 0, (a, b) -> a / b);
        assertThat(thrown.getStackTrace())
                .anyMatch(frame -> "ExceptionsTest.java".equals(frame.getFileName())
                        && frame.getLineNumber() == line
                        && frame.getMethodName().startsWith("lambda$"));
        assertThrowsAsJvm(context, 1, 0, (a, b) -> Long.remainderUnsigned(a, b));
        assertThat(apply(context, 6, 3, (a, b) -> a / b)).isEqualTo(2);
    }

    @OnEveryDevice
    void aBadArrayIndexThrowsWithTheIndexAndTheLength(Context context) {
        long[] captured = {1, 2, 3};
        Differential.Case read =
                (a, b) -> b == 0 ? captured[a] : b == 1 ? (new int[4])[a] : Side.values()[a].compareTo(Side.BUY);
        assertThrowsAsJvm(context, 3, 0, read);
        assertThrowsAsJvm(context, -1, 1, read);
        assertThrowsAsJvm(context, 2, 2, read);
    }

    @OnEveryDevice
    void aLoopMayPrepareAMessageOrAnException(Context context) {
        Differential.Case search = (a, b) -> {
            String found = "nothing";
            RuntimeException failure = null;
            for (int i = 0; i < a; i++) {
                if (i == b) found = "found at " + i;
                failure = new IllegalArgumentException(found + " after " + i);
            }
            throw failure == null ? new IllegalStateException(found) : failure;
        };
        assertThrowsAsJvm(context, 0, 0, search);
        assertThrowsAsJvm(context, 5, 2, search);
        assertThrowsAsJvm(context, 5, 9, search);
    }

    @OnEveryDevice
    void aRecordPatternWrapsWhatAnAccessorThrows(Context context) {
        Differential.Case match = (a, b) -> {
            Object guarded = new Guarded(a);
            return guarded instanceof Guarded(int value) ? value / b : 0;
        };
        assertThat(assertThrowsAsJvm(context, 0, 1, match)).hasCauseInstanceOf(ArithmeticException.class);
        assertThrowsAsJvm(context, 1, 0, match);
    }

    @OnEveryDevice
    void nullAndBadCastsThrow(Context context) {
        Differential.Case use = (a, b) -> {
            Object value = a == 0 ? null : a == 1 ? (Object) 1.5 : new Price(a, true);
            return ((Price) value).cents();
        };
        assertThrowsAsJvm(context, 0, 0, use);
        assertThrowsAsJvm(context, 1, 0, use);
        assertThrowsAsJvm(context, -5, 0, use);
        assertThat(apply(context, 5, 0, use)).isEqualTo(5);
    }

    @OnEveryDevice
    void aMessageHoldsNumbersEnumsRecordsAndStrings(Context context) {
        String account = String.valueOf(new char[] {'%', 'd', '"'});
        assertThrowsAsJvm(context, 65, 7, (a, b) -> {
            Side side = a > b ? Side.SELL : null;
            String why = b > 5 ? "late" : "early";
            throw new IllegalStateException(account + ": " + (char) a + " \1" + (a < b) + a / 2f + side
                    + new Price(b, true) + why + Integer.toHexString(a) + "%.2f".formatted(b / 3.0));
        });
    }

    @OnEveryDevice
    void aUsersExceptionKeepsItsClassAndFields(Context context) {
        Throwable thrown = assertThrowsAsJvm(context, 40, 2, (a, b) -> {
            if (a > b) throw new Overdrawn(a - b);
            return 0;
        });
        assertThat(((Overdrawn) thrown).amount).isEqualTo(38);
    }

    @OnEveryDevice
    void anAssertionFollowsTheJvmsSwitch(Context context) {
        Differential.Case checked = (a, b) -> {
            assert a < b : "not below " + b;
            return a;
        };
        if (ExceptionsTest.class.desiredAssertionStatus()) assertThrowsAsJvm(context, 2, 1, checked);
        else assertThat(apply(context, 2, 1, checked)).isEqualTo(2);
    }

    @OnEveryDevice
    void theJdksOwnChecksThrow(Context context) {
        Differential.Case checked = (a, b) -> switch (a) {
            case 0 -> Math.multiplyExact(b, b);
            case 1 -> Math.clamp(3L, b, 2);
            case 2 -> Objects.checkIndex(b, 10);
            default -> Objects.requireNonNull(b > 0 ? null : Integer.valueOf(b), "b");
        };
        for (int check = 0; check < 4; check++) assertThrowsAsJvm(context, check, 100_000, checked);
    }
}
