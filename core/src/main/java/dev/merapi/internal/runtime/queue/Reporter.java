package dev.merapi.internal.runtime.queue;

import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.driver.Launch;
import dev.merapi.internal.kernel.Invocation;
import dev.merapi.internal.profile.Activity;
import dev.merapi.internal.report.StatusBlock;
import dev.merapi.internal.runtime.fault.Fault;
import dev.merapi.internal.runtime.fault.KernelFaults;
import dev.merapi.internal.runtime.lifetime.Positions;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tells the kernels of one command where to report, while it is issued. */
public sealed class Reporter permits Reporting.Flight {
    private final Reporting reporting;
    final int slot;
    private final boolean recording;
    private int speakers;

    /** The fault of a simulated kernel. */
    volatile @Nullable Fault simulated;

    /** Whether the simulator has left out a kernel because its input is spoilt. */
    private volatile boolean skipped;

    // What the queue and the status block need before the command's kernels run.
    boolean isWatched;
    boolean wantsCheckpoint;
    boolean clearsClaim;
    boolean setsClaim;
    boolean setsReplaySlot;

    /** The commands of other queues that it must wait for. */
    @Nullable
    Positions after;

    /** The last command of its own queue by which an algorithm wrote what it only reads, or 0. */
    long readsFrom;

    Reporter(Reporting reporting, int slot, boolean recording) {
        this.reporting = reporting;
        this.slot = slot;
        this.recording = recording;
    }

    void follow(Sequencer other, long number) {
        if (after == null) after = new Positions();
        after.add(other, number);
    }

    /** The address of the queue's status block. */
    public long status() {
        return reporting.status().address();
    }

    /** The tag of the next launch. */
    public int nextTag(boolean speaks) {
        return StatusBlock.tag(slot, speaks ? speakers++ : 0);
    }

    /** What issues a graph's commands, so that they can be replayed on this queue any number of times. */
    public Consumer<DriverQueue> recordingOf(Command commands) {
        Reporting owner = reporting;
        return queue -> commands.issue(queue, new Reporter(owner, StatusBlock.REPLAYED, true));
    }

    public boolean isRecording() {
        return recording;
    }

    /** The queue that the command is on. */
    public Sequencer queue() {
        return reporting.queue;
    }

    /** Issues a command or a part of one, and times it if a profile is being taken. */
    void issue(Command command, DriverQueue queue) {
        Activity activity = reporting.queue.core.isProfiled() && !recording ? command.activity() : null;
        if (activity == null) command.issue(queue, this);
        else reporting.queue.profile.time(activity, () -> command.issue(queue, this));
    }

    /** What a simulated device runs in place of a kernel's code. */
    public Launch.Simulation simulation(Invocation invocation, boolean boundsChecks, boolean hasOpenLoop) {
        return new Launch.Simulation() {
            // Nothing can end a loop of plain Java, so the kernel does not start on what may be spoilt.
            @Override
            public boolean begins() {
                if (!hasOpenLoop) return true;
                if (hasFaulted()) return false;
                if (!isWatched || !(Reporter.this instanceof Reporting.Flight flight)) return true;
                reporting.queue.notePassed(flight.outcome.number() - 1);
                skipped |= reporting.readsSpoilt(flight);
                return !skipped;
            }

            @Override
            public void run() {
                invocation.run();
            }

            @Override
            public boolean checksBounds() {
                return boundsChecks;
            }

            @Override
            public boolean isTiled() {
                return invocation.shape().threads() > 0;
            }

            @Override
            public boolean hasFaulted() {
                return simulated != null || skipped || reporting.status().isClaimedOnHost(slot);
            }

            @Override
            public void fault(Throwable exception, int[] blockAndThread) {
                if (simulated == null) simulated = KernelFaults.ofSimulated(exception, blockAndThread);
            }

            @Override
            public void print(String text) {
                reporting.printout.addSimulated(text);
            }
        };
    }
}
