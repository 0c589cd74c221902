package dev.merapi.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MerapiTest {
    private static final String FILL = "src/test/resources/fill.spv";

    private record Outcome(int status, String out, String err) {}

    private static Outcome merapi(String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Merapi.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(arguments);
        return new Outcome(status, out.toString(), err.toString());
    }

    private static String output(String... arguments) {
        Outcome outcome = merapi(arguments);
        assertThat(outcome.status()).as(outcome.err()).isZero();
        return outcome.out();
    }

    private static void assertOneLine(Outcome outcome, String cause) {
        assertThat(outcome.status()).isNotZero();
        assertThat(outcome.err().lines())
                .singleElement()
                .asString()
                .startsWith("merapi: ")
                .contains(cause);
    }

    @ParameterizedTest
    @ValueSource(strings = {"run", "devices", "inspect", "bench"})
    void everyCommandHasHelp(String command) {
        assertThat(output(command, "--help")).contains("Usage: merapi " + command);
        assertThat(output("--help")).contains(command);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "device | device",
                "run | FILE",
                "run Absent.java | does not exist",
                "run src | is not a file",
                "run --device tpu pom.xml | tpu",
                "devices --xml | --xml",
                "inspect pom.xml | neither SPIR-V nor PTX",
                "inspect --kernel fil " + FILL + " | [fill]",
                "inspect --ptx --sm 35 " + FILL + " | 70",
                "bench --size many | many",
                "bench --size 0 | at least 1",
                "bench --device cuda:99 | cuda:99"
            })
    void aMistakeGetsOneLineThatNamesIt(String arguments, String cause) {
        assertOneLine(merapi(arguments.split(" ")), cause);
    }

    @Test
    void aValueOutOfRangeIsAWrongCommandLine() {
        assertThat(merapi("bench", "--size", "0").status()).isEqualTo(2);
        assertThat(merapi("inspect", "--ptx", "--sm", "35", FILL).status()).isEqualTo(2);
    }

    @Test
    void aProgramsByteOrderMarkIsNamed(@TempDir Path folder) throws IOException {
        Path program = Files.writeString(folder.resolve("Marked.java"), "\uFEFFvoid main() {}");
        assertOneLine(merapi("run", program.toString()), "byte-order mark");
    }

    @Test
    void noCommandIsAMistake() {
        assertOneLine(merapi(), "subcommand");
    }

    @Test
    void eachBackEndHasDevicesOrAProblemInTheTableAndInJson() throws IOException {
        String table = output("devices");
        JsonNode backEnds = new ObjectMapper().readTree(output("devices", "--json"));
        assertThat(backEnds)
                .extracting(backEnd -> backEnd.get("name").asText())
                .containsExactly("cuda", "hip", "opencl", "cpu", "sim");
        for (JsonNode backEnd : backEnds) {
            boolean usable = backEnd.get("problem").isNull();
            assertThat(backEnd.get("devices").isEmpty()).isNotEqualTo(usable);
            assertThat(table)
                    .contains(
                            usable
                                    ? backEnd.at("/devices/0/name").asText()
                                    : backEnd.get("problem").asText());
        }
    }

    @Test
    void inspectShowsTheArgumentsAndOccupancyOfSpirv() {
        assertThat(output("inspect", "--device", "cpu", FILL))
                .contains("kernel fill", "argument 0: ", "argument 1: ", "suggested block: ")
                .doesNotContain("argument 2");
    }

    @Test
    void spirvBecomesPtxThatInspectReads(@TempDir Path folder) throws IOException {
        String ptx = output("inspect", "--ptx", "--sm", "80", FILL);
        assertThat(ptx).contains(".target sm_80", "st.global");
        assertThat(output(
                        "inspect",
                        "--device",
                        "cpu",
                        Files.writeString(folder.resolve("fill.ptx"), ptx).toString()))
                .contains("kernel ", "argument 0: ");
    }

    @Test
    void ptxIsReadPastCommentsLineEndsAndAByteOrderMark(@TempDir Path folder) throws IOException {
        String ptx = """
                \uFEFF.version 8.0
                // .entry commented(.param .u32 a)
                .file 1 "dir/*.cu"
                .visible .entry scale(
                    .param .u64 data, /* the factor, */
                    .param .align 4 .b8 options[12]
                ) { ret; }
                .entry idle { ret; }
                """.replace("\n", "\r\n");
        assertThat(output(
                                "inspect",
                                "--device",
                                "cpu",
                                Files.writeString(folder.resolve("K.PTX"), ptx).toString())
                        .lines()
                        .skip(2))
                .containsExactly(
                        "kernel scale",
                        "  argument 0: .u64 data",
                        "  argument 1: .align 4 .b8 options[12]",
                        "",
                        "kernel idle");
    }

    @Test
    void aTruncatedModuleIsOneLine(@TempDir Path folder) throws IOException {
        Path file = Files.write(folder.resolve("cut.spv"), Arrays.copyOf(Files.readAllBytes(Path.of(FILL)), 102));
        assertOneLine(merapi("inspect", file.toString()), "SPIR-V");
    }

    @Test
    void benchShowsItsProgressAndATimeForEachCase() {
        assertThat(output("bench", "--device", "cpu", "--size", "1000").lines().skip(1))
                .hasSize(5)
                .allMatch(line -> line.matches("\\[\\d/5] \\w+ +[0-9.]+ ms .*"));
    }
}
