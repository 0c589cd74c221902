import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.algorithm.Indexed;
import dev.merapi.error.ComputeException;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.Context;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;

/**
 * Finds each query's K nearest vectors, exactly, by Euclidean distance. Prints their indices, nearest first.
 *
 * <pre>./merapi run examples/NearestNeighbours.java BASE.fvecs QUERIES.fvecs K</pre>
 *
 * <p>An .fvecs file holds, for each vector, its dimension as an int and then its floats, all little-endian.
 */
class NearestNeighbours {
    /** Vectors on the device, component by component, so that neighbouring threads read neighbouring floats. */
    record Vectors(DevicePtr<Float> components, long count, int dimension) {
        float squaredDistance(long index, Vectors others, long other) {
            float sum = 0;
            for (int axis = 0; axis < dimension; axis++) {
                float difference =
                        components.get(axis * count + index) - others.components.get(axis * others.count + other);
                sum += difference * difference;
            }
            return sum;
        }
    }

    void main(String[] args) {
        if (args.length != 3) throw fail("the arguments are BASE.fvecs QUERIES.fvecs K");
        if (!args[2].matches("[1-9][0-9]{0,8}")) throw fail("K is a whole number from 1, not " + args[2]);
        try (Context gpu = Context.open()) {
            Vectors base = load(gpu, Path.of(args[0]));
            Vectors queries = load(gpu, Path.of(args[1]));
            if (base.dimension() != queries.dimension()) {
                throw fail("the base has " + base.dimension() + " dimensions, and the queries have "
                        + queries.dimension());
            }
            long k = Math.min(Long.parseLong(args[2]), base.count());
            for (long query = 0; query < queries.count(); query++) IO.println(nearest(gpu, base, queries, query, k));
        } catch (ComputeException e) {
            throw fail(e.getMessage());
        }
    }

    /** Of two vectors that are equally near, the earlier comes first. */
    String nearest(Context gpu, Vectors base, Vectors queries, long query, long k) {
        try (DeviceVector<Float> distances = DeviceRange.tabulate(
                                gpu, base.count(), i -> base.squaredDistance(i, queries, query))
                        .toVector();
                DeviceVector<Indexed<Float>> best = DeviceRange.counting(gpu, base.count())
                        .zip(distances, Indexed<Float>::new)
                        .topK(k, DeviceComparator.comparing(Indexed::value))) {
            return best.toList().stream()
                    .map(found -> Long.toString(found.index()))
                    .collect(Collectors.joining(" "));
        }
    }

    /** The mapped file goes to the device as it is, and is checked and transposed there. */
    Vectors load(Context gpu, Path file) {
        if (!Files.isRegularFile(file)) throw fail(file + " is not a file");
        try (Arena arena = Arena.ofConfined();
                FileChannel channel = FileChannel.open(file)) {
            MemorySegment bytes = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
            if (bytes.byteSize() < Integer.BYTES) throw fail(file + " holds no vector");
            int dimension = bytes.get(ValueLayout.JAVA_INT, 0);
            long stride = dimension + 1L;
            if (dimension < 1 || bytes.byteSize() % (stride * Integer.BYTES) != 0) {
                throw fail(
                        file + " is cut short or not in the .fvecs format: it starts with the dimension " + dimension);
            }
            long count = bytes.byteSize() / Integer.BYTES / stride;
            try (DeviceVector<Integer> words = DeviceVector.allocate(gpu, int.class, count * stride)) {
                words.copyFrom(bytes);
                long odd = words.strided(stride).indexOf(header -> header != dimension);
                if (odd >= 0)
                    throw fail(
                            file + ": vector " + odd + " does not have the first one's " + dimension + " dimensions");
                DeviceRange<Long> places =
                        DeviceRange.tabulate(gpu, count * dimension, i -> i % count * stride + 1 + i / count);
                return new Vectors(
                        words.gather(places)
                                .map(Float::intBitsToFloat)
                                .toVector()
                                .pointer(),
                        count,
                        dimension);
            }
        } catch (IOException e) {
            throw fail(file + " cannot be read: " + e);
        }
    }

    Error fail(String message) {
        System.err.println("NearestNeighbours: " + message);
        System.exit(1);
        return new AssertionError();
    }
}
