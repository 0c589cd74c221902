package dev.merapi.internal.driver;

import java.util.List;

/** A back end. Making one loads nothing. */
public interface Driver {
    /** The name that selects it, such as {@code cuda}. */
    String name();

    /** Loads the native library. If no device is usable, it throws DEVICE_NOT_FOUND with the reason and the remedy. */
    List<DriverDevice> devices();
}
