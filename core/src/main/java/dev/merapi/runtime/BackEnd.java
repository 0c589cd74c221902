package dev.merapi.runtime;

import dev.merapi.internal.runtime.device.Devices;
import dev.merapi.internal.runtime.device.ProbedBackEnd;
import dev.merapi.internal.startup.Startup;
import java.util.List;
import java.util.Optional;

/** One way to run kernels, as found on this machine. */
public sealed interface BackEnd permits ProbedBackEnd {
    /** {@return every back end, usable or not} This loads every installed driver. */
    static List<BackEnd> all() {
        Startup.begin();
        return Devices.backEnds();
    }

    /** {@return {@code cuda}, {@code hip}, {@code opencl}, {@code cpu} or {@code sim}} Later releases may add names. */
    String name();

    /** {@return its usable devices} */
    List<Device> devices();

    /** {@return why it has no device, and the remedy; or empty if it has one} */
    Optional<String> problem();

    /** {@return the name of each device that was found beside the usable ones, with the reason why it is not usable} */
    List<String> leftOut();
}
