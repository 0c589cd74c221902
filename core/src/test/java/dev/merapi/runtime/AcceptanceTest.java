package dev.merapi.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.merapi.testing.OnEveryDevice;
import java.nio.file.Path;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** Runs the two acceptance programs, as a user would, on each device. */
class AcceptanceTest {
    private static final Path SOURCES = Path.of("src", "test", "resources", "acceptance");

    @TempDir
    static Path classes;

    @BeforeAll
    static void compile() throws Exception {
        Stream<String> options = Stream.of("-d", classes.toString(), "-cp", ChildJvm.locationOf(Context.class));
        Stream<String> files = Stream.of("Check", "Pipeline", "RuntimeContract")
                .map(name -> SOURCES.resolve(name + ".java").toString());
        assertEquals(
                0,
                ToolProvider.findFirst("javac")
                        .orElseThrow()
                        .run(
                                System.out,
                                System.err,
                                Stream.concat(options, files).toArray(String[]::new)));
    }

    private static String run(Device device, String program) throws Exception {
        ChildJvm child = ChildJvm.run(
                classes,
                Map.of("MERAPI_DEVICE", device.id()),
                "--enable-native-access=ALL-UNNAMED",
                program,
                SOURCES.resolve("fill.spv").toString());
        assertEquals(0, child.status(), child::output);
        assertTrue(
                child.output().contains("on " + device.name()) && child.output().contains(" passed, 0 failed"),
                child::output);
        return child.output();
    }

    @OnEveryDevice
    void thePipelineProgramPasses(Device device) throws Exception {
        run(device, "Pipeline");
    }

    @OnEveryDevice
    void theRuntimeContractHoldsWithNothingSkippedThatTheDeviceHas(Device device) throws Exception {
        assertEquals(
                !device.supports(Feature.VIRTUAL_MEMORY),
                run(device, "RuntimeContract").contains("skipped"));
    }
}
