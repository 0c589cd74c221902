package dev.merapi.benchmarks.jmh;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.kernel.FastMath;
import dev.merapi.runtime.Grid;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;
import org.openjdk.jmh.annotations.Benchmark;

/** The prices of European calls and puts in floats: a logarithm, a root and three exponentials for each option. */
public class BlackScholes extends OnLanes {
    private static final int COUNT = 1 << 22;
    private static final int BLOCK = 512;
    private static final float RATE = 0.02f;
    private static final float VOLATILITY = 0.3f;
    private static final float DRIFT = RATE + VOLATILITY * VOLATILITY / 2;

    // Abramowitz and Stegun's polynomial for the normal distribution's tail, with the density's factor multiplied in.
    private static final float P = 0.2316419f;
    private static final float B1 = 0.1274148f;
    private static final float B2 = -0.14224836f;
    private static final float B3 = 0.7107069f;
    private static final float B4 = -0.72657603f;
    private static final float B5 = 0.5307027f;

    private final float[] spots = floats(random, COUNT, 20, 60);
    private final float[] strikes = floats(random, COUNT, 20, 60);
    private final float[] terms = floats(random, COUNT, 0.25f, 10);
    private final float[] calls = new float[COUNT];
    private final float[] puts = new float[COUNT];
    private final DeviceVector<Float> spotsIn = DeviceVector.of(cpu, spots);
    private final DeviceVector<Float> strikesIn = DeviceVector.of(cpu, strikes);
    private final DeviceVector<Float> termsIn = DeviceVector.of(cpu, terms);
    private final DeviceVector<Float> callsOut = DeviceVector.allocate(cpu, float.class, COUNT);
    private final DeviceVector<Float> putsOut = DeviceVector.allocate(cpu, float.class, COUNT);

    @Override
    void check() {
        vectors();
        merapi();
        requireClose(calls, callsOut.toFloatArray(), 1e-3);
        requireClose(puts, putsOut.toFloatArray(), 1e-3);
    }

    @Benchmark
    public void merapi() {
        DevicePtr<Float> spot = spotsIn.pointer();
        DevicePtr<Float> strike = strikesIn.pointer();
        DevicePtr<Float> term = termsIn.pointer();
        DevicePtr<Float> call = callsOut.pointer();
        DevicePtr<Float> put = putsOut.pointer();
        cpu.queue().launch(Grid.of(COUNT), t -> {
            long i = t.globalIndex();
            float s = spot.get(i);
            float k = strike.get(i);
            float years = term.get(i);
            float spread = VOLATILITY * FastMath.sqrt(years);
            float d1 = (FastMath.log(s / k) + DRIFT * years) / spread;
            float discounted = k * FastMath.exp(-RATE * years);
            float price = s * normal(d1) - discounted * normal(d1 - spread);
            call.set(i, price);
            put.set(i, price - s + discounted);
        });
        cpu.queue().finish();
    }

    private static float normal(float d) {
        float k = 1 / (1 + P * Math.abs(d));
        float tail = FastMath.exp(-0.5f * d * d) * k * (B1 + k * (B2 + k * (B3 + k * (B4 + k * B5))));
        return d > 0 ? 1 - tail : tail;
    }

    /** Three short loops over a block that stays in the cache. HotSpot would not inline all of one long loop. */
    @Benchmark
    public void vectors() {
        Chunks.forEach(COUNT / BLOCK, (from, to) -> {
            float[] d = new float[2 * BLOCK];
            for (int block = from; block < to; block++) {
                distances(block * BLOCK, d);
                normals(d);
                prices(block * BLOCK, d);
            }
        });
    }

    private void distances(int start, float[] d) {
        for (int i = 0; i < BLOCK; i += LANES) {
            FloatVector s = FloatVector.fromArray(FLOATS, spots, start + i);
            FloatVector k = FloatVector.fromArray(FLOATS, strikes, start + i);
            FloatVector years = FloatVector.fromArray(FLOATS, terms, start + i);
            FloatVector spread = years.sqrt().mul(VOLATILITY);
            FloatVector d1 =
                    s.div(k).lanewise(VectorOperators.LOG).add(years.mul(DRIFT)).div(spread);
            d1.intoArray(d, i);
            d1.sub(spread).intoArray(d, BLOCK + i);
        }
    }

    private static void normals(float[] values) {
        for (int i = 0; i < 2 * BLOCK; i += LANES) {
            FloatVector d = FloatVector.fromArray(FLOATS, values, i);
            FloatVector bell = d.mul(-0.5f).mul(d).lanewise(VectorOperators.EXP);
            FloatVector one = FloatVector.broadcast(FLOATS, 1f);
            FloatVector k = one.div(d.abs().mul(P).add(one));
            FloatVector sum =
                    k.mul(B5).add(B4).mul(k).add(B3).mul(k).add(B2).mul(k).add(B1);
            FloatVector tail = bell.mul(k).mul(sum);
            tail.blend(one.sub(tail), d.compare(VectorOperators.GT, 0f)).intoArray(values, i);
        }
    }

    private void prices(int start, float[] normals) {
        for (int i = 0; i < BLOCK; i += LANES) {
            FloatVector years = FloatVector.fromArray(FLOATS, terms, start + i);
            FloatVector discounted = years.mul(-RATE)
                    .lanewise(VectorOperators.EXP)
                    .mul(FloatVector.fromArray(FLOATS, strikes, start + i));
            FloatVector s = FloatVector.fromArray(FLOATS, spots, start + i);
            FloatVector price = s.mul(FloatVector.fromArray(FLOATS, normals, i))
                    .sub(discounted.mul(FloatVector.fromArray(FLOATS, normals, BLOCK + i)));
            price.intoArray(calls, start + i);
            price.sub(s).add(discounted).intoArray(puts, start + i);
        }
    }
}
