package dev.merapi.internal.algorithm;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Names a value that each call computes at most once. */
public final class Once<V> {
    @SuppressWarnings("unchecked") // only get stores under this key
    @Nullable
    public V find(Call call) {
        return (V) call.computed().get(this);
    }

    public V get(Call call, Supplier<V> computation) {
        V known = find(call);
        if (known != null) return known;
        V value = computation.get();
        call.computed().put(this, value);
        return value;
    }
}
