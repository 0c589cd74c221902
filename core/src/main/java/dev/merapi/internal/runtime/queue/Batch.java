package dev.merapi.internal.runtime.queue;

import static dev.merapi.error.ErrorCode.INVALID_SIZE;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.report.StatusBlock;

/** Several commands as one. */
public final class Batch implements Command {
    private final Command[] parts;
    private final Use[] uses;
    private final Speaker[] speakers;
    private final boolean polls;
    private final boolean hasOpenLoop;
    private final boolean readsHost;

    /**
     * Takes over an array.
     *
     * @param mayPoll false if the parts are known to wait only for each other
     * @param declared what the whole does, beside its parts' own uses
     */
    public Batch(Command[] parts, boolean mayPoll, Use... declared) {
        int useCount = declared.length;
        int speakerCount = 0;
        boolean anyPolls = false;
        boolean anyLoops = false;
        boolean anyReadsHost = false;
        for (Command part : parts) {
            useCount += part.uses().length;
            speakerCount += part.speakers().length;
            anyPolls |= part.polls();
            anyLoops |= part.hasOpenLoop();
            anyReadsHost |= part.readsHost();
        }
        if (speakerCount > StatusBlock.MOST_SPEAKERS) {
            throw new ComputeException(
                    INVALID_SIZE,
                    "one graph or call has at most " + StatusBlock.MOST_SPEAKERS + " launches that may fault or print");
        }
        this.parts = parts;
        this.hasOpenLoop = anyLoops;
        this.readsHost = anyReadsHost;
        this.polls = mayPoll && anyPolls;
        this.uses = new Use[useCount];
        this.speakers = speakerCount == 0 ? Speaker.NONE : new Speaker[speakerCount];
        for (useCount = 0; useCount < declared.length; useCount++) uses[useCount] = declared[useCount];
        speakerCount = 0;
        for (Command part : parts) {
            for (Use use : part.uses()) uses[useCount++] = use;
            for (Speaker speaker : part.speakers()) speakers[speakerCount++] = speaker;
        }
    }

    /** A command that does nothing but take its place in the order. */
    public static Batch declaring(Use use) {
        return new Batch(new Command[0], false, use);
    }

    public int size() {
        return parts.length;
    }

    @Override
    public Use[] uses() {
        return uses;
    }

    @Override
    public Speaker[] speakers() {
        return speakers;
    }

    @Override
    public boolean polls() {
        return polls;
    }

    @Override
    public boolean hasOpenLoop() {
        return hasOpenLoop;
    }

    @Override
    public boolean readsHost() {
        return readsHost;
    }

    @Override
    public void issue(DriverQueue queue, Reporter reporter) {
        for (Command part : parts) reporter.issue(part, queue);
    }
}
