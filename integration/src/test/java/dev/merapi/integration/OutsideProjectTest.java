package dev.merapi.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A user's Maven project, in Java and Kotlin, against the jar that this build has just installed. */
class OutsideProjectTest {
    private static final String VERSION = System.getProperty("merapi.version");
    private static final Path INSTALLED =
            Path.of(System.getProperty("merapi.repository"), "dev/merapi/merapi", VERSION);
    private static final Path JAR = INSTALLED.resolve("merapi-" + VERSION + ".jar");

    @TempDir
    static Path project;

    @BeforeAll
    static void build() {
        assertThat(JAR)
                .as("the installed jar; ./check installs it")
                .hasSameBinaryContentAs(Shell.CHECKOUT.resolve("core/target").resolve(JAR.getFileName()));
        Shell shell = Shell.in(project)
                .with("JAVA_HOME", System.getProperty("java.home"))
                .with("MAVEN_OPTS", "-XX:TieredStopAtLevel=1");
        shell.run("cp", "-R", Path.of("src/test/project").toAbsolutePath() + "/.", ".")
                .output();
        shell.run(
                        "mvn",
                        "--batch-mode",
                        "--quiet",
                        "-Dmerapi.version=" + VERSION,
                        "-Dmaven.repo.local=" + System.getProperty("merapi.repository"),
                        "compile")
                .output();
    }

    private static void assertPrints(String expected, Object... arguments) {
        Shell.Outcome outcome = Shell.in(project)
                .run(Stream.concat(Stream.of(Shell.JAVA), Stream.of(arguments)).toArray());
        assertThat(outcome.output()).isEqualTo(expected);
        assertThat(outcome.err()).isEmpty();
    }

    @Test
    void runsOnTheClassPathWithTheOneJar() {
        assertPrints(
                "285\n", "--enable-native-access=ALL-UNNAMED", "-cp", JAR + ":java-app/target/classes", "app.Main");
    }

    @Test
    void runsOnTheModulePathWithTheOneJar() {
        assertPrints(
                "285\n",
                "--enable-native-access=dev.merapi",
                "-p",
                JAR + ":java-app/target/classes",
                "-m",
                "app/app.Main");
    }

    @Test
    void aDenialOfNativeAccessNamesTheOption() {
        Shell.Outcome denied = Shell.in(project)
                .run(Shell.JAVA, "--illegal-native-access=deny", "-cp", JAR + ":java-app/target/classes", "app.Main");
        assertThat(denied.err().lines().findFirst().orElseThrow())
                .contains("ComputeException", "--enable-native-access=ALL-UNNAMED");
    }

    @Test
    void kotlinLambdasGiveKotlinsOwnResults() {
        assertPrints(
                "pipeline true\nkernel true\nrecords true\nfault true\n",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                "kotlin-app/target/classes:kotlin-app/target/dependency/*",
                "MainKt");
    }

    @Test
    void sourcesAndJavadocLieBesideTheJar() throws IOException {
        try (ZipFile sources = new ZipFile(
                        INSTALLED.resolve("merapi-" + VERSION + "-sources.jar").toFile());
                ZipFile javadoc = new ZipFile(
                        INSTALLED.resolve("merapi-" + VERSION + "-javadoc.jar").toFile())) {
            assertThat(sources.getEntry("dev/merapi/runtime/Context.java")).isNotNull();
            assertThat(javadoc.getEntry("dev.merapi/dev/merapi/runtime/Context.html"))
                    .isNotNull();
            assertThat(javadoc.stream()).noneMatch(entry -> entry.getName().contains("/internal/"));
        }
    }
}
