package dev.merapi.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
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
    void theBaselineGetsTheSizesAndIsMatchedByNameAndSize(@TempDir Path folder) throws Exception {
        Path program = Files.writeString(folder.resolve("native side"), """
                #!/bin/sh
                echo case,log2n,device_us,wall_us
                for n in "$@"; do echo "scan,$n,1.0,$n.0"; done
                """);
        assertThat(program.toFile().setExecutable(true)).isTrue();
        List<Timing> baseline = Baseline.run(program, List.of(16, 20), 0);
        assertThat(Comparison.of(new Timing("scan", 20, 40), baseline).csvRow()).isEqualTo("scan,20,40.0,20.0,0.50");
        assertThat(Comparison.of(new Timing("sort", 20, 40), baseline).csvRow()).isEqualTo("sort,20,40.0,,");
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
