package dev.merapi.internal.runtime.lifetime;

import java.lang.ref.ReferenceQueue;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;

/** All that one context has made and not yet released. */
public final class Lifetimes {
    static final ReferenceQueue<Object> UNREACHABLE = new ReferenceQueue<>();

    static {
        Thread.ofPlatform()
                .daemon()
                .name("merapi-reclaimer")
                .inheritInheritableThreadLocals(false)
                .start(Lifetimes::reclaimForever);
    }

    private final LinkedHashSet<Lifetime> open = new LinkedHashSet<>();

    /** The queues that may use any memory without the runtime's knowledge. */
    private final Set<Progress> opaqueQueues = new CopyOnWriteArraySet<>();

    private static void reclaimForever() {
        while (true) {
            try {
                // A release waits for its queues, and one slow queue must not hold up the rest.
                Thread.startVirtualThread(((Lifetime) UNREACHABLE.remove())::close);
            } catch (InterruptedException e) {
                return;
            }
        }
    }

    synchronized void add(Lifetime lifetime) {
        open.add(lifetime);
    }

    synchronized void remove(Lifetime lifetime) {
        open.remove(lifetime);
    }

    /** What was made later may depend on what was made earlier, so it comes first. */
    public synchronized List<Lifetime> newestFirst() {
        return List.copyOf(open.reversed());
    }

    public void noteOpaque(Progress queue) {
        opaqueQueues.add(queue);
    }

    public void forget(Progress closed) {
        opaqueQueues.remove(closed);
    }

    public void addHiddenUses(Positions uses) {
        if (opaqueQueues.isEmpty()) return;
        for (Progress queue : opaqueQueues) uses.add(queue, queue.last());
    }

    /** Releases now what the collector has found unreachable. */
    public void reclaim() {
        for (Lifetime lifetime : newestFirst()) {
            if (lifetime.refersTo(null)) lifetime.close();
        }
    }
}
