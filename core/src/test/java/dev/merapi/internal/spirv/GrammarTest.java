package dev.merapi.internal.spirv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.merapi.error.ErrorCode;
import dev.merapi.internal.driver.Tools;
import dev.merapi.internal.spirv.module.Binary;
import dev.merapi.internal.spirv.module.Capabilities;
import dev.merapi.internal.spirv.module.Instruction;
import dev.merapi.internal.spirv.module.Opcode;
import dev.merapi.internal.spirv.opencl.ClFunction;
import dev.merapi.testing.Refusals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Goes through Khronos's grammar. An instruction counts as handled only if it stands in one of the test modules, which
 * load here and run in {@link SpirvKernelsTest}.
 */
class GrammarTest {
    private static final Path GRAMMARS = Path.of("/usr/include/spirv/unified1");
    private static final Pattern QUOTED = Pattern.compile("\"(\\w+)\"");

    private record Entry(String name, int number, String text) {
        List<String> capabilities() {
            Matcher list =
                    Pattern.compile("\"capabilities\"\\s*:\\s*\\[([^]]*)]").matcher(text);
            return list.find()
                    ? QUOTED.matcher(list.group(1))
                            .results()
                            .map(name -> name.group(1))
                            .toList()
                    : List.of();
        }
    }

    private static String grammar(String file) throws IOException {
        Tools.require(Files.exists(GRAMMARS.resolve(file)), "spirv-headers is not installed");
        return Files.readString(GRAMMARS.resolve(file));
    }

    /** Each entry runs from its name to the next one's. */
    private static List<Entry> entries(String text, String nameKey, String numberKey) {
        return Stream.of(text.split("\"" + nameKey + "\"", -1))
                .skip(1)
                .map(part -> {
                    Matcher name = QUOTED.matcher(part);
                    Matcher number = Pattern.compile("\"" + numberKey + "\"\\s*:\\s*(\\d+)")
                            .matcher(part);
                    assertThat(name.find() && number.find()).as(part).isTrue();
                    return new Entry(name.group(1), Integer.parseInt(number.group(1)), part);
                })
                .toList();
    }

    private static List<Instruction> instructionsThatLoad() {
        List<Instruction> all = new ArrayList<>();
        for (String module : Corpus.modules()) {
            Corpus.load(module, Corpus.module(module));
            new Binary(Corpus.module(module), "").forEach(all::add);
        }
        return all;
    }

    @Test
    void everyInstructionOfTheAcceptedCapabilitiesIsHandled() throws IOException {
        String text = grammar("spirv.core.grammar.json");
        Set<Integer> used =
                instructionsThatLoad().stream().map(Instruction::number).collect(Collectors.toSet());
        Map<String, String> verdicts = new TreeMap<>();
        for (Entry entry : entries(text.substring(0, text.indexOf("\"operand_kinds\"")), "opname", "opcode")) {
            List<String> capabilities = entry.capabilities();
            if (!capabilities.isEmpty() && Collections.disjoint(capabilities, Capabilities.ACCEPTED.values())) continue;
            // These also need an extension, which is refused by its name.
            if (entry.text.contains("SPV_AMD_shader_ballot")) continue;
            Opcode opcode = Opcode.of(entry.number);
            assertThat(opcode).as(entry.name).isNotNull();
            assertThat(opcode.spelling()).isEqualToIgnoringCase(entry.name.replace("GOOGLE", ""));
            assertThat(opcode.resultWords).as(entry.name).isEqualTo(entry.text.split("\"IdResult", -1).length - 1);
            if (entry.name.matches(".*(Image|Sampler).*")) {
                byte[] module =
                        new Assembly().add(opcode, 90, 91, 92).kernel(_ -> {}).bytes();
                Refusals.assertRefused(ErrorCode.UNSUPPORTED_FEATURE, () -> Corpus.load("", module), "images");
            } else {
                verdicts.put(entry.name, used.contains(entry.number) ? "handled" : "in no test module");
            }
        }
        assertThat(verdicts)
                .hasSizeGreaterThan(240)
                .allSatisfy((name, verdict) -> assertThat(verdict).as(name).isEqualTo("handled"));
    }

    @Test
    void everyInstructionOfOpenClStdIsHandled() throws IOException {
        List<Entry> entries = entries(grammar("extinst.opencl.std.100.grammar.json"), "opname", "opcode");
        Set<Integer> used = instructionsThatLoad().stream()
                .filter(in -> in.opcode() == Opcode.EXT_INST)
                .map(in -> in.word(3))
                .collect(Collectors.toSet());
        assertThat(entries).hasSize(ClFunction.values().length).allSatisfy(entry -> {
            assertThat(used).as(entry.name).contains(entry.number);
            assertThat(ClFunction.of(entry.number).name()).isEqualToIgnoringCase(entry.name);
            assertThat(ClFunction.of(entry.number).arity)
                    .as(entry.name)
                    .isEqualTo(entry.text.split("\"kind\"", -1).length - 1);
        });
    }

    /** Later revisions have renamed some, so the name itself is not compared. */
    @Test
    void everyOtherCapabilityIsRefusedByAName() throws IOException {
        String kinds =
                grammar("spirv.core.grammar.json").split("\"kind\"\\s*:\\s*\"Capability\",\\s*\"enumerants\"", -1)[1];
        List<Entry> capabilities = entries(kinds.substring(0, kinds.indexOf("\"category\"")), "enumerant", "value");
        assertThat(capabilities).hasSizeGreaterThan(200);
        for (Entry capability : capabilities) {
            if (Capabilities.ACCEPTED.containsKey(capability.number)) continue;
            byte[] module = new Assembly(first -> first.add(Opcode.CAPABILITY, capability.number))
                    .kernel(_ -> {})
                    .bytes();
            assertThatThrownBy(() -> Corpus.load(capability.name, module))
                    .hasMessageFindingMatch("capability " + capability.number + ", [A-Z]\\w+\\)");
        }
    }

    @Test
    void theUniformDecorationsAreAccepted() {
        int uniform = 26;
        int uniformId = 27;
        Assembly module = new Assembly(
                first -> first.add(Opcode.CAPABILITY, 71),
                decorations -> decorations
                        .add(Opcode.DECORATE, Assembly.ONE, uniform)
                        .add(Opcode.DECORATE_ID, Assembly.TRUE, uniformId, Assembly.ONE));
        assertThatNoException()
                .isThrownBy(() -> Corpus.load("uniform", module.kernel(_ -> {}).bytes()));
    }

    @Test
    void theAcceptedCapabilitiesHaveTheGrammarsNumbers() throws IOException {
        String text = grammar("spirv.core.grammar.json");
        Capabilities.ACCEPTED.forEach((number, name) -> assertThat(Pattern.compile(
                                "\"enumerant\"\\s*:\\s*\"" + name + "\",\\s*\"value\"\\s*:\\s*" + number + "\\b")
                        .matcher(text)
                        .find())
                .as(name)
                .isTrue());
    }
}
