import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.algorithm.Keyed;
import dev.merapi.arrow.DeviceColumn;
import dev.merapi.error.ComputeException;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.Half;
import dev.merapi.runtime.Context;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * Sums a column by a key column of an Arrow IPC file, as SQL would: null values are skipped, and null is a key.
 *
 * <pre>./merapi run examples/GroupBy.java FILE KEY VALUE</pre>
 */
class GroupBy {
    record Key(boolean isNull, long value) {}

    /** A sum of floats, or of integers. Those are kept as sums of their halves, so that none overflows. */
    record Sum(long count, double real, long high, long low) {
        Sum plus(Sum other) {
            long lows = low + other.low;
            return new Sum(
                    count + other.count, real + other.real, high + other.high + (lows >>> 32), lows & 0xffffffffL);
        }

        String text(boolean integer) {
            if (count == 0) return "null";
            return integer
                    ? BigInteger.valueOf(high)
                            .shiftLeft(32)
                            .add(BigInteger.valueOf(low))
                            .toString()
                    : Double.toString(real);
        }
    }

    void main(String[] args) {
        if (args.length != 3) throw fail("the arguments are FILE KEY VALUE");
        try (Context gpu = Context.open();
                BufferAllocator allocator = new RootAllocator();
                ArrowReader reader = open(Path.of(args[0]), allocator)) {
            FieldVector keys = column(reader.getVectorSchemaRoot(), args[1], false);
            FieldVector values = column(reader.getVectorSchemaRoot(), args[2], true);
            Comparator<Long> numbers = isSigned(keys) ? Long::compare : Long::compareUnsigned;
            Map<Key, Sum> totals =
                    new TreeMap<>(Comparator.comparing(Key::isNull).thenComparing(Key::value, numbers));
            while (reader.loadNextBatch()) addBatch(gpu, keys, values, totals);

            StringBuilder table = new StringBuilder(args[1] + "\tsum(" + args[2] + ")\n");
            totals.forEach((key, sum) -> {
                String number = isSigned(keys) ? Long.toString(key.value()) : Long.toUnsignedString(key.value());
                table.append(key.isNull() ? "null" : number).append('\t');
                table.append(sum.text(values.getField().getType() instanceof ArrowType.Int))
                        .append('\n');
            });
            IO.print(table);
        } catch (ComputeException e) {
            throw fail(e.getMessage());
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            throw fail(args[0] + " is damaged or cannot be read: "
                    + e.toString().lines().findFirst().orElse(""));
        }
    }

    /** Groups one batch on the device, and adds its groups to the totals. */
    void addBatch(Context gpu, FieldVector keyVector, FieldVector valueVector, Map<Key, Sum> totals) {
        boolean signedKeys = isSigned(keyVector);
        boolean signedValues = isSigned(valueVector);
        try (DeviceColumn<?> keys = DeviceColumn.of(gpu, DeviceColumn.elementType(keyVector), keyVector);
                DeviceColumn<?> values = DeviceColumn.of(gpu, DeviceColumn.elementType(valueVector), valueVector)) {
            DeviceRange<Key> key =
                    keys.values().zip(keys.valid(), (k, valid) -> new Key(!valid, valid ? widen(k, signedKeys) : 0));
            DeviceRange<Sum> sum = values.values()
                    .zip(values.valid(), (v, valid) -> valid ? sumOf(v, signedValues) : new Sum(0, 0, 0, 0));
            // Null and 0 may take turns in this order. That makes more runs, which the totals merge.
            try (DeviceVector<Long> order = key.map(Key::value).argsort(DeviceComparator.naturalOrder());
                    Keyed.Pairs<Key, Sum> groups = Keyed.reduceRuns(key.gather(order), sum.gather(order), Sum::plus)) {
                Iterator<Sum> sums = groups.values().toList().iterator();
                for (Key group : groups.keys().toList()) totals.merge(group, sums.next(), Sum::plus);
            }
        }
    }

    /** An integer column's bits as a long. Each element type gets a kernel of its own, in which the switch is gone. */
    static long widen(Object value, boolean signed) {
        return switch (value) {
            case Byte b -> signed ? b : Byte.toUnsignedLong(b);
            case Short s -> signed ? s : Short.toUnsignedLong(s);
            case Integer i -> signed ? i : Integer.toUnsignedLong(i);
            default -> (Long) value;
        };
    }

    static Sum sumOf(Object value, boolean signed) {
        return switch (value) {
            case Half h -> new Sum(1, h.toFloat(), 0, 0);
            case Float f -> new Sum(1, f, 0, 0);
            case Double d -> new Sum(1, d, 0, 0);
            default -> {
                long whole = widen(value, signed);
                yield new Sum(1, 0, signed ? whole >> 32 : whole >>> 32, whole & 0xffffffffL);
            }
        };
    }

    boolean isSigned(FieldVector vector) {
        return !(vector.getField().getType() instanceof ArrowType.Int type) || type.getIsSigned();
    }

    FieldVector column(VectorSchemaRoot batch, String name, boolean mayBeReal) {
        List<String> names =
                batch.getFieldVectors().stream().map(FieldVector::getName).toList();
        int index = names.indexOf(name);
        if (index < 0) throw fail("there is no column '" + name + "' among " + names);
        if (index != names.lastIndexOf(name)) throw fail("several columns are named '" + name + "'");
        FieldVector vector = batch.getVector(index);
        if (vector.getField().getDictionary() != null)
            throw fail("column '" + name + "' is dictionary-encoded; it must hold plain numbers");
        ArrowType type = vector.getField().getType();
        if (type instanceof ArrowType.Int || (mayBeReal && type instanceof ArrowType.FloatingPoint)) return vector;
        throw fail("column '" + name + "' has the type " + type + "; it must hold "
                + (mayBeReal ? "integers or floats" : "integers"));
    }

    /** Arrow's IPC comes as a file, also called Feather 2, or as a stream. */
    ArrowReader open(Path file, BufferAllocator allocator) throws IOException {
        if (!Files.isRegularFile(file)) throw fail(file + " is not a file");
        try (InputStream in = Files.newInputStream(file)) {
            String start = new String(in.readNBytes(6), StandardCharsets.ISO_8859_1);
            if (start.equals("ARROW1"))
                return new ArrowFileReader(FileChannel.open(file), allocator, CommonsCompressionFactory.INSTANCE);
            if (!start.startsWith("\377\377\377\377")) throw fail(file + " is not an Arrow IPC file");
            // A stream's messages fill whole longs, and the reader takes a cut within a message's marker for the end.
            if (Files.size(file) % Long.BYTES != 0) throw fail(file + " is damaged: it ends within a message");
            return new ArrowStreamReader(FileChannel.open(file), allocator, CommonsCompressionFactory.INSTANCE);
        }
    }

    Error fail(String message) {
        System.err.println("GroupBy: " + message);
        System.exit(1);
        return new AssertionError();
    }
}
