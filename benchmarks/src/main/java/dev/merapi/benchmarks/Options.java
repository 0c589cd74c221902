package dev.merapi.benchmarks;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** A suite's command line. It is parsed by hand because a GPU host needs only Merapi and a JDK to run a suite. */
record Options(List<Integer> sizes, Pattern only, Optional<Path> baseline, Optional<Path> out) {
    static final String USAGE = """
            Arguments: [OPTION]... [LOG2N]...
              LOG2N            a size, as a power of two from 0 to 30 (default: 24)
              --only REGEX     measures only the cases whose names contain a match
              --baseline FILE  the native side: a .cu file for nvcc, a built program, an earlier baseline.csv, or none
              --out FOLDER     also writes results.csv, results.svg and baseline.csv there
            MERAPI_DEVICE picks the device. The baseline runs only beside a cuda device.""";

    static Options parse(List<String> arguments) {
        List<Integer> sizes = new ArrayList<>();
        Pattern only = Pattern.compile("");
        Optional<Path> baseline = Optional.empty();
        Optional<Path> out = Optional.empty();
        for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
            String argument = rest.next();
            switch (argument) {
                case "--only" -> only = Pattern.compile(valueOf(argument, rest));
                case "--baseline" ->
                    baseline = Optional.of(valueOf(argument, rest))
                            .filter(file -> !file.equals("none"))
                            .map(Path::of);
                case "--out" -> out = Optional.of(Path.of(valueOf(argument, rest)));
                default -> sizes.add(size(argument));
            }
        }
        return new Options(sizes.isEmpty() ? List.of(24) : sizes, only, baseline, out);
    }

    private static String valueOf(String option, Iterator<String> rest) {
        if (!rest.hasNext()) throw new IllegalArgumentException(option + " needs a value");
        return rest.next();
    }

    private static int size(String argument) {
        if (argument.matches("[12]?[0-9]|30")) return Integer.parseInt(argument);
        throw new IllegalArgumentException(
                "'" + argument + "' is neither an option nor a size from 0 to 30; see --help");
    }
}
