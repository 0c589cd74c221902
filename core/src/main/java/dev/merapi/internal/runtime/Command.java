package dev.merapi.internal.runtime;

import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.driver.Placement;
import dev.merapi.internal.profile.Activity;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One checked step of a queue or a graph. */
interface Command {
    Use[] uses();

    /** Hands the step to the driver. Its kernels report to the status block of {@code owner}. */
    void issue(DriverQueue queue, Sequencer owner);

    /** What a profile shows of it, if anything. */
    @Nullable
    Activity activity();

    static Command of(@Nullable Activity activity, Consumer<DriverQueue> step, Use... uses) {
        return new Command() {
            @Override
            public Use[] uses() {
                return uses;
            }

            @Override
            public void issue(DriverQueue queue, Sequencer owner) {
                step.accept(queue);
            }

            @Override
            public @Nullable Activity activity() {
                return activity;
            }
        };
    }

    static Command copy(Use source, Use target) {
        boolean up = source.memory().placement == Placement.HOST;
        boolean down = target.memory().placement == Placement.HOST;
        String kind = up ? (down ? "host to host" : "host to device") : (down ? "device to host" : "device to device");
        return of(
                new Activity.Copy(kind, source.bytes()),
                queue -> queue.copy(target.address(), source.address(), source.bytes()),
                source,
                target);
    }

    static Command upload(long source, Use target) {
        return of(
                new Activity.Copy("host to device", target.bytes()),
                queue -> queue.copy(target.address(), source, target.bytes()),
                target);
    }

    static Command download(Use source, long target) {
        return of(
                new Activity.Copy("device to host", source.bytes()),
                queue -> queue.copy(target, source.address(), source.bytes()),
                source);
    }

    static Command fill(Use target, int pattern, int width) {
        return of(
                new Activity.Copy("fill", target.bytes()),
                queue -> queue.fill(target.address(), pattern, width, target.bytes() / width),
                target);
    }

    static Command zero(Use target) {
        return fill(target, 0, (target.address() | target.bytes()) % Integer.BYTES == 0 ? Integer.BYTES : 1);
    }
}
