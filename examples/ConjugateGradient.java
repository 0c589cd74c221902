import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceSpan;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.kernel.Philox;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Graph;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.UnaryOperator;

/**
 * Solves Poisson's equation on a square grid by conjugate gradients. The dot products stay on the device, so a step
 * needs nothing of the host, and replays as one graph.
 *
 * <pre>./merapi run examples/ConjugateGradient.java [SIDE]</pre>
 */
class ConjugateGradient {
    static final int STEPS_BETWEEN_CHECKS = 20;
    static final double TOLERANCE = 1e-11;

    /** The five-point Laplacian, with zeros beyond the edges. */
    record Laplacian(int side) {
        double times(DeviceSpan<Double> v, long i) {
            int column = (int) i % side;
            return 4 * v.get(i)
                    - (column > 0 ? v.get(i - 1) : 0)
                    - (column < side - 1 ? v.get(i + 1) : 0)
                    - (i >= side ? v.get(i - side) : 0)
                    - (i + side < v.size() ? v.get(i + side) : 0);
        }
    }

    /** The solution, the residual, the direction and its product with the matrix; then three dot products. */
    record Solver(
            Laplacian a,
            DeviceSpan<Double> x,
            DeviceSpan<Double> r,
            DeviceSpan<Double> p,
            DeviceSpan<Double> ap,
            DeviceSpan<Double> rr,
            DeviceSpan<Double> rrBefore,
            DeviceSpan<Double> pap) {

        static Solver of(Context gpu, Laplacian a) {
            long n = (long) a.side() * a.side();
            return new Solver(
                    a,
                    zeros(gpu, n),
                    zeros(gpu, n),
                    zeros(gpu, n),
                    zeros(gpu, n),
                    zeros(gpu, 1),
                    zeros(gpu, 1),
                    zeros(gpu, 1));
        }

        static DeviceSpan<Double> zeros(Context gpu, long size) {
            return DeviceVector.allocate(gpu, double.class, size);
        }

        /** One step. {@code on} puts the first range of each call on a recorder, or leaves it as it is. */
        void step(Context gpu, UnaryOperator<DeviceRange<Double>> on) {
            on.apply(DeviceRange.tabulate(gpu, p.size(), i -> a.times(p, i))).copyTo(ap);
            on.apply(p).zip(ap, (u, v) -> u * v).reduceTo(pap.pointer(), 0.0, Double::sum);
            on.apply(x).zip(p, (u, v) -> u + ratio(rr, pap) * v).copyTo(x);
            on.apply(r).zip(ap, (u, v) -> u - ratio(rr, pap) * v).copyTo(r);
            on.apply(rr).copyTo(rrBefore);
            on.apply(r).map(u -> u * u).reduceTo(rr.pointer(), 0.0, Double::sum);
            on.apply(r).zip(p, (u, v) -> u + ratio(rr, rrBefore) * v).copyTo(p);
        }

        /** Steps go on until the next check, also when the residual has reached 0. */
        static double ratio(DeviceSpan<Double> above, DeviceSpan<Double> below) {
            return below.get(0) == 0 ? 0 : above.get(0) / below.get(0);
        }

        Run solve(DeviceRange<Double> b, Runnable step) {
            x.fill(0.0);
            b.copyTo(r);
            b.copyTo(p);
            r.map(u -> u * u).reduceTo(rr.pointer(), 0.0, Double::sum);
            double enough = rr.get(0) * TOLERANCE * TOLERANCE;
            long start = System.nanoTime();
            int steps = 0;
            for (; rr.get(0) > enough && steps < 20 * a.side(); steps += STEPS_BETWEEN_CHECKS) {
                for (int i = 0; i < STEPS_BETWEEN_CHECKS; i++) step.run();
            }
            return new Run(steps, (System.nanoTime() - start) / 1e3 / steps, x.toDoubleArray());
        }

        /** The first solution also compiles and warms up. */
        Run solveWarm(DeviceRange<Double> b, Runnable step) {
            solve(b, step);
            return solve(b, step);
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // runs are never compared as a whole
    record Run(int steps, double microsPerStep, double[] solution) {}

    void main(String[] args) {
        int side = args.length == 0 ? 256 : args[0].matches("[0-9]{1,4}") ? Integer.parseInt(args[0]) : 0;
        if (args.length > 1 || side < 2) fail("the one argument is the grid's side, from 2 to 9999");
        Laplacian a = new Laplacian(side);
        Philox random = new Philox(2026);

        try (Context gpu = Context.open()) {
            long n = (long) side * side;
            DeviceVector<Double> known =
                    DeviceRange.tabulate(gpu, n, random::normal).toVector();
            DeviceRange<Double> b = DeviceRange.tabulate(gpu, n, i -> a.times(known, i));
            Solver solver = Solver.of(gpu, a);

            Run plain = solver.solveWarm(b, () -> solver.step(gpu, range -> range));
            Run replayed;
            try (Graph step = gpu.record(recorder -> solver.step(gpu, range -> range.on(recorder)))) {
                replayed = solver.solveWarm(b, () -> gpu.queue().replay(step));
            }
            double error = solver.x().zip(known, (u, v) -> Math.abs(u - v)).reduce(0.0, Math::max);

            IO.println(n + " unknowns on " + gpu.device().name() + ", in " + replayed.steps() + " steps");
            System.out.printf(
                    Locale.ROOT,
                    "A step by replay:      %.1f us%nA step by plain calls: %.1f us%nLargest error:         %.1e%n",
                    replayed.microsPerStep(),
                    plain.microsPerStep(),
                    error);
            if (!(error < 1e-5)) fail("the answer is wrong");
            if (!Arrays.equals(plain.solution(), replayed.solution())) fail("the two ways give different answers");
            IO.println("The answer is right, and has the same bits both ways.");
        }
    }

    void fail(String message) {
        System.err.println("ConjugateGradient: " + message);
        System.exit(1);
    }
}
