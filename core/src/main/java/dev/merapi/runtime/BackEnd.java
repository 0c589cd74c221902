package dev.merapi.runtime;

import dev.merapi.internal.runtime.Devices;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * One way to run kernels, as found on this machine.
 *
 * @param name {@code cuda}, {@code hip}, {@code opencl}, {@code cpu} or {@code sim}
 * @param devices its usable devices
 * @param problem why it has no device, and the remedy
 * @param leftOut the name of each device that was found beside the usable ones, with the reason why it is not
 */
public record BackEnd(String name, List<Device> devices, Optional<String> problem, List<String> leftOut) {
    /** Copies the lists. */
    public BackEnd {
        Objects.requireNonNull(name, "name");
        devices = List.copyOf(devices);
        Objects.requireNonNull(problem, "problem");
        leftOut = List.copyOf(leftOut);
    }

    /** {@return every back end, usable or not} This loads every installed driver. */
    public static List<BackEnd> all() {
        return Devices.backEnds();
    }
}
