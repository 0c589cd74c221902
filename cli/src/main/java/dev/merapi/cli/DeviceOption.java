package dev.merapi.cli;

import dev.merapi.runtime.Device;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option of each command that works on one device. */
final class DeviceOption {
    @Option(
            names = "--device",
            paramLabel = "ID",
            defaultValue = "${env:MERAPI_DEVICE}",
            description =
                    "cuda, hip or opencl, each with an optional :index; cpu; sim or sim:64. The default is MERAPI_DEVICE, or else the best device.")
    private @Nullable String id;

    /** The device that the user named, if any. */
    Optional<Device> named() {
        return Optional.ofNullable(id).filter(text -> !text.isBlank()).map(Device::named);
    }

    Device device() {
        return named().orElseGet(Device::preferred);
    }
}
