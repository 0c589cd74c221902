package dev.merapi.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.merapi.internal.kernel.Scalar;
import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.io.Serializable;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;

/** Calls every numeric static method of the running JDK's number classes, and compares the bits. */
class MathTest {
    interface One extends Serializable {
        Object apply(Object a);
    }

    interface Two extends Serializable {
        Object apply(Object a, Object b);
    }

    interface Three extends Serializable {
        Object apply(Object a, Object b, Object c);
    }

    /** Calls one of several methods. Arguments and result are raw bits. */
    interface Table extends Serializable {
        long call(int method, long a, long b, long c);
    }

    private static final int SAMPLES = 400;
    private static final double[] REALS = {
        0.0,
        -0.0,
        1,
        -1,
        0.5,
        -0.5,
        2,
        2.5,
        -1.5,
        10,
        0.49999999999999994,
        Math.PI,
        Math.PI / 2,
        1e22,
        709.9,
        -745,
        Double.NaN,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY,
        Double.MIN_VALUE,
        Double.MIN_NORMAL,
        Double.MAX_VALUE,
        Float.MIN_VALUE,
        Float.MAX_VALUE,
        65520,
        0x1p-25
    };
    private static final long[] INTEGERS = {
        0, 1, -1, 2, -2, 7, 31, 64, -1074, 1023, Integer.MAX_VALUE, Integer.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE
    };

    @OnEveryDevice
    void strictMathIsBitExact(Context context) throws Throwable {
        assertMatches(context, methodsOf(StrictMath.class));
    }

    @OnEveryDevice
    void mathKeepsItsErrorBounds(Context context) throws Throwable {
        assertMatches(context, methodsOf(Math.class));
    }

    @OnEveryDevice
    void theBoxesNumericMethodsAreExact(Context context) throws Throwable {
        List<Method> methods = new ArrayList<>();
        for (Class<?> box :
                List.of(Boolean.class, Byte.class, Short.class, Integer.class, Long.class, Float.class, Double.class)) {
            methods.addAll(methodsOf(box));
        }
        methods.add(Character.class.getMethod("compare", char.class, char.class));
        methods.add(Character.class.getMethod("reverseBytes", char.class));
        assertMatches(context, methods);
    }

    private static float wrapped(float degrees) {
        return degrees % 360;
    }

    private static double wrapped(double degrees) {
        return degrees % 360;
    }

    @OnEveryDevice
    void aRemainderOfTwoConstantsIsFolded(Context context) {
        long[] sums = Differential.run(context, 2, i -> (long) (i + wrapped(370f) + wrapped(-725.0)));
        assertThat(sums).containsExactly(5, 6);
    }

    @OnEveryDevice
    void fastMathIsCloseToMath(Context context) {
        long[] bits = Differential.run(context, 11 * 100, i ->
                (long) Float.floatToIntBits(fast(i / 100, 0.03f * (i % 100 + 1))));
        for (int i = 0; i < bits.length; i++) {
            double x = 0.03f * (i % 100 + 1);
            double[] exact = {
                Math.sin(x),
                Math.cos(x),
                Math.pow(2, x),
                Math.exp(x),
                Math.log(x) / Math.log(2),
                Math.log(x),
                Math.pow(x, 1.5),
                Math.sqrt(x),
                1 / Math.sqrt(x),
                1 / x,
                Math.tanh(x)
            };
            double tolerance = (i / 100 == 10 ? 0x1p-10 : 0x1p-18) * Math.max(1, Math.abs(exact[i / 100]));
            assertThat((double) Float.intBitsToFloat((int) bits[i]))
                    .as("function %d of %s", i / 100, x)
                    .isCloseTo(exact[i / 100], within(tolerance));
        }
    }

    private static float fast(int function, float x) {
        return switch (function) {
            case 0 -> FastMath.sin(x);
            case 1 -> FastMath.cos(x);
            case 2 -> FastMath.exp2(x);
            case 3 -> FastMath.exp(x);
            case 4 -> FastMath.log2(x);
            case 5 -> FastMath.log(x);
            case 6 -> FastMath.pow(x, 1.5f);
            case 7 -> FastMath.sqrt(x);
            case 8 -> FastMath.reciprocalSqrt(x);
            case 9 -> FastMath.reciprocal(x);
            default -> FastMath.tanh(x);
        };
    }

    private static List<Method> methodsOf(Class<?> type) {
        return Arrays.stream(type.getMethods())
                .filter(method -> Modifier.isStatic(method.getModifiers()) && method.getParameterCount() > 0)
                .filter(method -> Scalar.of(method.getReturnType()) != null)
                .filter(method -> Arrays.stream(method.getParameterTypes()).allMatch(Class::isPrimitive))
                .sorted(Comparator.comparing(Method::toString))
                .toList();
    }

    /** One kernel holds all the methods, since a driver takes longer to build a kernel than to run it. */
    private static void assertMatches(Context context, List<Method> methods) throws Throwable {
        assertThat(methods).hasSizeGreaterThan(80);
        SplittableRandom random = new SplittableRandom(5);
        long[] arguments = new long[3 * SAMPLES * methods.size()];
        Object[] expected = new Object[SAMPLES * methods.size()];
        for (int i = 0; i < expected.length; i++) {
            while (expected[i] == null) expected[i] = sample(methods.get(i / SAMPLES), random, arguments, 3 * i);
        }
        Table table = table(methods, 0, methods.size());
        long[] actual = Differential.run(
                context,
                expected.length,
                i -> table.call(i / SAMPLES, arguments[3 * i], arguments[3 * i + 1], arguments[3 * i + 2]));
        for (int i = 0; i < expected.length; i++) {
            Method method = methods.get(i / SAMPLES);
            Object result = Scalar.of(method.getReturnType()).fromBits(actual[i]);
            if (result.equals(expected[i]) || isNear(method, result, expected[i])) continue;
            assertThat(result)
                    .as("%s of the bits %x, %x", method, arguments[3 * i], arguments[3 * i + 1])
                    .isEqualTo(expected[i]);
        }
    }

    /** Two results that each lie within an ulp of the true one, or 2.5 for the hyperbolic functions, are this close. */
    private static boolean isNear(Method method, Object a, Object b) {
        if (method.getDeclaringClass() != Math.class) return false;
        int ulps = switch (method.getName()) {
            case "sin", "cos", "tan", "exp", "log", "log10", "pow", "cbrt" -> 1;
            case "sinh", "cosh", "tanh" -> 4;
            default -> 0;
        };
        return ulps > 0
                && Math.abs((Double) a - (Double) b) <= ulps * Math.ulp((Double) b)
                && (Double) b != 0
                && Double.isFinite((Double) b);
    }

    /** Draws arguments, and gives the JVM's result, or null if it throws. */
    private static Object sample(Method method, SplittableRandom random, long[] bits, int at)
            throws IllegalAccessException {
        Object[] arguments = new Object[method.getParameterCount()];
        for (int i = 0; i < arguments.length; i++) {
            Scalar scalar = Scalar.of(method.getParameterTypes()[i]);
            arguments[i] = draw(scalar, random);
            bits[at + i] = scalar.toBits(arguments[i]);
        }
        try {
            Object result = method.invoke(null, arguments);
            // The bits of a NaN are the device's to choose.
            return method.getName().equals("floatToFloat16") && ((Float) arguments[0]).isNaN() ? null : result;
        } catch (InvocationTargetException refused) {
            return null;
        }
    }

    private static Object draw(Scalar scalar, SplittableRandom random) {
        int kind = random.nextInt(4);
        if (scalar != Scalar.FLOAT && scalar != Scalar.DOUBLE) {
            if (scalar == Scalar.BOOLEAN) return random.nextBoolean();
            return scalar.fromBits(
                    kind == 0 ? INTEGERS[random.nextInt(INTEGERS.length)] : random.nextLong() >> random.nextInt(64));
        }
        double real = switch (kind) {
            case 0 -> REALS[random.nextInt(REALS.length)];
            case 1 -> random.nextDouble(-1, 1);
            case 2 -> Math.scalb(random.nextDouble(-1, 1), random.nextInt(-10, 25));
            default ->
                Math.scalb(
                        random.nextDouble(-1, 1),
                        scalar == Scalar.FLOAT ? random.nextInt(-149, 128) : random.nextInt(-1074, 1024));
        };
        return scalar == Scalar.FLOAT ? (Object) (float) real : (Object) real;
    }

    private static Table table(List<Method> methods, int from, int to) throws Throwable {
        if (to - from == 1) return entry(methods.get(from));
        int middle = (from + to) / 2;
        Table low = table(methods, from, middle);
        Table high = table(methods, middle, to);
        return (method, a, b, c) -> (method < middle ? low : high).call(method, a, b, c);
    }

    private static Table entry(Method method) throws Throwable {
        Scalar result = Scalar.of(method.getReturnType());
        Class<?>[] types = method.getParameterTypes();
        Scalar x = Scalar.of(types[0]);
        Scalar y = Scalar.of(types[types.length / 2]);
        Scalar z = Scalar.of(types[types.length - 1]);
        Class<?> face = List.of(One.class, Two.class, Three.class).get(types.length - 1);
        MethodHandle target = MethodHandles.lookup().unreflect(method);
        Object reference = LambdaMetafactory.altMetafactory(
                        MethodHandles.lookup(),
                        "apply",
                        MethodType.methodType(face),
                        target.type().generic(),
                        target,
                        target.type().wrap(),
                        LambdaMetafactory.FLAG_SERIALIZABLE)
                .getTarget()
                .invoke();
        return (index, a, b, c) -> result.toBits(
                switch (reference) {
                    case One one -> one.apply(x.fromBits(a));
                    case Two two -> two.apply(x.fromBits(a), y.fromBits(b));
                    default -> ((Three) reference).apply(x.fromBits(a), y.fromBits(b), z.fromBits(c));
                });
    }
}
