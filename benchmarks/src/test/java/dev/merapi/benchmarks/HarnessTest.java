package dev.merapi.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.xml.sax.InputSource;

class HarnessTest {
    @Test
    void everyCallIsPreparedAndAwaitedAndTheLastIsChecked() {
        StringBuilder steps = new StringBuilder();
        List<Timing> timings = new ArrayList<>();
        Cases cases = new Cases(() -> steps.append('f'), 8, Pattern.compile("sort"), timings::add);
        cases.measure("scan", () -> steps.append('x'), () -> steps.append('x'));
        cases.measure("sort", () -> steps.append('p'), () -> steps.append('c'), () -> steps.append('k'));
        assertThat(steps.toString().replace("pfcf", "")).isEqualTo("k");
        assertThat(timings).extracting(Timing::name).containsExactly("sort");
    }

    @Test
    void aWrongResultGivesNoTime() {
        List<Timing> timings = new ArrayList<>();
        Cases cases = new Cases(() -> {}, 8, Pattern.compile(""), timings::add);
        assertThatThrownBy(() -> cases.measure("scan", () -> {}, () -> {
                    throw new IllegalStateException("wrong");
                }))
                .hasMessage("wrong");
        assertThat(timings).isEmpty();
    }

    @Test
    void theBaselineGetsTheSizesAndThePatternAndIsMatchedByNameAndSize(@TempDir Path folder) throws Exception {
        Path program = Files.writeString(folder.resolve("native side"), """
                #!/bin/sh
                echo case,log2n,device_us,wall_us
                for n in "$@"; do echo "$MERAPI_BENCHMARK_ONLY,$n,1.0,$n.0"; done
                """);
        assertThat(program.toFile().setExecutable(true)).isTrue();
        List<Timing> baseline = Baseline.parse(Baseline.run(program, List.of(16, 20), Pattern.compile("scan"), 0));
        assertThat(Comparison.of(new Timing("scan", 20, 40), baseline).csvRow()).isEqualTo("scan,20,40.0,20.0,0.50");
        assertThat(Comparison.of(new Timing("sort", 20, 40), baseline).csvRow()).isEqualTo("sort,20,40.0,,");
    }

    @Test
    void aBaselineIsBuiltWithTheSourcesInItsFolder(@TempDir Path folder) throws Exception {
        Path source = Files.writeString(folder.resolve("suite.cu"), "// nvcc: -lcuda\n");
        Path parts = Files.createDirectory(folder.resolve("suite"));
        Path part = Files.createFile(parts.resolve("part.cu"));
        Path header = Files.createFile(parts.resolve("part.cuh"));
        assertThat(Baseline.buildCommand(source, folder.resolve("program")))
                .contains(source.toString(), part.toString(), "-lcuda")
                .doesNotContain(header.toString());
    }

    @Test
    void aFailedCaseIsNamedAndTheNextOneRuns() {
        List<Timing> timings = new ArrayList<>();
        Cases cases = new Cases(() -> {}, 8, Pattern.compile(""), timings::add);
        cases.attempt("scan", () -> {
            throw new IllegalStateException("provoked");
        });
        cases.attempt("sort", () -> cases.measureBriefly("sort", () -> {}, () -> {}, () -> 7));
        assertThat(timings).extracting(Timing::digest).containsExactly(OptionalLong.of(7));
        Summary summary = new Summary(8, List.of(), cases.failed());
        assertThat(summary.lines()).containsExactly("at 2^8, failed: scan");
        assertThat(summary.isSound()).isFalse();
    }

    @Test
    void aDigestThatDiffersIsNamedAndLeftOutOfTheMean() throws Exception {
        List<Timing> baseline = Baseline.parse("""
                case,log2n,wall_us,digest
                fast,8,80,ffffffffffffffff
                slow,8,5,ffffffffffffffff
                wrong,8,1000,0000000000000001
                """);
        List<Comparison> rows = Stream.of("fast", "slow", "wrong", "alone")
                .map(name -> Comparison.of(new Timing(name, 8, 10, OptionalLong.of(-1)), baseline))
                .toList();
        Summary summary = new Summary(8, rows, List.of());
        assertThat(summary.lines().getFirst()).contains("2 cases: geometric mean 2.00", "1 under 0.9");
        assertThat(summary.lines())
                .endsWith(rows.get(1).tableRow(), "at 2^8, not in the baseline: alone", "at 2^8, wrong results: wrong");
        assertThat(summary.isSound()).isFalse();
        assertThat(new Summary(8, rows.subList(0, 2), List.of()).isSound()).isTrue();
    }

    @Test
    void aBriefPaceSpendsLittleOnLongCalls() {
        assertThat(Pace.BRIEF.isWarm(2, 40_000_000, 20_000_000)).isTrue();
        assertThat(Pace.BRIEF.isWarm(400, 40_000_000, 100_000)).isFalse();
        assertThat(Pace.BRIEF.rounds(20_000_000)).isEqualTo(5);
        assertThat(Pace.BRIEF.rounds(2_000_000)).isEqualTo(21);
        assertThat(Pace.BRIEF.rounds(0)).isEqualTo(101);
    }

    @Test
    void outputThatIsNoTableIsRefused() {
        assertThatThrownBy(() -> Baseline.parse("")).hasMessageContaining("wall_us");
        assertThatThrownBy(() -> Baseline.parse("case,log2n,wall_us\noops")).hasMessageContaining("oops");
    }

    @Test
    void mistakenArgumentsAreNamed() {
        assertThatThrownBy(() -> Options.parse(List.of("31"))).hasMessageContaining("'31'");
        assertThatThrownBy(() -> Options.parse(List.of("--out"))).hasMessage("--out needs a value");
    }

    @Test
    void noneTakesBackTheBaselineThatTheScriptNamed() {
        assertThat(Options.parse(List.of("--baseline", "algorithms.cu", "--baseline", "none"))
                        .baseline())
                .isEmpty();
    }

    @Test
    void theChartIsXmlWhateverTheNames() throws Exception {
        Comparison row = Comparison.of(new Timing("a<b", 20, 10), List.of(new Timing("a<b", 20, 15)));
        InputSource svg = new InputSource(new StringReader(Chart.svg("R&D card", List.of(row))));
        assertThat(DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(svg)
                        .getDocumentElement()
                        .getTextContent())
                .contains("R&D card", "a<b, 2^20", "1.50");
    }
}
