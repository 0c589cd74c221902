package dev.merapi.internal.bytecode.library;

import java.util.DoubleSummaryStatistics;
import java.util.IntSummaryStatistics;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.IntFunction;
import java.util.stream.BaseStream;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Device code: a {@link Pipe} as one of the JDK's four kinds of stream, with the methods whose types are that kind's own.
 * {@link StreamCalls} makes the objects, and sends all other methods to the pipe.
 */
abstract class Face<T> {
    private @Nullable Pipe<T> pipe;

    Pipe<T> pipe() {
        return Objects.requireNonNull(pipe);
    }

    int length() {
        return Math.toIntExact(pipe().size());
    }

    /** The first call refuses a stream of the host. */
    @SuppressWarnings("unchecked") // a face has its stream's elements
    static <T> Pipe<T> pipeOf(BaseStream<T, ?> stream) {
        return ((Face<T>) stream.sequential()).pipe();
    }

    abstract static class OfObjects<T> extends Face<T> implements Stream<T> {
        @Override
        public Object[] toArray() {
            return toArray(Object[]::new);
        }

        @Override
        public <A> A[] toArray(IntFunction<A[]> allocate) {
            return pipe().fill(allocate.apply(length()));
        }
    }

    abstract static class OfInts extends Face<Integer> implements IntStream {
        @Override
        public int sum() {
            return pipe().reduce(0, Integer::sum);
        }

        @Override
        public OptionalInt min() {
            return optional(pipe().reduce(Math::min));
        }

        @Override
        public OptionalInt max() {
            return optional(pipe().reduce(Math::max));
        }

        @Override
        public OptionalDouble average() {
            IntSummaryStatistics all = summaryStatistics();
            return all.getCount() > 0 ? OptionalDouble.of(all.getAverage()) : OptionalDouble.empty();
        }

        @Override
        public IntSummaryStatistics summaryStatistics() {
            IntSummaryStatistics all = new IntSummaryStatistics();
            pipe().forEach(all::accept);
            return all;
        }

        @Override
        public int[] toArray() {
            return pipe().fill(new int[length()]);
        }

        static OptionalInt optional(Optional<Integer> result) {
            return result.isPresent() ? OptionalInt.of(result.get()) : OptionalInt.empty();
        }
    }

    abstract static class OfLongs extends Face<Long> implements LongStream {
        @Override
        public long sum() {
            return pipe().reduce(0L, Long::sum);
        }

        @Override
        public OptionalLong min() {
            return optional(pipe().reduce(Math::min));
        }

        @Override
        public OptionalLong max() {
            return optional(pipe().reduce(Math::max));
        }

        @Override
        public OptionalDouble average() {
            LongSummaryStatistics all = summaryStatistics();
            return all.getCount() > 0 ? OptionalDouble.of(all.getAverage()) : OptionalDouble.empty();
        }

        @Override
        public LongSummaryStatistics summaryStatistics() {
            LongSummaryStatistics all = new LongSummaryStatistics();
            pipe().forEach(all::accept);
            return all;
        }

        @Override
        public long[] toArray() {
            return pipe().fill(new long[length()]);
        }

        static OptionalLong optional(Optional<Long> result) {
            return result.isPresent() ? OptionalLong.of(result.get()) : OptionalLong.empty();
        }
    }

    abstract static class OfDoubles extends Face<Double> implements DoubleStream {
        @Override
        public double sum() {
            return summaryStatistics().getSum();
        }

        @Override
        public OptionalDouble min() {
            return optional(pipe().reduce(Math::min));
        }

        @Override
        public OptionalDouble max() {
            return optional(pipe().reduce(Math::max));
        }

        @Override
        public OptionalDouble average() {
            DoubleSummaryStatistics all = summaryStatistics();
            return all.getCount() > 0 ? OptionalDouble.of(all.getAverage()) : OptionalDouble.empty();
        }

        @Override
        public DoubleSummaryStatistics summaryStatistics() {
            DoubleSummaryStatistics all = new DoubleSummaryStatistics();
            pipe().forEach(all::accept);
            return all;
        }

        @Override
        public double[] toArray() {
            return pipe().fill(new double[length()]);
        }

        static OptionalDouble optional(Optional<Double> result) {
            return result.isPresent() ? OptionalDouble.of(result.get()) : OptionalDouble.empty();
        }
    }
}
