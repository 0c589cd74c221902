package dev.merapi.lanes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.merapi.internal.compile.LaneSettings;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** Runs work on {@code cpu} in its scalar form and on lanes of each size, which must all give the same. */
abstract class BothForms {
    @TempDir
    Path dumps;

    /** Gives the scalar form's result. Arrays of floats are compared by their bits. */
    <T> T same(Function<Context, T> work) {
        assumeTrue(LaneSettings.current().on(), "lanes need " + LaneSettings.MODULE);
        // Whether a device's code can have lanes is settled when it is found.
        Device cpu = Device.named("cpu");
        T narrow = with("merapi.dump", dumps.toString(), () -> run(cpu, "128", work));
        T expected = run(cpu, "off", work);
        assertThat(narrow).as("128 bits").isEqualTo(expected);
        for (String bits : List.of("256", "512"))
            assertThat(run(cpu, bits, work)).as(bits + " bits").isEqualTo(expected);
        return expected;
    }

    /** The same, for work whose own lambdas must all be on lanes. */
    <T> T sameOnLanes(Function<Context, T> work) {
        T result = same(work);
        assertThat(verdicts()).contains("lanes in vectors").doesNotContain("scalar:");
        return result;
    }

    /** What the dump says of the kernels that have a lambda of the test's. */
    String verdicts() {
        return verdicts(".*Test_.*");
    }

    /** The same of those whose names match. */
    String verdicts(String kernels) {
        try (Stream<Path> files = Files.list(dumps)) {
            StringBuilder text = new StringBuilder();
            for (Path file : files.filter(path -> path.getFileName().toString().matches(kernels + "\\.lanes"))
                    .toList())
                text.append(Files.readString(file).split("\n\n", 2)[0]).append('\n');
            return text.toString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The message and the line of what some work throws. */
    static String faultOf(Supplier<?> work) {
        try {
            return "no fault, but " + work.get();
        } catch (RuntimeException e) {
            return e + " at " + e.getStackTrace()[0];
        }
    }

    private static <T> T run(Device cpu, String lanes, Function<Context, T> work) {
        return with("merapi.lanes", lanes, () -> {
            try (Context context = Context.open(cpu)) {
                return work.apply(context);
            }
        });
    }

    private static <T> T with(String property, String value, Supplier<T> work) {
        String before = System.setProperty(property, value);
        try {
            return work.get();
        } finally {
            if (before == null) System.clearProperty(property);
            else System.setProperty(property, before);
        }
    }
}
