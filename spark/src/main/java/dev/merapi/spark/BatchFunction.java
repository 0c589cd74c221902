package dev.merapi.spark;

import java.io.Serializable;
import java.util.List;

/**
 * What runs on an executor for each batch of rows.
 *
 * @param <R> the type of the result's rows
 */
@FunctionalInterface
public interface BatchFunction<R> extends Serializable {
    /** {@return the rows that this batch adds to the result: none, one or many} */
    List<R> apply(DeviceBatch batch);
}
