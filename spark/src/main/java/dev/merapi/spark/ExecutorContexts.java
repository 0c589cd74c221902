package dev.merapi.spark;

import dev.merapi.runtime.CommandQueue;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.apache.spark.resource.ResourceInformation;

/** This executor's contexts: one for each device that its tasks use, kept until the JVM ends. */
final class ExecutorContexts {
    private static final Map<Optional<String>, String> CHOSEN = new ConcurrentHashMap<>();
    private static final Map<String, Context> OPEN = new ConcurrentHashMap<>();
    private static final Map<Context, Queue<CommandQueue>> IDLE = new ConcurrentHashMap<>();

    private ExecutorContexts() {}

    /** A queue that no other task has, since those who share a queue share its faults. */
    static CommandQueue borrowQueue(Map<String, ResourceInformation> resources) {
        Optional<String> address = Optional.ofNullable(resources.get("gpu"))
                .flatMap(gpus -> Stream.of(gpus.addresses()).findFirst());
        String device = CHOSEN.computeIfAbsent(
                address, _ -> TaskDevices.ofThisExecutor().idFor(address));
        Context context = OPEN.computeIfAbsent(device, id -> Context.open(Device.named(id)));
        CommandQueue idle = idleQueues(context).poll();
        return idle != null ? idle : context.newQueue();
    }

    static void giveBack(CommandQueue queue) {
        idleQueues(queue.context()).add(queue);
    }

    private static Queue<CommandQueue> idleQueues(Context context) {
        return IDLE.computeIfAbsent(context, _ -> new ConcurrentLinkedQueue<>());
    }
}
