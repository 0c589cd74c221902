package dev.merapi.internal.runtime;

import dev.merapi.internal.driver.DriverGraph;
import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.profile.Activity;
import dev.merapi.internal.profile.KernelLabel;
import dev.merapi.runtime.Graph;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Recorded commands. Kernels report to their queue's status block, so each queue gets a driver's graph of its own. */
public final class RuntimeGraph extends Resource implements Graph {
    private final List<Command> commands;
    private final List<Resource> snapshots;
    private final Map<Sequencer, DriverGraph> instances;
    private final Use[] uses;
    private final boolean launches;

    private RuntimeGraph(
            RuntimeContext context,
            List<Command> commands,
            List<Resource> snapshots,
            Map<Sequencer, DriverGraph> instances) {
        super(
                context,
                "graph",
                Lifetime.Release.afterUse(() -> instances.values().forEach(DriverGraph::close)));
        this.commands = commands;
        this.snapshots = snapshots;
        this.instances = instances;
        Set<Use> distinct = new LinkedHashSet<>(List.of(Use.of(this)));
        for (Command command : commands) Collections.addAll(distinct, command.uses());
        this.uses = distinct.toArray(Use.NONE);
        this.launches = commands.stream().anyMatch(KernelLaunch.class::isInstance);
    }

    static RuntimeGraph of(RuntimeContext context, List<Command> commands, List<Resource> snapshots) {
        return new RuntimeGraph(context, List.copyOf(commands), List.copyOf(snapshots), new ConcurrentHashMap<>());
    }

    Command replay() {
        return new Command() {
            @Override
            public Use[] uses() {
                return uses;
            }

            @Override
            public void issue(DriverQueue queue, Sequencer owner) {
                if (commands.isEmpty()) return;
                if (launches) {
                    owner.status().expectNews();
                    owner.noteLaunch();
                }
                // Only now are the program and the memory of every command sure to exist.
                DriverGraph instance = instances.get(owner);
                (instance != null ? instance : instantiate(owner)).replay(queue);
            }

            @Override
            public @Nullable Activity activity() {
                return new Activity.Launch(new KernelLabel("graph of " + commands.size() + " commands", ""), 0);
            }
        };
    }

    private synchronized DriverGraph instantiate(Sequencer owner) {
        for (Sequencer queue : List.copyOf(instances.keySet())) {
            if (queue.isClosed())
                Objects.requireNonNull(instances.remove(queue)).close();
        }
        // The recording must not refer to this graph, which its release could then never find unreachable.
        DriverGraph instance = context.driver.record(recording(commands, owner));
        instances.put(owner, instance);
        return instance;
    }

    private static Consumer<DriverQueue> recording(List<Command> commands, Sequencer owner) {
        return queue -> commands.forEach(command -> command.issue(queue, owner));
    }

    @Override
    public void close() {
        super.close();
        snapshots.forEach(Resource::close);
    }
}
