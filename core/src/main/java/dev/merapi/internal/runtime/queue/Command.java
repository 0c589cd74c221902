package dev.merapi.internal.runtime.queue;

import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.profile.Activity;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One checked step of a queue or a graph. No other command comes between its parts, and it has one outcome. */
public interface Command {
    Use[] uses();

    /** Hands the step to the driver. */
    void issue(DriverQueue queue, Reporter reporter);

    /** What a profile shows of it, if anything. */
    default @Nullable Activity activity() {
        return null;
    }

    /** Its launches that may fault or print, in the order in which they ask for their tags. */
    default Speaker[] speakers() {
        return Speaker.NONE;
    }

    /** Whether it may spin until the host or another command changes memory. */
    default boolean polls() {
        return false;
    }

    /** Whether it has a loop that only its data ends. */
    default boolean hasOpenLoop() {
        return false;
    }

    /** Whether it may never end if what it reads is spoilt. */
    default boolean mayHang() {
        return polls() || hasOpenLoop();
    }

    /** Whether it reads the host's objects as it runs, so that its thread must not go on before it has. */
    default boolean readsHost() {
        return false;
    }

    /** The graph that it replays, if any. */
    default @Nullable Object graph() {
        return null;
    }

    /** The same step on other memory: each use that the function changes goes to an equally large place. */
    default Command relocated(UnaryOperator<Use> places) {
        return this;
    }

    /** A step that needs only its uses' addresses. */
    static Command of(@Nullable Activity activity, BiConsumer<DriverQueue, Use[]> step, Use... uses) {
        return new Command() {
            @Override
            public Use[] uses() {
                return uses;
            }

            @Override
            public void issue(DriverQueue queue, Reporter reporter) {
                step.accept(queue, uses);
            }

            @Override
            public @Nullable Activity activity() {
                return activity;
            }

            @Override
            public Command relocated(UnaryOperator<Use> places) {
                return of(activity, step, Stream.of(uses).map(places).toArray(Use[]::new));
            }
        };
    }
}
