package dev.merapi.internal.driver;

/** One device of a back end. */
public interface DriverDevice {
    DeviceInfo info();

    DriverContext open();
}
