package dev.merapi.internal.runtime.device;

import dev.merapi.runtime.BackEnd;
import dev.merapi.runtime.Device;
import java.util.List;
import java.util.Optional;

/** What loading one driver found. */
public record ProbedBackEnd(String name, List<Device> devices, Optional<String> problem, List<String> leftOut)
        implements BackEnd {
    public ProbedBackEnd {
        devices = List.copyOf(devices);
        leftOut = List.copyOf(leftOut);
    }
}
