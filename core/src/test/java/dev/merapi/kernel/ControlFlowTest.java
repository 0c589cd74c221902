package dev.merapi.kernel;

import static dev.merapi.kernel.Differential.assertMatchesJvm;

import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.util.Objects;

class ControlFlowTest {
    enum Suit {
        CLUBS,
        DIAMONDS,
        HEARTS,
        SPADES
    }

    sealed interface Shape permits Circle, Box, Group, Blank {}

    record Circle(int radius) implements Shape {}

    record Box(int width, long height) implements Shape {}

    record Group(Shape first, Shape second) implements Shape {}

    enum Blank implements Shape {
        SMALL,
        LARGE
    }

    @OnEveryDevice
    void conwaysRuleHoldsAsOneCondition(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            long alive = 0;
            for (int count = 0; count <= 8; count++) {
                int neighbours = Math.floorMod(a + count, 9);
                int state = b & 1;
                boolean lives = (state == 1 && (neighbours == 2 || neighbours == 3)) || (state == 0 && neighbours == 3);
                alive = 2 * alive + (lives ? 1 : 0);
            }
            return alive;
        });
    }

    @OnEveryDevice
    void aLongChainOfElseIfTakesTheMatchingBranch(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            int key = (a + b) & 15;
            int result;
            if (key == 0) result = b;
            else if (key == 1) result = b + 11;
            else if (key == 2) result = b * 12;
            else if (key == 3) result = b ^ 13;
            else if (key == 4) result = b - 14;
            else if (key == 5) result = b / 15;
            else if (key == 6) result = b % 16;
            else if (key == 7) result = b | 17;
            else if (key == 8) result = b & 18;
            else if (key == 9) result = b << 19;
            else if (key == 10) result = b >> 20;
            else if (key == 11) result = b >>> 21;
            else if (key == 12) result = ~b;
            else result = 23;
            return result;
        });
    }

    @OnEveryDevice
    void labelsLeaveAndContinueOuterLoops(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            long sum = 0;
            outer:
            for (int i = 0; i < (a & 15); i++) {
                int j = 0;
                do {
                    if (((i * j) ^ b) % 7 == 0) continue outer;
                    if (sum > 4000) break outer;
                    if (sum == 77) return -sum;
                    sum += i * 13L + j;
                } while (++j < (b & 7));
                while (true) {
                    if ((++sum & 3) == 0) break;
                }
            }
            return sum;
        });
    }

    @OnEveryDevice
    @SuppressWarnings({"fallthrough", "StatementSwitchToExpressionSwitch"}) // the old form is under test
    void switchesOnNumbersFallThroughAndDefault(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            long result = 1;
            switch (a) {
                case 0:
                    result += 2;
                case 1:
                    result *= 3;
                    break;
                case Integer.MIN_VALUE, 46341, -129:
                    result -= b;
                default:
                    result ^= 64;
            }
            return result
                    * switch (b) {
                        case 0, 2, 4, 6 -> 5;
                        case 1, 3 -> a;
                        case 5, 7, 8, 9, 10, 11 -> {
                            int twice = 2 * a;
                            yield twice + 1;
                        }
                        default ->
                            switch ((char) b) {
                                case ' ' -> 9;
                                case '?', '@' -> 10;
                                default -> 11;
                            };
                    };
        });
    }

    @OnEveryDevice
    void switchesOnEnumsTakeTheMatchingArm(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            Suit suit = Suit.values()[a & 3];
            Suit other = b < 0 ? null : b < 4 ? Suit.HEARTS : suit;
            long first = switch (suit) {
                case CLUBS -> 1;
                case DIAMONDS, HEARTS -> 2;
                case SPADES -> b;
            };
            return 10 * first
                    + switch (other) {
                        case null -> 3;
                        case HEARTS -> 4;
                        case Suit same when same == Suit.CLUBS -> 5;
                        default -> other.compareTo(Suit.DIAMONDS) > 0 ? 6 : 7;
                    };
        });
    }

    private static Shape simple(int n) {
        if (n % 3 == 0) return new Circle(n);
        return n % 3 == 1 ? new Box(n, 3L * n) : n < 0 ? Blank.SMALL : Blank.LARGE;
    }

    @OnEveryDevice
    void patternsTakeSealedTypesApart(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            Shape shape = (a & 4) == 0 ? simple(a) : new Group(simple(a), simple(b));
            return switch (shape) {
                case Circle(int radius) when radius > b -> radius;
                case Circle circle -> -circle.radius();
                case Box(int width, long height) -> width * height;
                case Group(Circle(int radius), Box box) -> radius + box.height();
                case Group(Blank _, Shape second) when second instanceof Circle(int radius) -> 7L * radius;
                case Group group -> group.first().equals(group.second()) ? 100 : 200;
                case Blank.SMALL -> 300;
                case Blank.LARGE -> 400;
            };
        });
    }

    @OnEveryDevice
    void patternsTellBoxesApart(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            Object value = a < 0 ? null : a < 3 ? (Object) a : a < 32 ? (Object) (a / 2.0) : (Object) (char) a;
            Integer key = b;
            return switch (value) {
                        case null -> 1;
                        case Integer i -> i;
                        case Number n -> n.longValue();
                        default -> value.hashCode();
                    }
                    + switch (key) {
                        case 1, 2 -> 1000;
                        case Integer large when large > 31 -> 2000;
                        default -> 3000;
                    };
        });
    }

    @OnEveryDevice
    void aLoopChangesTheClassOfItsValue(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            Shape shape = null;
            for (int i = 0; i < (a & 7); i++) {
                shape = switch (shape) {
                    case null -> new Circle(b);
                    case Circle(int radius) -> new Box(radius + i, i);
                    case Box box -> box.width() % 2 == 0 ? new Circle(box.width() / 2) : Blank.SMALL;
                    default -> null;
                };
            }
            return shape instanceof Blank
                    ? -1
                    : Objects.hashCode(shape instanceof Circle || shape instanceof Box ? shape : null);
        });
    }

    @OnEveryDevice
    void nestedLoopsEachStartFromNull(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            Long total = null;
            for (int i = 0; i < (a & 3); i++) {
                Box best = null;
                for (int j = 0; j < (b & 3); j++) {
                    Integer last = null;
                    for (int k = j; k < i + 1; k++)
                        last = last == null ? Integer.valueOf(k) : Integer.valueOf(last + a);
                    if (last != null && (best == null || last > best.width())) best = new Box(last, j);
                }
                if (best != null) total = (total == null ? 5 : total * 3) + best.width() + best.height();
            }
            return total == null ? -1 : total;
        });
    }

    @OnEveryDevice
    void aBranchThatAConstantRulesOutIsNeverCompiled(Context context) {
        Constant mode = new Constant(1);
        assertMatchesJvm(
                context, (a, b) -> mode.value() == 1 ? a : String.valueOf(b).length());
    }
}
