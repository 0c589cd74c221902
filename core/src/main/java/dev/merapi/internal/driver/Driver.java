package dev.merapi.internal.driver;

import java.util.List;

/** A back end. Making one loads nothing. */
public interface Driver {
    /** The name that selects it, such as {@code cuda}. */
    String name();

    /** Loads the native library. If no device is usable, it throws DEVICE_NOT_FOUND with the reason and the remedy. */
    List<DriverDevice> devices();

    /** The GPUs that the default choice may take. Unlike {@link #devices}, it never starts a driver for the CPU. */
    default List<DriverDevice> gpus() {
        return devices().stream()
                .filter(device -> device.info().has(DeviceInfo.Trait.GPU))
                .toList();
    }

    /** The name of each device that was found and left out, with the reason. It never throws. */
    default List<String> unusable() {
        return List.of();
    }
}
