package dev.merapi.internal.algorithm;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.algorithm.Keyed;

/** The keys and the values that an operation gives. */
public record VectorPair<K, V>(DeviceVector<K> keys, DeviceVector<V> values) implements Keyed.Pairs<K, V> {
    @Override
    public void close() {
        try {
            keys.close();
        } finally {
            values.close();
        }
    }
}
