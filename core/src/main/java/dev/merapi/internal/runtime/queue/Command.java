package dev.merapi.internal.runtime.queue;

import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.profile.Activity;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One checked step of a queue or a graph. No other command comes between its parts, and it has one outcome. What a queue
 * asks of it lies in fields, since a dozen calls through an interface would show in a launch's time.
 */
public abstract class Command {
    // Its traits, as bits.
    protected static final int POLLS = 1;
    protected static final int OPEN_LOOP = 2;
    protected static final int READS_HOST = 4;
    private static final int ASKS_FOR_FAULTS = 8;

    final int traits;
    private final Use[] uses;
    private final Speaker[] speakers;
    private final @Nullable Object graph;

    protected Command(Use[] uses, Speaker[] speakers, int traits) {
        this(uses, speakers, traits, null);
    }

    /** The replay of a graph's commands. Algorithms' kernels may ask whether it has faulted, even if none of them can. */
    protected Command(Use[] uses, Command recorded, Object graph, boolean hasAlgorithms) {
        this(uses, recorded.speakers, recorded.traits | (hasAlgorithms ? ASKS_FOR_FAULTS : 0), graph);
    }

    private Command(Use[] uses, Speaker[] speakers, int traits, @Nullable Object graph) {
        this.uses = uses;
        this.speakers = speakers;
        this.traits = traits;
        this.graph = graph;
    }

    /** Hands the step to the driver. */
    public abstract void issue(DriverQueue queue, Reporter reporter);

    /** What a profile shows of it, if anything. */
    public @Nullable Activity activity() {
        return null;
    }

    public final Use[] uses() {
        return uses;
    }

    /** Its launches that may fault or print, in the order in which they ask for their tags. */
    public final Speaker[] speakers() {
        return speakers;
    }

    /** Whether it may spin until the host or another command changes memory. */
    final boolean polls() {
        return (traits & POLLS) != 0;
    }

    /** Whether it has a loop that only its data ends. */
    protected final boolean hasOpenLoop() {
        return (traits & OPEN_LOOP) != 0;
    }

    /** Whether it may never end if what it reads is spoilt. */
    final boolean mayHang() {
        return (traits & (POLLS | OPEN_LOOP)) != 0;
    }

    /** Whether its kernels may look at their slot though they have nothing to report. */
    final boolean looksAtSlot() {
        return (traits & (POLLS | OPEN_LOOP | ASKS_FOR_FAULTS)) != 0;
    }

    /** Whether it reads the host's objects as it runs, so that its thread must not go on before it has. */
    final boolean readsHost() {
        return (traits & READS_HOST) != 0;
    }

    /** The graph that it replays, if any. */
    final @Nullable Object graph() {
        return graph;
    }

    /** The same step on other memory: each use that the function changes goes to an equally large place. */
    public Command relocated(UnaryOperator<Use> places) {
        return this;
    }

    /** A step that needs only its uses' addresses. */
    public static Command of(@Nullable Activity activity, BiConsumer<DriverQueue, Use[]> step, Use... uses) {
        return new Command(uses, Speaker.NONE, 0) {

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
