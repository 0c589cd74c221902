package dev.merapi.testing;

import dev.merapi.internal.artifact.Artifact;
import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.driver.DriverContext;
import dev.merapi.internal.driver.DriverDevice;
import dev.merapi.internal.driver.DriverKernel;
import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.runtime.device.RuntimeDevice;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A card of any architecture. It shows which kernels the library would give a real one. */
public final class PaperCard {
    private PaperCard() {}

    /** One of NVIDIA's that runs nothing. Each new kernel's code goes to {@code kernels}. */
    public static Context open(int level, int sharedBytes, Consumer<Artifact> kernels) {
        DriverDevice host = ((RuntimeDevice) Device.named("cpu")).driver();
        DriverKernel idle = proxy(DriverKernel.class, (method, _) -> switch (method.getName()) {
            case "maxBlockSize" -> 1024;
            case "staticSharedBytes", "registers" -> 0;
            case "activeBlocksPerUnit" -> 1;
            default -> null;
        });
        return open(host.info(), Targets.nvidia(level).withLimits(32, 1024, sharedBytes), () -> {
            DriverContext context = host.open();
            return proxy(DriverContext.class, (method, arguments) -> switch (method.getName()) {
                case "load" -> {
                    kernels.accept((Artifact) arguments[0]);
                    yield idle;
                }
                case "newQueue" -> withoutLaunches(context.newQueue());
                default -> method.invoke(context, arguments);
            });
        });
    }

    /** A real device that compiles for another target, such as that of an earlier card. */
    public static Context with(DriverDevice device, Target target) {
        return open(device.info(), target, device::open);
    }

    private static Context open(DeviceInfo real, Target target, Supplier<DriverContext> driver) {
        DeviceInfo info = new DeviceInfo(
                "paper",
                target,
                real.compiler(),
                132,
                target.warpSize(),
                real.maxBlock(),
                real.maxGrid(),
                real.totalBytes(),
                Set.of(DeviceInfo.Trait.GPU, DeviceInfo.Trait.FORWARD_PROGRESS),
                real.memory());
        return Context.open(new RuntimeDevice("paper", new DriverDevice() {
            @Override
            public DeviceInfo info() {
                return info;
            }

            @Override
            public DriverContext open() {
                return driver.get();
            }
        }));
    }

    private static DriverQueue withoutLaunches(DriverQueue queue) {
        return proxy(
                DriverQueue.class,
                (method, arguments) -> method.getName().equals("launch") ? null : method.invoke(queue, arguments));
    }

    private interface Answer {
        Object to(Method method, Object[] arguments) throws ReflectiveOperationException;
    }

    private static <T> T proxy(Class<T> type, Answer answer) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (_, method, arguments) -> answer.to(method, arguments)));
    }
}
