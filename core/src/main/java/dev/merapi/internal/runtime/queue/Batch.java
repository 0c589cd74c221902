package dev.merapi.internal.runtime.queue;

import static dev.merapi.error.ErrorCode.INVALID_SIZE;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.report.StatusBlock;

/** Several commands as one. */
public final class Batch extends Command {
    private final Command[] parts;

    /**
     * Takes over an array.
     *
     * @param mayPoll false if the parts are known to wait only for each other
     * @param declared what the whole does, beside its parts' own uses
     */
    public Batch(Command[] parts, boolean mayPoll, Use... declared) {
        int useCount = declared.length;
        int speakerCount = 0;
        int all = 0;
        for (Command part : parts) {
            useCount += part.uses().length;
            speakerCount += part.speakers().length;
            all |= part.traits;
        }
        if (speakerCount > StatusBlock.MOST_SPEAKERS) {
            throw new ComputeException(
                    INVALID_SIZE,
                    "one graph or call has at most " + StatusBlock.MOST_SPEAKERS + " launches that may fault or print");
        }
        Use[] uses = new Use[useCount];
        Speaker[] speakers = speakerCount == 0 ? Speaker.NONE : new Speaker[speakerCount];
        for (useCount = 0; useCount < declared.length; useCount++) uses[useCount] = declared[useCount];
        speakerCount = 0;
        for (Command part : parts) {
            for (Use use : part.uses()) uses[useCount++] = use;
            for (Speaker speaker : part.speakers()) speakers[speakerCount++] = speaker;
        }
        super(uses, speakers, mayPoll ? all : all & ~POLLS);
        this.parts = parts;
    }

    /** A command that does nothing but take its place in the order. */
    public static Batch declaring(Use use) {
        return new Batch(new Command[0], false, use);
    }

    public int size() {
        return parts.length;
    }

    @Override
    public void issue(DriverQueue queue, Reporter reporter) {
        for (Command part : parts) reporter.issue(part, queue);
    }
}
