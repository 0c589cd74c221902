package dev.merapi.kernel;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import com.sun.jdi.AbsentInformationException;
import com.sun.jdi.Bootstrap;
import com.sun.jdi.IncompatibleThreadStateException;
import com.sun.jdi.LongValue;
import com.sun.jdi.ReferenceType;
import com.sun.jdi.StackFrame;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.connect.LaunchingConnector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.event.VMDisconnectEvent;
import com.sun.jdi.request.ClassPrepareRequest;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import dev.merapi.runtime.Grid;
import dev.merapi.runtime.MemoryKind;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** Debugs a child JVM through the interface that IDEs use. */
class BreakpointTest {
    /** The program under the debugger. */
    public static final class Debugged {
        private Debugged() {}

        public static void main(String[] args) {
            try (Context context = Context.open(Device.named("sim"))) {
                DevicePtr<Long> out =
                        context.allocate(long.class, 6, MemoryKind.DEVICE).pointer();
                context.queue().launch(Grid.blocks(2, 3), t -> {
                    long square = t.globalIndex() * t.globalIndex();
                    t.barrier();
                    out.set(t.globalIndex(), square);
                });
                context.queue().finish();
            }
        }
    }

    @Test
    void aBreakpointInALambdaIsHitByEveryThreadAndShowsItsVariables() throws Exception {
        LaunchingConnector connector = Bootstrap.virtualMachineManager().defaultConnector();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("main").setValue(Debugged.class.getName());
        arguments
                .get("options")
                .setValue("--enable-native-access=ALL-UNNAMED -XX:TieredStopAtLevel=1 -cp \""
                        + System.getProperty("java.class.path") + "\"");
        VirtualMachine child = connector.launch(arguments);
        try {
            ClassPrepareRequest loading = child.eventRequestManager().createClassPrepareRequest();
            loading.addClassFilter(Debugged.class.getName());
            loading.enable();
            Set<Long> squares = watch(child);
            assertEquals(
                    0,
                    child.process().waitFor(),
                    new String(
                            child.process().getErrorStream().readAllBytes(), java.nio.charset.StandardCharsets.UTF_8));
            assertEquals(Set.of(0L, 1L, 4L, 9L, 16L, 25L), squares);
        } finally {
            child.process().destroyForcibly();
        }
    }

    private static Set<Long> watch(VirtualMachine child)
            throws InterruptedException, AbsentInformationException, IncompatibleThreadStateException {
        Set<Long> squares = new TreeSet<>();
        while (true) {
            EventSet events = child.eventQueue().remove(120_000);
            assertNotNull(events, "the child hangs");
            for (Event event : events) {
                if (event instanceof VMDisconnectEvent) return squares;
                if (event instanceof ClassPrepareEvent loaded) breakAfterTheBarrier(child, loaded.referenceType());
                if (event instanceof BreakpointEvent hit) {
                    StackFrame frame = hit.thread().frame(0);
                    squares.add(((LongValue) frame.getValue(frame.visibleVariableByName("square"))).value());
                }
            }
            events.resume();
        }
    }

    private static void breakAfterTheBarrier(VirtualMachine child, ReferenceType type)
            throws AbsentInformationException {
        com.sun.jdi.Method lambda = type.methods().stream()
                .filter(method -> method.name().startsWith("lambda$main"))
                .findFirst()
                .orElseThrow();
        child.eventRequestManager()
                .createBreakpointRequest(lambda.allLineLocations().get(2))
                .enable();
    }
}
