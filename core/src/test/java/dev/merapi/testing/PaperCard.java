package dev.merapi.testing;

import dev.merapi.internal.artifact.Artifact;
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

/** An NVIDIA card of any architecture. It shows which kernels the library would give a real one. */
public final class PaperCard {
    private PaperCard() {}

    /** One that runs nothing. Each new kernel's code goes to {@code kernels}. */
    public static Context open(int level, int sharedBytes, Consumer<Artifact> kernels) {
        DriverDevice host = ((RuntimeDevice) Device.named("cpu")).driver();
        DriverKernel idle = proxy(DriverKernel.class, (method, _) -> switch (method.getName()) {
            case "maxBlockSize" -> 1024;
            case "staticSharedBytes", "registers" -> 0;
            case "activeBlocksPerUnit" -> 1;
            default -> null;
        });
        return open(host.info(), level, sharedBytes, () -> {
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

    /** A real card, which gets and runs the kernels of an earlier one. */
    public static Context asEarlier(DriverDevice card, int level, int sharedBytes) {
        return open(card.info(), level, sharedBytes, card::open);
    }

    private static Context open(DeviceInfo real, int level, int sharedBytes, Supplier<DriverContext> driver) {
        DeviceInfo info = new DeviceInfo(
                "paper",
                Targets.nvidia(level).withLimits(32, 1024, sharedBytes),
                real.compiler(),
                132,
                32,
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
        return proxy(DriverQueue.class, (method, arguments) -> method.getName().equals("launch") ? null : method.invoke(queue, arguments));
    }

    private interface Answer {
        Object to(Method method, Object[] arguments) throws ReflectiveOperationException;
    }

    private static <T> T proxy(Class<T> type, Answer answer) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (_, method, arguments) -> answer.to(method, arguments)));
    }
}
