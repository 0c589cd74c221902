package dev.merapi.internal.runtime.device;

import static dev.merapi.error.ErrorCode.DEVICE_NOT_FOUND;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.config.Setting;
import dev.merapi.internal.driver.Driver;
import dev.merapi.internal.driver.DriverDevice;
import dev.merapi.internal.driver.cpu.CpuDriver;
import dev.merapi.internal.driver.cpu.SimDriver;
import dev.merapi.internal.driver.cuda.CudaDriver;
import dev.merapi.internal.driver.hip.HipDriver;
import dev.merapi.internal.driver.opencl.OpenClDriver;
import dev.merapi.runtime.BackEnd;
import dev.merapi.runtime.Device;
import dev.merapi.runtime.Feature;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Finds devices, and loads no driver before it is needed. */
public final class Devices {
    private static final List<String> NAMES = List.of("cuda", "hip", "opencl", "cpu", "sim");
    private static final Map<String, Driver> DRIVERS = new HashMap<>();
    private static final Map<String, BackEnd> PROBED = new HashMap<>();
    private static final Map<String, Device> BY_ID = new HashMap<>();

    private Devices() {}

    private static synchronized Driver driver(String name) {
        return DRIVERS.computeIfAbsent(name, Devices::newDriver);
    }

    private static Driver newDriver(String name) {
        return switch (name) {
            case "cuda" -> new CudaDriver();
            case "hip" -> new HipDriver();
            case "opencl" -> new OpenClDriver();
            case "cpu" -> new CpuDriver();
            default -> new SimDriver();
        };
    }

    public static List<BackEnd> backEnds() {
        return NAMES.stream().map(Devices::backEnd).toList();
    }

    public static List<Device> all() {
        requireNativeAccess();
        return backEnds().stream()
                .filter(backEnd -> !backEnd.name().equals("sim"))
                .flatMap(backEnd -> backEnd.devices().stream())
                .toList();
    }

    public static Device preferred() {
        Optional<String> chosen = Setting.DEVICE.value();
        if (chosen.isPresent()) return named(chosen.get());
        requireNativeAccess();
        List<Device> gpus = backEnd("cuda").devices();
        if (gpus.isEmpty()) gpus = backEnd("hip").devices();
        if (gpus.isEmpty()) gpus = openClGpus();
        Device best = null;
        for (Device gpu : gpus) {
            if (best == null || gpu.units() > best.units()) best = gpu;
        }
        return best != null ? best : named("cpu");
    }

    /**
     * A CPU OpenCL driver replaces the JVM's signal handlers, so none is started merely to choose a device. A GPU without
     * doubles, as many of Intel's are, would refuse most Java code.
     */
    private static synchronized List<Device> openClGpus() {
        try {
            return adopt("opencl", driver("opencl").gpus()).stream()
                    .filter(gpu -> gpu.supports(Feature.DOUBLES))
                    .toList();
        } catch (ComputeException none) {
            return List.of();
        }
    }

    public static Device named(String id) {
        String wanted = id.strip().toLowerCase(Locale.ROOT);
        String name = wanted.split(":", 2)[0];
        if (!NAMES.contains(name)) {
            throw new ComputeException(
                    DEVICE_NOT_FOUND,
                    "'" + id
                            + "' names no device; use cuda, hip or opencl, each with an optional :index, or cpu, sim or sim:64");
        }
        BackEnd backEnd = backEnd(name);
        if (backEnd.problem().isPresent()) {
            throw new ComputeException(
                    DEVICE_NOT_FOUND,
                    "the device '" + wanted + "' is not usable: "
                            + backEnd.problem().get());
        }
        if (wanted.equals(name) || wanted.equals("sim:32") || wanted.equals("cpu:0"))
            return backEnd.devices().getFirst();
        for (Device device : backEnd.devices()) {
            if (device.id().equals(wanted)) return device;
        }
        throw new ComputeException(
                DEVICE_NOT_FOUND, "there is no device '" + wanted + "'; " + name + " has " + backEnd.devices());
    }

    private static synchronized BackEnd backEnd(String name) {
        return PROBED.computeIfAbsent(name, _ -> {
            try {
                requireNativeAccess();
                Driver driver = driver(name);
                return new ProbedBackEnd(name, adopt(name, driver.devices()), Optional.empty(), driver.unusable());
            } catch (ComputeException e) {
                return new ProbedBackEnd(name, List.of(), Optional.of(String.valueOf(e.getMessage())), List.of());
            }
        });
    }

    private static List<Device> adopt(String name, List<DriverDevice> found) {
        List<Device> devices = new ArrayList<>();
        for (DriverDevice device : found) {
            String id = switch (name) {
                case "cpu", "sim" ->
                    devices.isEmpty() ? name : name + ":" + device.info().warpSize();
                default -> name + ":" + devices.size();
            };
            devices.add(BY_ID.computeIfAbsent(id, _ -> new RuntimeDevice(id, device)));
        }
        return devices;
    }

    /** A view of memory that the host can address. */
    @SuppressWarnings("restricted") // Callers hold the memory, and stay within it.
    public static MemorySegment hostMemory(long address, long bytes) {
        return MemorySegment.ofAddress(address).reinterpret(bytes);
    }

    private static void requireNativeAccess() {
        try {
            var _ = hostMemory(0, 0);
        } catch (IllegalCallerException e) {
            Module module = Devices.class.getModule();
            throw new ComputeException(
                    DEVICE_NOT_FOUND,
                    "the JVM denies Merapi native access; start it with --enable-native-access="
                            + (module.isNamed() ? module.getName() : "ALL-UNNAMED"),
                    e);
        }
    }
}
