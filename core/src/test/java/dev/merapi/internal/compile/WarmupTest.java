package dev.merapi.internal.compile;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.artifact.Targets;
import java.util.List;
import org.junit.jupiter.api.Test;

class WarmupTest {
    /** On its own thread, a refusal would go unnoticed. */
    @Test
    void theSampleCompilesToEveryLanguage() {
        for (Target target : List.of(
                Targets.nvidia(90),
                Targets.amd("gfx942"),
                Targets.openCl("opencl"),
                Targets.cpu(),
                Targets.simulator(64))) assertDoesNotThrow(() -> Warmup.compile(target), target.name());
    }
}
