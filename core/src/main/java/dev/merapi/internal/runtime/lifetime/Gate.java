package dev.merapi.internal.runtime.lifetime;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Keeps a context from closing under a call that is using its driver. Every public call passes through it. */
public final class Gate {
    private static final int SHUT = Integer.MIN_VALUE;

    private final AtomicInteger inside = new AtomicInteger();
    private final Pass pass = inside::decrementAndGet;
    private volatile @Nullable Thread closer;

    /** Leaves the gate when it is closed, which any thread may do. */
    public interface Pass extends AutoCloseable {
        @Override
        void close();
    }

    public Pass enter() {
        Pass entered = tryEnter();
        if (entered == null) throw new IllegalStateException("the context is closed");
        return entered;
    }

    public void requireOpen() {
        if (inside.get() < 0) enter().close();
    }

    public @Nullable Pass tryEnter() {
        if (inside.incrementAndGet() > 0 || Thread.currentThread().equals(closer)) return pass;
        pass.close();
        return null;
    }

    /** Turns new callers away, waits for those inside, and runs {@code last}, which may still enter. It does so once. */
    public synchronized void shut(Runnable last) {
        if (inside.getAndUpdate(count -> count | SHUT) < 0) return;
        Waits.until(() -> inside.get() == SHUT);
        closer = Thread.currentThread();
        try {
            last.run();
        } finally {
            closer = null;
        }
    }
}
