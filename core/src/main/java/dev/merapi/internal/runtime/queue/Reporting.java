package dev.merapi.internal.runtime.queue;

import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.report.StatusBlock;
import dev.merapi.internal.runtime.fault.Fault;
import dev.merapi.internal.runtime.fault.Inbox;
import dev.merapi.internal.runtime.fault.KernelFaults;
import dev.merapi.internal.runtime.fault.Outcome;
import dev.merapi.internal.runtime.fault.Streak;
import dev.merapi.internal.runtime.lifetime.Waits;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One queue's commands whose outcome is open, each with a slot of the status block. When they have run, it reads their
 * reports into the inbox. The context's lock guards its state.
 */
final class Reporting {
    /** So many open outcomes lie between two checkpoints, so that a full queue need wait only for its oldest. */
    private static final int STRIDE = StatusBlock.RING_SLOTS / 8;

    private static final int LONG_ROW = 16;

    final Sequencer queue;
    final Inbox inbox = new Inbox();
    final Printout printout = new Printout();
    private final Queues queues;
    private final Object lock;

    /** Held while the host's copy of a report is fetched and read. */
    private final ReentrantLock fetching = new ReentrantLock();

    /** Null for the runtime's own queue, which runs no kernels. */
    private final @Nullable QueueStatus status;

    /** The simulator tells each flight of its fault, and not the report. */
    private final boolean formsStreaks;

    private Deque<Flight> flights = new ArrayDeque<>();

    /** By slot, the speakers of commands that have run and whose printing is still in the report. */
    private final Map<Integer, Speaker[]> printers = new HashMap<>();

    private final BitSet claimed = new BitSet();
    /** While it is intact, it has all the flights, and their slots are those before the next. */
    private Streak streak = Streak.NONE;

    private int nextSlot = 1;
    private int replaySlot = StatusBlock.REPLAYED;
    private long lastWithReplayedSlot;
    private boolean interrupting;

    /** A command in flight. Replays of one graph that follow each other share a slot, and so a fault. */
    static final class Flight extends Reporter {
        final Outcome outcome;

        final Speaker[] speakers;

        /** The identity of a graph that a later replay may still join. */
        @Nullable
        Object graph;

        @Nullable
        Flight sharer;

        @Nullable
        Fault shared;

        Flight(Reporting reporting, int slot, Outcome outcome, Command command) {
            super(reporting, slot, false);
            this.outcome = outcome;

            this.speakers = command.speakers();
            this.isWatched = command.mayHang() && outcome.hasInputs();
            this.graph = command.graph();
        }
    }

    Reporting(Sequencer queue, Queues queues, @Nullable QueueStatus status) {
        this.queue = queue;
        this.queues = queues;
        this.lock = queues.core.lock;
        this.status = status;
        this.formsStreaks = !queues.core.info().has(DeviceInfo.Trait.SIMULATED);
    }

    QueueStatus status() {
        return Objects.requireNonNull(status);
    }

    /** Whether the host can read reports, and end a kernel's waiting, while kernels run. */
    boolean isLive() {
        return status != null && status.isLive();
    }

    /** Under the lock: whether the next command might find no slot. */
    boolean isFull() {
        return flights.size() + inbox.backlog() >= StatusBlock.RING_SLOTS || interrupting || isNextSlotPrinting();
    }

    /** Whether printing that is still in the report names the next slot. */
    private boolean isNextSlotPrinting() {
        return !printers.isEmpty() && printers.containsKey(nextSlot);
    }

    /** Under the lock: the outcome for the next command. */
    Outcome newOutcome(long number, long epoch, boolean owed) {
        if (!streak.isIntact() && flights.isEmpty() && formsStreaks) streak = new Streak();
        return new Outcome(queue, streak, number, epoch, owed);
    }

    /** Under the lock: gives a command its slot. */
    Reporter begin(@Nullable Outcome outcome, Command command) {
        Object graph = command.graph();
        Flight previous = graph == null ? null : flights.peekLast();
        boolean joins = outcome != null
                && !command.mayHang()
                && graph != null
                && previous != null
                && graph.equals(previous.graph)
                && previous.outcome.number() + 1 == outcome.number();
        int slot = outcome == null ? StatusBlock.QUIET : joins ? replaySlot : takeSlot(graph != null);
        Reporter reporter =
                outcome == null ? new Reporter(this, slot, false) : new Flight(this, slot, outcome, command);
        reporter.clearsClaim = !joins && claimed.get(slot);
        if (reporter.clearsClaim) claimed.clear(slot);
        if (graph != null && slot != replaySlot && (outcome != null || command.looksAtSlot())) {
            reporter.setsReplaySlot = true;
            replaySlot = slot;
        }
        if (!(reporter instanceof Flight flight)) return reporter;
        if (graph != null || flight.isWatched) streak.breakOff();
        if (joins) Objects.requireNonNull(previous).sharer = flight;
        if (flight.isWatched && flight.outcome.readsSpoilt()) {
            flight.setsClaim = true;
            claimed.set(slot);
        }
        if (slot == StatusBlock.REPLAYED) lastWithReplayedSlot = flight.outcome.number();
        flights.add(flight);
        reporter.wantsCheckpoint = flights.size() % STRIDE == 0;
        return reporter;
    }

    /** A replay prefers the slot that no other command takes, since the status block most likely names it already. */
    private int takeSlot(boolean replay) {
        Flight oldest = flights.peek();
        boolean free = oldest == null || oldest.outcome.number() > lastWithReplayedSlot;
        if (replay && free && !printers.containsKey(StatusBlock.REPLAYED)) return StatusBlock.REPLAYED;
        int slot = nextSlot;
        nextSlot = slot % StatusBlock.RING_SLOTS + 1;
        return slot;
    }

    /** The oldest command in flight if there are too many, or else 0. */
    long oldestIfCrowded() {
        synchronized (lock) {
            return flights.size() < StatusBlock.RING_SLOTS
                    ? 0
                    : flights.getFirst().outcome.number();
        }
    }

    boolean isInterrupting() {
        synchronized (lock) {
            return interrupting;
        }
    }

    /** The last command of which a thread must hear and whose outcome is open, or 0. */
    long lastOwedTo(Thread thread) {
        synchronized (lock) {
            for (Flight flight : flights.reversed()) {
                if (flight.outcome.isOwedTo(thread)) return flight.outcome.number();
            }
            return inbox.lastOwedTo(thread);
        }
    }

    /** Moves the commands that are known to have run to the inbox. */
    void read() {
        if (status == null) return;
        while (true) {
            long needed = status.isLive() ? readLocking(queue.lastPassed()) : fetchAndRead(queue.lastPassed());
            if (needed == 0) return;
            queue.await(needed);
        }
    }

    /** Under the lock: reads and files all that has run, unless that takes a wait or leaves printing to take. */
    boolean tryFile() {
        return isLive() && readThrough(queue.lastPassed()) == 0 && inbox.file(List.of()) == null && printers.isEmpty();
    }

    private long fetchAndRead(long passed) {
        if (!hasFlight(passed, _ -> true)) return 0;
        fetching.lock();
        try {
            if (hasFlight(passed, flight -> flight.speakers.length > 0)) fetch(0, StatusBlock.HEAD_BYTES);
            if (hasFlight(passed, this::hasFault)) fetch(StatusBlock.RECORDS, StatusBlock.REPORT_BYTES);
            return readLocking(passed);
        } finally {
            fetching.unlock();
        }
    }

    private boolean hasFlight(long through, Predicate<Flight> test) {
        synchronized (lock) {
            return flights.stream()
                    .takeWhile(flight -> flight.outcome.number() <= through)
                    .anyMatch(test);
        }
    }

    private boolean hasFault(Flight flight) {
        return flight.shared == null
                && flight.speakers.length > 0
                && StatusBlock.hasFault(status().report, flight.slot);
    }

    private void fetch(long from, long to) {
        queues.runNow(status().fetch(from, to));
    }

    /** With the queue to itself: lets it run dry, and reads all, the printing too. */
    void readAll(DriverQueue driver) {
        queue.drainIssued();
        read();
        fetching.lock();
        try {
            synchronized (lock) {
                if (printers.isEmpty()) return;
            }
            if (!status().isLive()) fetch(0, StatusBlock.RECORDS);
            readOutput();
            status().restartOutput(driver);
            if (!status().isLive()) queue.drainIssued();
        } finally {
            fetching.unlock();
        }
    }

    private void readOutput() {
        synchronized (lock) {
            try {
                boolean overflowed = StatusBlock.takeOutput(
                        status().report,
                        tag -> speaker(tag).reports(),
                        printed -> printout.add(speaker(printed.tag()), printed));
                if (overflowed) printout.addOverflow();
            } finally {
                printers.clear();
            }
        }
    }

    private Speaker speaker(int tag) {
        Speaker[] speakers = printers.get(StatusBlock.slotOf(tag));
        return Objects.requireNonNull(speakers, "a kernel has overwritten its queue's status")[
                StatusBlock.speakerOf(tag)];
    }

    private long readLocking(long passed) {
        synchronized (lock) {
            return readThrough(passed);
        }
    }

    /** Under the lock. Gives 0, or a command that must first have run because it shares a slot that has a fault. */
    private long readThrough(long passed) {
        if (isSoundStreak(passed)) {
            streak.wipe();
            // A store into an old array costs the collector a fence, which shows in a long row of launches.
            if (flights.size() > LONG_ROW) flights = new ArrayDeque<>();
            else flights.clear();
        }
        for (Flight flight = flights.peek(); flight != null; flight = flights.peek()) {
            if (flight.outcome.number() > passed) break;
            streak.breakOff();
            int slot = flight.slot;
            Fault fault = flight.shared != null ? flight.shared : flight.simulated;
            if (hasFault(flight)) {
                Flight last = flight;
                while (last.sharer != null) last = last.sharer;
                last.graph = null;
                if (last.outcome.number() > passed) return last.outcome.number();
                StatusBlock.Thrown thrown = StatusBlock.takeFault(status().report, slot);
                Speaker speaker = flight.speakers[StatusBlock.speakerOf(thrown.tag())];
                fault = KernelFaults.of(speaker.reports(), speaker.hostValues(), thrown);
                claimed.set(slot);
            }
            if (flight.sharer != null) flight.sharer.shared = fault;
            if (prints(flight.speakers) && StatusBlock.hasOutput(status().report)) printers.put(slot, flight.speakers);
            inbox.add(flights.remove().outcome, fault);
        }
        return 0;
    }

    /** Whether all flights are a streak that has run, and has nothing to report. It looks at none but the last. */
    private boolean isSoundStreak(long passed) {
        if (!streak.isIntact() || flights.isEmpty() || flights.getLast().outcome.number() > passed) return false;
        MemorySegment report = status().report;
        int slot = nextSlot;
        for (int left = flights.size(); left > 0; left--) {
            slot = slot == 1 ? StatusBlock.RING_SLOTS : slot - 1;
            if (StatusBlock.hasFault(report, slot)) return false;
        }
        return !StatusBlock.hasOutput(report);
    }

    private static boolean prints(Speaker[] speakers) {
        for (Speaker speaker : speakers) {
            if (speaker.reports().prints()) return true;
        }
        return false;
    }

    /** Frees the next slot of its printing. */
    void takeOutputIfInTheWay() {
        synchronized (lock) {
            if (!isNextSlotPrinting()) return;
        }
        queue.exclusively(this::readAll);
    }

    /** Takes the printing of the commands that have been read, for which later ones must end too. */
    void takeOutput() {
        synchronized (lock) {
            if (printers.isEmpty()) return;
        }
        queue.exclusively(this::readAll);
    }

    /** Whether a command in flight may never end if an earlier one has faulted. */
    boolean hasWatched() {
        return firstWatched() != null;
    }

    private @Nullable Flight firstWatched() {
        synchronized (lock) {
            return flights.stream()
                    .filter(flight -> flight.isWatched)
                    .findFirst()
                    .orElse(null);
        }
    }

    /** Whether the commands that are known to have run have spoilt what one in flight reads. */
    boolean readsSpoilt(Flight flight) {
        Outcome inputs;
        synchronized (lock) {
            inputs = flight.outcome.ofInputs();
        }
        return queues.verdicts.of(inputs) != null;
    }

    /** Ends the loops of the first watched command, if what it reads is spoilt. */
    void interruptIfSpoilt() {
        Flight watched = firstWatched();
        if (watched == null || !readsSpoilt(watched)) return;
        synchronized (lock) {
            if (!flights.contains(watched)) return;
            // No command begins until the claim has landed, which must not be on the slot's next one.
            interrupting = true;
            claimed.set(watched.slot);
        }
        try {
            queues.runNow(Command.of(null, (driver, _) -> status().claim(watched.slot, driver)));
        } finally {
            synchronized (lock) {
                interrupting = false;
            }
        }
    }

    /** The queue has run dry, or its context is lost. */
    void close() {
        Waits.until(() -> !isInterrupting());
        synchronized (lock) {
            streak.breakOff();
            while (!flights.isEmpty()) inbox.add(flights.remove().outcome, null);
            printers.clear();
        }
        if (status != null) status.close();
    }
}
