package dev.merapi.internal.runtime.device;

import static dev.merapi.error.ErrorCode.UNSUPPORTED_FEATURE;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.compile.KernelSource;
import dev.merapi.internal.compile.OtherTargets;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.driver.DeviceInfo.Trait;
import dev.merapi.internal.driver.DriverDevice;
import dev.merapi.internal.driver.Placement;
import dev.merapi.runtime.Device;
import dev.merapi.runtime.Feature;
import dev.merapi.runtime.MemoryCapability;
import dev.merapi.runtime.MemoryKind;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A driver's device, with what its contexts share. */
public final class RuntimeDevice implements Device {
    private final DriverDevice driver;
    private final DeviceInfo info;
    private final String id;
    private final boolean gpu;
    private final Consumer<KernelSource> watcher;
    private final boolean[] direct = new boolean[Placement.values().length];
    private final Map<Class<?>, Object> shared = new ConcurrentHashMap<>();

    public RuntimeDevice(String id, DriverDevice driver) {
        this(id, driver, new OtherTargets());
    }

    /** The watcher is shown each kernel that is new to the device, with no lock held. */
    public RuntimeDevice(String id, DriverDevice driver, Consumer<KernelSource> watcher) {
        this.watcher = watcher;
        this.id = id;
        this.driver = driver;
        this.info = driver.info();
        this.gpu = info.has(Trait.GPU);
        // All of the cpu device's memory is the host's. Managed memory on a GPU would fault page by page.
        info.memory()
                .forEach((placement, access) -> direct[indexOf(placement)] = id.equals("cpu")
                        || (access.host() && access.concurrent() && (placement == Placement.HOST || !gpu)));
    }

    @SuppressWarnings("EnumOrdinal") // an index into a private table
    private static int indexOf(Placement placement) {
        return placement.ordinal();
    }

    public DriverDevice driver() {
        return driver;
    }

    public Consumer<KernelSource> watcher() {
        return watcher;
    }

    public DeviceInfo info() {
        return info;
    }

    /** The one object of a class that a part of the runtime keeps for all contexts of this device. */
    public <T> T shared(Class<T> type, Supplier<T> first) {
        return type.cast(shared.computeIfAbsent(type, _ -> first.get()));
    }

    /** Whether the runtime does best to use the addresses of such memory itself, rather than have the driver copy. */
    public boolean isDirect(Placement placement) {
        return direct[indexOf(placement)];
    }

    public boolean hasPinnedMemory() {
        return isDirect(Placement.HOST);
    }

    public Placement placementOf(MemoryKind kind) {
        if (!supports(kind)) throw new ComputeException(UNSUPPORTED_FEATURE, this + " has no " + kind + " memory");
        return placement(kind);
    }

    private static Placement placement(MemoryKind kind) {
        return switch (kind) {
            case DEVICE -> Placement.DEVICE;
            case HOST -> Placement.HOST;
            case MANAGED -> Placement.MANAGED;
        };
    }

    public void require(Feature feature) {
        if (!supports(feature)) throw new ComputeException(UNSUPPORTED_FEATURE, this + " lacks the feature " + feature);
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public String name() {
        return info.name();
    }

    @Override
    public boolean isGpu() {
        return gpu;
    }

    @Override
    public int units() {
        return info.units();
    }

    @Override
    public int warpSize() {
        return info.target().warpSize();
    }

    @Override
    public int maxBlockSize() {
        return info.maxBlockSize();
    }

    @Override
    public int sharedBytesPerBlock() {
        return info.sharedBytesPerBlock();
    }

    @Override
    public long totalBytes() {
        return info.totalBytes();
    }

    @Override
    public boolean supports(MemoryKind kind) {
        return info.memory().containsKey(placement(kind));
    }

    @Override
    public boolean supports(MemoryKind kind, MemoryCapability capability) {
        Objects.requireNonNull(capability, "capability");
        DeviceInfo.Access access = info.memory().get(placement(kind));
        if (access == null) return false;
        return switch (capability) {
            case HOST_ACCESS -> access.host();
            case ATOMICS -> access.atomics();
            case CONCURRENT_ACCESS -> access.concurrent();
            case CONCURRENT_ATOMICS -> access.concurrentAtomics();
        };
    }

    @Override
    public boolean supports(Feature feature) {
        return switch (feature) {
            case WARP_OPERATIONS -> info.target().has(Target.Feature.WARPS);
            case DOUBLES -> info.target().has(Target.Feature.DOUBLES);
            case LONG_ATOMICS -> info.target().has(Target.Feature.LONG_ATOMICS);
            case VIRTUAL_MEMORY -> info.has(Trait.VIRTUAL_MEMORY);
            case NATIVE_BINARIES -> info.has(Trait.NATIVE_BINARIES);
            case NATIVE_SOURCE -> info.has(Trait.NATIVE_SOURCE);
        };
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RuntimeDevice that && id.equals(that.id);
    }

    @Override
    public int hashCode() {
        return id.hashCode();
    }

    @Override
    public String toString() {
        return id + " (" + name() + ")";
    }
}
