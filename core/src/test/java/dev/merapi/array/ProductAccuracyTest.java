package dev.merapi.array;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.merapi.array.ProductTrial.Lie;
import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.driver.DriverDevice;
import dev.merapi.internal.runtime.device.RuntimeDevice;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import dev.merapi.runtime.Feature;
import dev.merapi.testing.Features;
import dev.merapi.testing.OnEveryDevice;
import dev.merapi.testing.PaperCard;
import java.util.List;
import java.util.SplittableRandom;

/** Products of random shapes, strides and alignments. {@code -Dmerapi.test.products} sets how many each type gets. */
class ProductAccuracyTest {
    private static final List<ProductTrial<?, ?>> TRIALS = List.of(
            ProductTrial.HALVES, ProductTrial.BFLOATS, ProductTrial.BYTES, ProductTrial.FLOATS, ProductTrial.DOUBLES);

    private static int size(SplittableRandom random, int most) {
        return switch (random.nextInt(6)) {
            case 0 -> random.nextInt(1, 18);
            case 1, 2 -> random.nextInt(17, most);
            default -> random.nextInt(2, most / 16) * 16;
        };
    }

    private static void sweep(Context context, ProductTrial<?, ?> trial) {
        if (trial.equals(ProductTrial.DOUBLES)) Features.assume(context, Feature.DOUBLES);
        SplittableRandom random =
                new SplittableRandom(Long.getLong("merapi.test.products.seed", 19) * 8 + TRIALS.indexOf(trial));
        boolean gpu = context.device().isGpu();
        int most = gpu ? 700 : 150;
        for (int round = Integer.getInteger("merapi.test.products", gpu ? 10 : 3); round > 0; round--) {
            trial.check(
                    context,
                    random.nextInt(1, 3),
                    size(random, most),
                    size(random, most),
                    size(random, most),
                    Lie.any(random),
                    Lie.any(random));
        }
    }

    @OnEveryDevice
    void halvesAreWithinTheBound(Context context) {
        sweep(context, ProductTrial.HALVES);
    }

    @OnEveryDevice
    void bfloatsAreWithinTheBound(Context context) {
        sweep(context, ProductTrial.BFLOATS);
    }

    @OnEveryDevice
    void bytesAreExact(Context context) {
        sweep(context, ProductTrial.BYTES);
    }

    @OnEveryDevice
    void floatsAreWithinTheBound(Context context) {
        sweep(context, ProductTrial.FLOATS);
    }

    @OnEveryDevice
    void doublesAreWithinTheBound(Context context) {
        sweep(context, ProductTrial.DOUBLES);
    }

    @OnEveryDevice
    void halvesLieInEveryWayInMemoryAndBehindLambdas(Context context) {
        int many = context.device().isGpu() ? 300 : 3;
        for (int way = 0; way < 4; way++) {
            Lie left = new Lie(way % 2 == 1, 0, false);
            ProductTrial.HALVES.check(
                    context, way == 0 ? many : 1, 136, 72, 200, left, new Lie(way / 2 == 1, 0, false));
            ProductTrial.HALVES.check(
                    context, 1, 40, 80, 200, new Lie(way % 2 == 1, 0, way < 2), new Lie(way % 2 == 0, 0, way > 0));
        }
    }

    @OnEveryDevice
    void vectorsFewRowsAndLongSumsAreWithinTheBound(Context context) {
        int k = context.device().isGpu() ? 40_000 : 2400;
        for (Lie right : List.of(Lie.PLAIN, Lie.TURNED)) {
            ProductTrial.HALVES.check(context, 1, 1, 40, k, Lie.PLAIN, right);
            ProductTrial.HALVES.check(context, 2, 9, 24, k + 8, Lie.PLAIN, right);
        }
        ProductTrial.BYTES.check(context, 1, 33, 5, k + 1, Lie.TURNED, Lie.TURNED);
        ProductTrial.BYTES.check(context, 1, 20, 20, k, Lie.PLAIN, Lie.TURNED);
        ProductTrial.FLOATS.check(context, 1, 12, 8, k, Lie.TURNED, Lie.PLAIN);
        ProductTrial.BFLOATS.check(context, 7, 30, 32, 40, Lie.PLAIN, Lie.PLAIN);
        ProductTrial.HALVES.check(context, 1, 24, 136, 72, Lie.TURNED, Lie.PLAIN);
        ProductTrial.HALVES.check(context, 1, 24, 136, 72, new Lie(true, 0, true), Lie.PLAIN);
        ProductTrial.FLOATS.check(context, 1, 500, 4, 4, Lie.PLAIN, Lie.PLAIN);
        ProductTrial.FLOATS.check(context, 50, 3, 3, 3, Lie.PLAIN, Lie.PLAIN);
    }

    @OnEveryDevice
    void theLargestTilesAreWithinTheBound(Context context) {
        assumeTrue(context.device().isGpu(), "only a GPU has larger tiles for larger products");
        for (ProductTrial<?, ?> trial : TRIALS) {
            trial.check(context, 1, 2310, 2064, 336, Lie.PLAIN, Lie.TURNED);
            trial.check(context, 1, 2064, 2301, 301, new Lie(true, 0, true), Lie.PLAIN);
        }
        ProductTrial.HALVES.check(context, 1, 2312, 2064, 333, Lie.TURNED, Lie.PLAIN);
    }

    /** A card runs the PTX of any earlier one. */
    @OnEveryDevice
    void theKernelsOfEarlierCardsAreWithinTheBound(Device device) {
        assumeTrue(device.id().startsWith("cuda"), "only cuda runs PTX");
        DriverDevice real = ((RuntimeDevice) device).driver();
        for (int level : new int[] {70, 75, 80}) {
            if (level >= real.info().target().level()) continue;
            try (Context context = PaperCard.with(real, Targets.nvidia(level).withLimits(32, 1024, 64 << 10))) {
                for (ProductTrial<?, ?> trial : TRIALS) {
                    trial.check(context, 1, 1552, 1424, 208, level == 80 ? Lie.TURNED : Lie.PLAIN, Lie.PLAIN);
                    trial.check(context, 1, 77, 90, 131, Lie.PLAIN, new Lie(true, 0, true));
                }
            }
        }
    }
}
