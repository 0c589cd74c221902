package dev.merapi.spark;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.runtime.CommandQueue;
import java.lang.foreign.Arena;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;

/**
 * Runs Merapi's pipelines on a Dataset, a batch at a time. A task uses the device that {@code MERAPI_DEVICE} names,
 * or else the GPU that Spark's resource scheduling assigned to it. With neither, it uses the preferred device in local
 * mode, and {@code cpu} in a cluster.
 *
 * {@snippet :
 * Dataset<Double> sums = DeviceDatasets.mapBatches(trades.select("price"), 1 << 22, Encoders.DOUBLE(),
 *         batch -> List.of(batch.column("price", double.class).reduce(0.0, Double::sum)));
 * }
 */
public final class DeviceDatasets {
    /** A last step whose failure does not hide the function's. */
    private interface Ending extends AutoCloseable {
        @Override
        void close();
    }

    private DeviceDatasets() {}

    /**
     * {@return the rows that {@code function} gives for each batch of each partition, in order} A null in the input fails
     * its task. All vectors on a batch's queue are freed when the function returns or throws.
     *
     * @param input columns of integers, floats and booleans
     * @param rowsPerBatch the most rows in one batch, which bounds a task's memory
     * @param encoder describes the result's rows
     * @param function the pipeline
     * @throws ComputeException {@code UNSUPPORTED_TYPE}, with the column's name and type; {@code INVALID_VALUE} if two
     *     columns have one name; {@code INVALID_SIZE} unless a batch has rows
     */
    public static <R> Dataset<R> mapBatches(
            Dataset<?> input, int rowsPerBatch, Encoder<R> encoder, BatchFunction<R> function) {
        Objects.requireNonNull(encoder, "encoder");
        Objects.requireNonNull(function, "function");
        if (rowsPerBatch < 1)
            throw new ComputeException(ErrorCode.INVALID_SIZE, "a batch cannot have " + rowsPerBatch + " rows");
        List<StructField> fields = List.of(input.schema().fields());
        Set<String> names = new HashSet<>();
        for (StructField field : fields) {
            StagedColumn.layoutOf(field);
            if (!names.add(field.name()))
                throw new ComputeException(ErrorCode.INVALID_VALUE, "two columns are named '" + field.name() + "'");
        }
        MapPartitionsFunction<Row, R> eachPartition = rows -> Stream.iterate(rows, Iterator::hasNext, same -> same)
                .flatMap(rest -> runBatch(fields, rest, rowsPerBatch, function).stream())
                .iterator();
        return input.toDF().mapPartitions(eachPartition, encoder);
    }

    /** Nothing is held between batches, so a task that fails, is killed or stops early leaves nothing behind. */
    private static <R> List<R> runBatch(
            List<StructField> fields, Iterator<Row> rows, int mostRows, BatchFunction<R> function) {
        try (Arena arena = Arena.ofConfined()) {
            Map<String, StagedColumn> byName = new LinkedHashMap<>();
            for (StructField field : fields) byName.put(field.name(), new StagedColumn(field, arena, mostRows));
            List<StagedColumn> columns = List.copyOf(byName.values());
            int size = 0;
            for (; size < mostRows && rows.hasNext(); size++) {
                Row row = rows.next();
                for (int i = 0; i < columns.size(); i++) columns.get(i).set(size, row.get(i));
            }
            CommandQueue queue = ExecutorContexts.borrowQueue(TaskContext.get().resourcesJMap());
            DeviceBatch batch = new DeviceBatch(queue, byName, size);
            try (Ending _ = () -> ExecutorContexts.giveBack(queue);
                    Ending _ = batch::close) {
                return Objects.requireNonNull(function.apply(batch), "the batch function's result");
            }
        }
    }
}
