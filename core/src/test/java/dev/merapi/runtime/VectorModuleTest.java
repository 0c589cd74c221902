package dev.merapi.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.internal.compile.LaneSettings;
import dev.merapi.internal.emit.jvm.VectorApi;
import dev.merapi.kernel.FastMath;
import java.io.File;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import javax.tools.ToolProvider;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Vector API is optional, and changes only the speed. */
class VectorModuleTest {
    @TempDir
    Path folder;

    /** Prints a sum of floats. */
    public static final class Sum {
        public static void main(String[] args) {
            try (Context cpu = Context.open(Device.named("cpu"))) {
                System.out.println("sum "
                        + DeviceRange.counting(cpu, 300_001)
                                .map(i -> FastMath.sin(i / 977f))
                                .reduce(0f, Float::sum));
            }
        }
    }

    private ChildJvm run(String lanes, String... options) throws Exception {
        List<String> arguments = new ArrayList<>(List.of("--enable-native-access=ALL-UNNAMED", "-Xlog:class+load"));
        arguments.addAll(List.of(options));
        arguments.add(Sum.class.getName());
        return ChildJvm.run(
                folder,
                Map.of(
                        "MERAPI_LANES",
                        lanes,
                        "MERAPI_CACHE",
                        folder.resolve("cache").toString()),
                arguments.toArray(String[]::new));
    }

    private static String sumOf(ChildJvm child) {
        return child.output()
                .lines()
                .filter(line -> line.startsWith("sum "))
                .findFirst()
                .orElseThrow(() -> new AssertionError(child.output()));
    }

    @Test
    void theFlagChangesNoBitAndAShortJobLoadsNothingForIt() throws Exception {
        String flag = "--add-modules=" + VectorApi.MODULE;
        ChildJvm without = run("256");
        ChildJvm brief = run("", flag);
        ChildJvm fromDisk = run("256", flag);
        assertThat(List.of(sumOf(brief), sumOf(fromDisk))).containsOnly(sumOf(without));
        for (ChildJvm scalar : List.of(without, brief))
            assertThat(scalar.output()).doesNotContain("] jdk.incubator.vector.", "emit.lanes.");
        assertThat(fromDisk.output()).contains("Float256Vector").doesNotContain("bytecode.interpret.");
    }

    @Test
    void anUnknownSettingIsNamed() throws Exception {
        assertThat(run("wide").output()).contains("MERAPI_LANES is 'wide', but must be auto, off, 128, 256 or 512");
    }

    @Test
    void anApiThatLacksAMemberIsFoundBeforeAnyCodeRuns() {
        assumeTrue(VectorApi.preferredBits() > 0, "it needs " + LaneSettings.MODULE);
        ClassDesc vector = ClassDesc.of(VectorApi.MODULE, "IntVector");
        Function<String, byte[]> calling = name -> ClassFile.of()
                .build(
                        ClassDesc.of("Caller"),
                        type -> type.withMethodBody(
                                "call",
                                MethodTypeDesc.of(vector, vector),
                                ClassFile.ACC_STATIC,
                                code -> code.aload(0)
                                        .invokevirtual(vector, name, MethodTypeDesc.of(vector))
                                        .areturn()));
        assertThatCode(() -> VectorApi.link(calling.apply("abs"))).doesNotThrowAnyException();
        assertThatThrownBy(() -> VectorApi.link(calling.apply("absolute"))).hasMessageContaining("absolute");
        assertThatThrownBy(() -> VectorApi.link(calling.apply("toIntArray"))).hasMessageContaining("toIntArray");
    }

    /** It would not if Merapi's module required the incubating one, even statically. */
    @Test
    void aModuleThatRequiresMerapiCompilesWithNoWarningAndGetsLanes() throws Exception {
        Path source = Files.createDirectories(folder.resolve("app/p"));
        Files.writeString(source.resolveSibling("module-info.java"), "module app { requires dev.merapi; opens p; }");
        Files.writeString(source.resolve("Main.java"), """
                package p;
                import dev.merapi.algorithm.DeviceRange;
                import dev.merapi.runtime.*;
                class Main {
                    public static void main(String[] args) {
                        try (Context cpu = Context.open(Device.named("cpu"))) {
                            System.out.println("sum " + DeviceRange.counting(cpu, 1000).map(i -> 2 * i).reduce(0L, Long::sum));
                        }
                    }
                }
                """);
        String path = String.join(
                File.pathSeparator,
                ChildJvm.locationOf(Context.class),
                ChildJvm.locationOf(NullMarked.class),
                folder.resolve("out").toString());
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                null,
                                "-Werror",
                                "-p",
                                path,
                                "-d",
                                folder.resolve("out").toString(),
                                source.resolveSibling("module-info.java").toString(),
                                source.resolve("Main.java").toString()))
                .isZero();
        ChildJvm child = ChildJvm.run(
                folder,
                Map.of("MERAPI_LANES", "128"),
                "--enable-native-access=dev.merapi",
                "-Xlog:class+load",
                "--add-modules=" + VectorApi.MODULE,
                "-p",
                path,
                "-m",
                "app/p.Main");
        assertThat(child.output()).contains("sum 999000", "Long128Vector");
    }
}
