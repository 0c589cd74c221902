package dev.merapi.kernel;

import static dev.merapi.kernel.Differential.assertMatchesJvm;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.util.List;

/** Which references share an object, although no object exists on a device. */
@SuppressWarnings("ReferenceEquality") // identity is under test
class IdentityTest {
    static final class Box {
        int value;
        Box next;

        Box(int value) {
            this.value = value;
        }
    }

    static final class Bin {
        final int[] counts = new int[2];
        Box last = new Box(0);
    }

    static final class Money {
        static final Money ZERO = new Money(0);
        final int cents;

        Money(int cents) {
            this.cents = cents;
        }

        @Override
        public boolean equals(Object other) {
            return this == other || (other instanceof Money money && cents == money.cents);
        }

        @Override
        public int hashCode() {
            return cents;
        }
    }

    enum Sign {
        PLUS {},
        MINUS {},
        NONE
    }

    @OnEveryDevice
    void aLoopMayKeepOrReplaceItsObjects(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            Box previous = null;
            Box current = new Box(a);
            for (int i = 0; i < (b & 7); i++) {
                previous = current;
                if ((a >> i & 1) == 0) current = new Box(previous.value + 1);
                current.value *= 3;
            }
            return (previous == null ? 0 : previous.value) * 31L + current.value + (previous == current ? 1 : 0);
        });
    }

    @OnEveryDevice
    void nestedLoopsMayHandTheirObjectsOut(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            Box head = new Box(0);
            Box kept = head;
            for (int i = 0; i < (a & 7); i++) {
                Box box = new Box(i);
                for (int j = 0; j < (b & 3); j++) {
                    if (j == 1) kept = box;
                    head.next = box;
                    box = new Box(box.value + j);
                    head.next.value += 5;
                }
            }
            return kept.value * 100L + (head.next == null ? -1 : head.next.value);
        });
    }

    @OnEveryDevice
    void aLoopMayFillAnArrayWithMutableObjects(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            Bin[] bins = new Bin[4];
            for (int i = 0; i < bins.length; i++) bins[i] = i > 0 && (a >> i & 1) == 1 ? bins[i - 1] : new Bin();
            for (int i = 0; i < 6; i++) {
                Bin bin = bins[(b >> i) & 3];
                bin.counts[i & 1]++;
                bin.last.value += i;
            }
            long sum = 0;
            for (Bin bin : bins) sum = sum * 1000 + bin.counts[0] * 100L + bin.counts[1] * 20L + bin.last.value;
            return sum;
        });
    }

    @OnEveryDevice
    void aChainOfMutableObjectsStillEscapes(Context context) {
        assertThatThrownBy(() -> Differential.apply(context, 3, 4, (a, b) -> {
                    Box head = new Box(b);
                    for (int i = 0; i < a; i++) {
                        Box box = new Box(i);
                        box.next = head;
                        head = box;
                    }
                    return head.value;
                }))
                .hasMessageContaining("allocation escapes");
    }

    @OnEveryDevice
    void capturedObjectsKeepTheirIdentityFromLaunchToLaunch(Context context) {
        Money one = new Money(1);
        for (Money other : List.of(one, new Money(1), Money.ZERO, one)) {
            assertMatchesJvm(context, (a, b) -> {
                Money chosen = a > 0 ? other : new Money(b);
                return (chosen == one ? 1L : 0)
                        + (chosen == Money.ZERO ? 2 : 0)
                        + (one.equals(chosen) ? 4 : 0)
                        + (Money.ZERO.equals(chosen) ? 8 : 0);
            });
        }
    }

    @OnEveryDevice
    @SuppressWarnings("GetClassOnEnum") // the call is under test
    void anEnumConstantWithABodyHasItsOwnClass(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            Class<?> type = Sign.values()[Math.floorMod(a, 3)].getClass();
            return (type == Sign.class ? 1L : 0) + (type == Sign.values()[b & 1].getClass() ? 2 : 0);
        });
    }
}
