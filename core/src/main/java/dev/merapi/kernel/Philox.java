package dev.merapi.kernel;

/**
 * Random numbers by position: the counter-based generator Philox4x32-10 of Salmon, Moraes, Dror and Shaw. It has no
 * state, so any thread can ask for the number at any index, and gets the same bits on every device and on the host.
 * It is not for cryptography.
 *
 * <p>All methods derive their result from the same {@link #bits} of an index. For independent numbers use different
 * indices or streams.
 *
 * {@snippet :
 * Philox random = new Philox(42);
 * double sum = DeviceRange.counting(gpu, n).map(random::normal).reduce(0.0, Double::sum);
 * }
 *
 * @param seed the key
 * @param stream picks one of the seed's independent sequences: the high half of the counter
 */
public record Philox(long seed, long stream) {
    private static final int ROUNDS = 10;
    private static final long FIRST_MULTIPLIER = 0xD2511F53L;
    private static final long SECOND_MULTIPLIER = 0xCD9E8D57L;
    private static final int FIRST_KEY_STEP = 0x9E3779B9;
    private static final int SECOND_KEY_STEP = 0xBB67AE85;

    /**
     * 128 random bits, in the order of the generator's specification.
     *
     * @param x the first word
     * @param y the second word
     * @param z the third word
     * @param w the fourth word
     */
    public record Bits(int x, int y, int z, int w) {}

    /** Makes stream 0 of a seed. */
    public Philox(long seed) {
        this(seed, 0);
    }

    /** {@return the random bits at {@code index}, which is the low half of the counter} */
    public Bits bits(long index) {
        int x = (int) index;
        int y = (int) (index >>> 32);
        int z = (int) stream;
        int w = (int) (stream >>> 32);
        int firstKey = (int) seed;
        int secondKey = (int) (seed >>> 32);
        for (int round = 0; round < ROUNDS; round++) {
            long first = FIRST_MULTIPLIER * (x & 0xffffffffL);
            long second = SECOND_MULTIPLIER * (z & 0xffffffffL);
            x = (int) (second >>> 32) ^ y ^ firstKey;
            y = (int) second;
            z = (int) (first >>> 32) ^ w ^ secondKey;
            w = (int) first;
            firstKey += FIRST_KEY_STEP;
            secondKey += SECOND_KEY_STEP;
        }
        return new Bits(x, y, z, w);
    }

    /** {@return a uniformly distributed number with 53 random bits, at least 0 and less than 1} */
    public double uniform(long index) {
        Bits bits = bits(index);
        return fraction(bits.x, bits.y);
    }

    /** {@return a uniformly distributed number with 24 random bits, at least 0 and less than 1} */
    public float uniformFloat(long index) {
        return (bits(index).x >>> 8) * 0x1p-24f;
    }

    /** {@return a normally distributed number with mean 0 and standard deviation 1} */
    public double normal(long index) {
        // Box and Muller's transform. Only StrictMath promises the same bits everywhere.
        Bits bits = bits(index);
        double radius = Math.sqrt(-2 * StrictMath.log(1 - fraction(bits.x, bits.y)));
        return radius * StrictMath.cos(2 * Math.PI * fraction(bits.z, bits.w));
    }

    private static double fraction(int high, int low) {
        return ((((long) high << 32) | (low & 0xffffffffL)) >>> 11) * 0x1p-53;
    }
}
