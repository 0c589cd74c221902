package dev.merapi.internal.algorithm.query;

import dev.merapi.algorithm.DeviceSet;
import dev.merapi.algorithm.DeviceStream;
import dev.merapi.internal.kernel.Copyable;

/** A set: a map whose values take no room. */
public final class OwnedSet<T> implements DeviceSet<T>, Copyable {
    /** The value of every element. */
    record Present() {}

    private final OwnedMap<T, Present> map;

    OwnedSet(OwnedMap<T, Present> map) {
        this.map = map;
    }

    @Override
    public Object shallowCopy() {
        return new OwnedSet<>(map);
    }

    @Override
    public long size() {
        return map.size();
    }

    @Override
    public boolean contains(T element) {
        return map.containsKey(element);
    }

    @Override
    public DeviceStream<T> elements() {
        return map.keys();
    }

    @Override
    public void close() {
        map.close();
    }

    @Override
    public String toString() {
        return "DeviceSet<" + map.keyType() + ">[" + size() + "]";
    }
}
