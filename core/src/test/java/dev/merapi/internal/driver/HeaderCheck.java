package dev.merapi.internal.driver;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.stream.Stream;

/** Collects what the bindings assume, and has the C compiler and linker hold it against a vendor's own files. */
public final class HeaderCheck {
    private final StringBuilder calls = new StringBuilder();
    private final StringBuilder values = new StringBuilder();

    /** The function is declared with this many integers or pointers, and the libraries export it. */
    public void function(String symbol, int arity) {
        if (!symbol.isEmpty()) calls.append(symbol + "(" + String.join(", ", Collections.nCopies(arity, "0")) + ");\n");
    }

    public void constant(String expression, long value) {
        if (expression.isEmpty()) return;
        values.append("if ((long) (%s) != %sL) printf(\"%s is %%ld\\n\", (long) (%s));\n"
                .formatted(expression, value, expression, expression));
    }

    public void run(Path folder, String preamble, String... options) throws IOException {
        Path source = Files.writeString(
                folder.resolve("check.c"),
                preamble + "\n#include <stddef.h>\n#include <stdio.h>\n" + "void never_called(void) {\n" + calls
                        + "}\nint main(void) {\n" + values + "puts(\"agreed\");\n}\n");
        Path program = folder.resolve("check");
        Tools.run(Stream.concat(
                        Stream.of(
                                "gcc",
                                "-Werror=implicit-function-declaration",
                                "-Wl,--allow-shlib-undefined",
                                source,
                                "-o",
                                program),
                        Stream.of(options))
                .toArray());
        assertThat(Tools.run(program)).isEqualTo("agreed\n");
    }
}
