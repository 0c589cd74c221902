package dev.merapi.service;

import dev.merapi.internal.runtime.lifetime.Waits;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/** Runs a test's steps on other threads. */
final class Threads {
    private Threads() {}

    /** Gives or throws what the work does on a new thread. */
    static <T> T elsewhere(Supplier<T> work) {
        return Waits.join(CompletableFuture.supplyAsync(
                work, step -> Thread.ofPlatform().daemon().start(step)));
    }

    static void runElsewhere(Runnable work) {
        Object _ = elsewhere(() -> {
            work.run();
            return work;
        });
    }

    /** Runs one step so many times, while another thread repeats another. */
    static void race(int times, IntConsumer counted, IntConsumer repeated) {
        AtomicBoolean stop = new AtomicBoolean();
        CompletableFuture<Void> other = CompletableFuture.runAsync(
                () -> {
                    int round = 0;
                    do repeated.accept(round++);
                    while (!stop.get());
                },
                step -> Thread.ofPlatform().daemon().start(step));
        try {
            for (int round = 0; round < times && !other.isDone(); round++) counted.accept(round);
        } finally {
            stop.set(true);
            Waits.join(other);
        }
    }
}
