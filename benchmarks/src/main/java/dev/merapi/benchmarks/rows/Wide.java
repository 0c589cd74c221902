package dev.merapi.benchmarks.rows;

/** The elements that are records, named by their bytes. They add field by field, and are ordered by their keys. */
sealed interface Wide {
    long[] fields();

    record R12(int key, int a, int b) implements Wide {
        static R12 of(long bits, long tag) {
            return new R12((int) (bits >> 32), (int) tag + 1, (int) tag + 2);
        }

        R12 plus(R12 other) {
            return new R12(key + other.key, a + other.a, b + other.b);
        }

        @Override
        public long[] fields() {
            return new long[] {key, a, b};
        }
    }

    record R16(long key, long a) implements Wide {
        static R16 of(long bits, long tag) {
            return new R16(bits, tag + 1);
        }

        R16 plus(R16 other) {
            return new R16(key + other.key, a + other.a);
        }

        @Override
        public long[] fields() {
            return new long[] {key, a};
        }
    }

    record R96(long key, long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k)
            implements Wide {
        static R96 of(long bits, long tag) {
            return new R96(
                    bits, tag + 1, tag + 2, tag + 3, tag + 4, tag + 5, tag + 6, tag + 7, tag + 8, tag + 9, tag + 10,
                    tag + 11);
        }

        R96 plus(R96 other) {
            return new R96(
                    key + other.key,
                    a + other.a,
                    b + other.b,
                    c + other.c,
                    d + other.d,
                    e + other.e,
                    f + other.f,
                    g + other.g,
                    h + other.h,
                    i + other.i,
                    j + other.j,
                    k + other.k);
        }

        @Override
        public long[] fields() {
            return new long[] {key, a, b, c, d, e, f, g, h, i, j, k};
        }
    }
}
