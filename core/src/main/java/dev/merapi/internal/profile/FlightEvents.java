package dev.merapi.internal.profile;

import dev.merapi.internal.artifact.KernelLabel;
import java.util.List;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.EventType;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/** Merapi's Flight Recorder events. Loading this class starts much of the recorder, so it waits until that runs. */
final class FlightEvents {
    private static final List<EventType> TYPES = List.of(
            EventType.getEventType(LaunchEvent.class),
            EventType.getEventType(CopyEvent.class),
            EventType.getEventType(CompileEvent.class),
            EventType.getEventType(AllocationEvent.class));

    private FlightEvents() {}

    static boolean anyEnabled() {
        for (EventType type : TYPES) {
            if (type.isEnabled()) return true;
        }
        return false;
    }

    static void commit(String device, Activity activity, long nanos) {
        DeviceEvent event = switch (activity) {
            case Activity.Compile(KernelLabel kernel) -> new CompileEvent(kernel, nanos);
            case Activity.Launch(KernelLabel kernel, long threads) -> new LaunchEvent(kernel, threads, nanos);
            case Activity.Copy(String kind, long bytes) -> new CopyEvent(kind, bytes, nanos);
            case Activity.Allocation(String kind, long bytes) -> new AllocationEvent(kind, bytes, nanos);
        };
        event.device = device;
        event.commit();
    }

    @Category("Merapi")
    abstract static class DeviceEvent extends Event {
        @Label("Device")
        String device = "";
    }

    abstract static class KernelEvent extends DeviceEvent {
        @Label("Kernel")
        String kernel;

        @Label("Source Line")
        String source;

        KernelEvent(KernelLabel label) {
            kernel = label.name();
            source = label.source();
        }
    }

    abstract static class MemoryEvent extends DeviceEvent {
        @Label("Kind")
        String kind;

        @Label("Size")
        @DataAmount
        long bytes;

        MemoryEvent(String kind, long bytes) {
            this.kind = kind;
            this.bytes = bytes;
        }
    }

    @Name("dev.merapi.Compile")
    @Label("Kernel Compile")
    static final class CompileEvent extends KernelEvent {
        @Label("Host Time")
        @Timespan
        long hostTime;

        CompileEvent(KernelLabel label, long nanos) {
            super(label);
            hostTime = nanos;
        }
    }

    /** It is committed at a later wait, whose stack would mislead. */
    @Name("dev.merapi.Launch")
    @Label("Kernel Launch")
    @StackTrace(false)
    static final class LaunchEvent extends KernelEvent {
        @Label("Threads")
        long threads;

        @Label("Device Time")
        @Timespan
        long deviceTime;

        LaunchEvent(KernelLabel label, long threads, long nanos) {
            super(label);
            this.threads = threads;
            deviceTime = nanos;
        }
    }

    @Name("dev.merapi.Copy")
    @Label("Memory Copy")
    @StackTrace(false)
    static final class CopyEvent extends MemoryEvent {
        @Label("Device Time")
        @Timespan
        long deviceTime;

        CopyEvent(String kind, long bytes, long nanos) {
            super(kind, bytes);
            deviceTime = nanos;
        }
    }

    @Name("dev.merapi.Allocation")
    @Label("Memory Allocation")
    static final class AllocationEvent extends MemoryEvent {
        @Label("Host Time")
        @Timespan
        long hostTime;

        AllocationEvent(String kind, long bytes, long nanos) {
            super(kind, bytes);
            hostTime = nanos;
        }
    }
}
