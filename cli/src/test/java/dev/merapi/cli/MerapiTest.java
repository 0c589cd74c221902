package dev.merapi.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.merapi.runtime.Device;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;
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
                "code " + FILL + " | --target",
                "code --target ampere " + FILL + " | such as sm_90",
                "code --target sm_90 --kernel map " + FILL + " | [fill]",
                "code --target sm_90 pom.xml | neither SPIR-V nor a Java program",
                "code --target sm_90 Absent.java | does not exist",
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
    void withoutTheVectorModuleTheTableSaysWhatItWouldGive() {
        assertThat(output("devices")).contains("--add-modules jdk.incubator.vector", "lane");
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
    void inspectShowsTheOccupancyOfPtxOnAnNvidiaGpu(@TempDir Path folder) throws IOException {
        Optional<String> cuda = Stream.of(
                        System.getProperty("merapi.test.devices", "").split(","))
                .map(String::strip)
                .filter(id -> id.startsWith("cuda"))
                .findFirst();
        assumeTrue(cuda.isPresent(), "needs cuda in merapi.test.devices");
        Path file = Files.writeString(folder.resolve("mirror.ptx"), """
                .version 8.0
                .target sm_70
                .address_size 64
                .visible .entry mirror(.param .u64 data) .maxntid 128, 1, 1
                {
                    .shared .align 4 .b8 tile[4096];
                    .reg .u32 %r<5>;
                    .reg .u64 %d<3>;
                    ld.param.u64 %d0, [data];
                    cvta.to.global.u64 %d0, %d0;
                    mov.u32 %r0, %tid.x;
                    mov.u32 %r1, tile;
                    mad.lo.u32 %r2, %r0, 4, %r1;
                    st.shared.u32 [%r2], %r0;
                    bar.sync 0;
                    xor.b32 %r3, %r0, 1;
                    mad.lo.u32 %r2, %r3, 4, %r1;
                    ld.shared.u32 %r4, [%r2];
                    mul.wide.u32 %d1, %r0, 4;
                    add.u64 %d2, %d0, %d1;
                    st.global.u32 [%d2], %r4;
                    ret;
                }
                """);
        assertThat(output("inspect", "--device", cuda.get(), file.toString()))
                .startsWith("Occupancy is for " + Device.named(cuda.get()).name())
                .contains("kernel mirror", "argument 0: .u64 data", "static shared bytes: 4096", "largest block: 128")
                .containsPattern("registers: [1-9]")
                .containsPattern("suggested block: (32|64|96|128), with [1-9]\\d* active on each unit");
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

    @ParameterizedTest
    @CsvSource({"sm_80, .target sm_80", "GFX942, __builtin_amdgcn", "opencl, get_local_id"})
    void codeIsPrintedForAProgramsLambdasAndForSpirv(String target, String sign, @TempDir Path folder)
            throws IOException {
        Path program = Files.writeString(folder.resolve("Scale.java"), """
                import dev.merapi.algorithm.*;
                import dev.merapi.runtime.*;

                void main(String[] arguments) {
                    try (Context gpu = Context.open()) {
                        IO.println(arguments[0] + DeviceRange.counting(gpu, 3).map(i -> i * 1234567).toVector().last());
                    }
                }
                """);
        Outcome outcome = merapi("code", "--target", target, "--kernel", "Scale.java:6", program.toString(), "--last=");
        assertThat(outcome.err()).contains("--last=2469134");
        assertThat(outcome.out())
                .startsWith("// kernel 1: ")
                .contains(sign)
                .containsAnyOf("1234567", "12d687", "12D687");
        assertThat(output("code", "--target", target, FILL))
                .startsWith("// kernel 1: fill")
                .contains(sign);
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
