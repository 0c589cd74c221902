package dev.merapi.internal.runtime;

import dev.merapi.internal.artifact.KernelLabel;
import dev.merapi.internal.driver.DriverGraph;
import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.profile.Activity;
import dev.merapi.internal.runtime.lifetime.ContextCore;
import dev.merapi.internal.runtime.lifetime.Lifetime;
import dev.merapi.internal.runtime.queue.Access;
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
    private final List<Resource> snapshots;
    private final Map<Sequencer, DriverGraph> instances;
    private final Use[] uses;

    /** Stands for this graph, without keeping it reachable. */
    private final Object identity = new Object();

    private RuntimeGraph(
            ContextCore core, Batch commands, List<Resource> snapshots, Map<Sequencer, DriverGraph> instances) {
        super(core, "graph", Lifetime.Release.afterUse(() -> instances.values().forEach(DriverGraph::close)), false);
        this.commands = commands;
        this.snapshots = snapshots;
        this.instances = instances;
        Set<Use> distinct = new LinkedHashSet<>(List.of(Use.of(this)));
        Map<Resource, Use> overwritten = new HashMap<>();
        for (Use use : commands.uses()) {
            // What the graph has just overwritten brings no fault from before it.
            Use earlier = overwritten.get(use.resource());
            if (!use.tracked() || earlier == null || !earlier.contains(use)) distinct.add(use);
            if (use.tracked() && use.access() == Access.OVERWRITE) overwritten.put(use.resource(), use);
        }
        this.uses = distinct.toArray(Use.NONE);
    }

    static RuntimeGraph of(ContextCore core, List<Command> commands, List<Resource> snapshots) {
        return new RuntimeGraph(
                core,
                new Batch(commands.toArray(new Command[0]), true),
                List.copyOf(snapshots),
                new ConcurrentHashMap<>());
    }

    Command replay() {
        return new Command(uses, commands, identity) {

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
        snapshots.forEach(Resource::close);
    }
}
