package dev.merapi.internal.runtime;

import dev.merapi.internal.artifact.KernelLabel;
import dev.merapi.internal.driver.DriverGraph;
import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.profile.Activity;
import dev.merapi.internal.runtime.lifetime.ContextCore;
import dev.merapi.internal.runtime.lifetime.Lifetime;
import dev.merapi.internal.runtime.operation.Homes;
import dev.merapi.internal.runtime.operation.Recording;
import dev.merapi.internal.runtime.queue.Access;
import dev.merapi.internal.runtime.queue.Attempt;
import dev.merapi.internal.runtime.queue.Batch;
import dev.merapi.internal.runtime.queue.Command;
import dev.merapi.internal.runtime.queue.Reporter;
import dev.merapi.internal.runtime.queue.Resource;
import dev.merapi.internal.runtime.queue.Sequencer;
import dev.merapi.internal.runtime.queue.Use;
import dev.merapi.runtime.Graph;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Recorded commands. Kernels report to their queue's status block, so each queue gets a driver's graph of its own. */
public final class RuntimeGraph extends Resource implements Graph {
    private final Batch commands;
    private final Recording.Content content;
    private final Map<Sequencer, DriverGraph> instances;
    private final Use[] uses;

    /** Stands for this graph, without keeping it reachable. */
    private final Object identity = new Object();

    private RuntimeGraph(
            ContextCore core, Batch commands, Recording.Content content, Map<Sequencer, DriverGraph> instances) {
        super(
                core,
                "graph",
                Lifetime.Release.afterUse(() -> instances.values().forEach(DriverGraph::close)),
                content.hasScratch());
        this.commands = commands;
        this.content = content;
        this.instances = instances;
        // Every replay writes the scratch, so each counts as a write of the graph itself, and they take turns.
        Use own = content.hasScratch() ? new Use(this, 0, 1, Access.ORDER_ONLY) : Use.of(this);
        Set<Use> distinct = new LinkedHashSet<>(List.of(own));
        Map<Resource, Use> overwritten = new HashMap<>();
        for (Command command : content.commands()) {
            for (Use use : command.uses()) {
                // What an earlier command has just overwritten brings no fault from before the graph.
                Use earlier = overwritten.get(use.resource());
                if (!use.tracked() || earlier == null || !earlier.contains(use)) distinct.add(use);
                else if (!Objects.equals(earlier.movedTo(), use.movedTo())) distinct.add(use.with(Access.ORDER_ONLY));
            }
            for (Use use : command.uses()) {
                if (use.tracked() && use.access() == Access.OVERWRITE) overwritten.put(use.resource(), use);
            }
        }
        this.uses = distinct.toArray(Use.NONE);
    }

    static RuntimeGraph of(ContextCore core, Recording.Content content) {
        return new RuntimeGraph(
                core, new Batch(content.commands().toArray(new Command[0]), true), content, new ConcurrentHashMap<>());
    }

    /** Whether it holds an algorithm, and is therefore ordered as one. */
    boolean hasCalls() {
        return content.hasCalls();
    }

    /** Inside the gate: queues one replay. */
    void replay(Sequencer queue, Attempt attempt) {
        Homes homes = new Homes(queue);
        for (Homes.Range range : content.ranges()) homes.add(range);
        homes.tell(queue.submit(replay(), attempt));
    }

    private Command replay() {
        return new Command(uses, commands, identity, content.hasCalls()) {
            @Override
            public void issue(DriverQueue queue, Reporter reporter) {
                if (commands.size() == 0) return;
                // Only now are the program and the memory of every command sure to exist.
                DriverGraph instance = instances.get(reporter.queue());
                (instance != null ? instance : instantiate(reporter)).replay(queue);
            }

            @Override
            public Activity activity() {
                return new Activity.Launch(new KernelLabel("graph of " + commands.size() + " commands", ""), 0);
            }
        };
    }

    private synchronized DriverGraph instantiate(Reporter reporter) {
        for (Sequencer queue : List.copyOf(instances.keySet())) {
            if (queue.isClosed())
                Objects.requireNonNull(instances.remove(queue)).close();
        }
        // The recording must not refer to this graph, which its release could then never find unreachable.
        DriverGraph instance = core.driver.record(reporter.recordingOf(commands));
        instances.put(reporter.queue(), instance);
        return instance;
    }

    @Override
    public void close() {
        super.close();
        content.owned().forEach(Resource::close);
    }
}
