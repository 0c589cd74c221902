package dev.merapi.internal.runtime;

import java.lang.ref.ReferenceQueue;
import java.util.LinkedHashSet;
import java.util.List;

/** All that one context has made and not yet released. */
final class Lifetimes {
    static final ReferenceQueue<Resource> UNREACHABLE = new ReferenceQueue<>();

    static {
        Thread.ofPlatform().daemon().name("merapi-reclaimer").start(Lifetimes::reclaimForever);
    }

    private final LinkedHashSet<Lifetime> open = new LinkedHashSet<>();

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
    synchronized List<Lifetime> newestFirst() {
        return List.copyOf(open.reversed());
    }

    /** Releases now what the collector has found unreachable. */
    void reclaim() {
        for (Lifetime lifetime : newestFirst()) {
            if (lifetime.refersTo(null)) lifetime.close();
        }
    }
}
