package dev.merapi.runtime;

import static dev.merapi.error.ErrorCode.CONTEXT_LOST;
import static dev.merapi.error.ErrorCode.OUT_OF_MEMORY;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.driver.DriverContext;
import dev.merapi.internal.driver.DriverDevice;
import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.driver.DriverVirtualMemory;
import dev.merapi.internal.driver.Placement;
import dev.merapi.internal.runtime.device.RuntimeDevice;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** The cpu device behind a driver that a test can make small, poor or broken. */
final class RiggedDevice {
    /** How many bytes the driver will give out, as plain and as physical memory together. */
    volatile long capacity = Long.MAX_VALUE;
    /** Whether every wait fails as it does after a foreign kernel's crash. */
    volatile boolean lost;

    final AtomicInteger calls = new AtomicInteger();
    final AtomicInteger openObjects = new AtomicInteger();

    private final Map<List<Object>, Long> sizes = new ConcurrentHashMap<>();
    private final DriverDevice real = ((RuntimeDevice) Device.named("cpu")).driver();

    long usedBytes() {
        return sizes.values().stream().mapToLong(Long::longValue).sum();
    }

    int heldObjects() {
        return sizes.size();
    }

    Context open() {
        return open(real.info());
    }

    /** A device as NVIDIA's OpenCL is: device memory only, and no warps. */
    Context openPoor() {
        DeviceInfo all = real.info();
        return open(new DeviceInfo(
                "poor",
                all.target().without(Target.Feature.WARPS, Target.Feature.DOUBLES, Target.Feature.LONG_ATOMICS),
                all.compiler(),
                all.units(),
                all.warpSize(),
                all.maxBlock(),
                all.maxGrid(),
                all.totalBytes(),
                Set.of(DeviceInfo.Trait.GPU),
                Map.of(Placement.DEVICE, all.memory().get(Placement.DEVICE))));
    }

    private Context open(DeviceInfo info) {
        return Context.open(new RuntimeDevice("rigged", new DriverDevice() {
            @Override
            public DeviceInfo info() {
                return info;
            }

            @Override
            public DriverContext open() {
                return rig(DriverContext.class, real.open());
            }
        }));
    }

    private <T> T rig(Class<T> type, Object target) {
        if (AutoCloseable.class.isAssignableFrom(type)) openObjects.incrementAndGet();
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (_, method, arguments) -> call(target, method, arguments)));
    }

    private Object call(Object target, Method method, Object[] arguments) throws Throwable {
        calls.incrementAndGet();
        String name = method.getName();
        long wanted = name.equals("allocate") || name.equals("create") ? (long) arguments[arguments.length - 1] : 0;
        if (wanted > 0 && wanted > capacity - usedBytes()) throw new ComputeException(OUT_OF_MEMORY, "the rig is full");
        Object result;
        try {
            result = method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
        switch (name) {
            case "allocate", "create" -> sizes.put(List.of(name, result), wanted);
            case "free" -> sizes.remove(List.of("allocate", arguments[1]));
            case "release" -> sizes.remove(List.of("create", arguments[0]));
            case "close" -> openObjects.decrementAndGet();
            default -> {}
        }
        if (lost && name.equals("finish")) throw new ComputeException(CONTEXT_LOST, "the rig has crashed");
        return switch (name) {
            case "newQueue" -> rig(DriverQueue.class, result);
            case "virtualMemory" -> rig(DriverVirtualMemory.class, result);
            case "freeBytes" -> Math.min((long) result, capacity - usedBytes());
            default -> result;
        };
    }
}
