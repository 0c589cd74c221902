package dev.merapi.spark;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.runtime.CommandQueue;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.apache.spark.resource.ResourceInformation;

/** This executor's contexts: one for each device that Spark assigns to its tasks, kept until the JVM ends. */
final class ExecutorContexts {
    private static final Map<String, Context> OPEN = new ConcurrentHashMap<>();
    private static final Map<Context, Queue<CommandQueue>> IDLE = new ConcurrentHashMap<>();

    private ExecutorContexts() {}

    /** A queue that no other task has, since those who share a queue share its faults. */
    static CommandQueue borrowQueue(Map<String, ResourceInformation> resources) {
        Context context = OPEN.computeIfAbsent(
                deviceId(resources, () -> Device.preferred().id()), id -> Context.open(Device.named(id)));
        CommandQueue idle = idleQueues(context).poll();
        return idle != null ? idle : context.newQueue();
    }

    static void giveBack(CommandQueue queue) {
        idleQueues(queue.context()).add(queue);
    }

    private static Queue<CommandQueue> idleQueues(Context context) {
        return IDLE.computeIfAbsent(context, _ -> new ConcurrentLinkedQueue<>());
    }

    /** Spark names a GPU by its index alone; the back end is that of the executor's preferred device. */
    static String deviceId(Map<String, ResourceInformation> resources, Supplier<String> preferredId) {
        ResourceInformation gpus = resources.get("gpu");
        // A GPU that Spark did not assign may be another job's.
        if (gpus == null || gpus.addresses().length == 0) return "cpu";
        String backEnd = preferredId.get().replaceFirst(":.*", "");
        if (backEnd.equals("cpu")) {
            throw new ComputeException(
                    ErrorCode.DEVICE_NOT_FOUND,
                    "Spark assigned GPU " + gpus.addresses()[0]
                            + ", but this executor would run on the CPU; run 'merapi devices' on it");
        }
        return backEnd + ":" + gpus.addresses()[0];
    }
}
