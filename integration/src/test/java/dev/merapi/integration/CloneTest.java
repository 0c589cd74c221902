package dev.merapi.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.runtime.Device;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a new user does: clones the repository, and runs the README's two commands. */
class CloneTest {
    private static final String RUN = "./merapi run examples/Quickstart.java";

    @TempDir
    static Path folder;

    private static Path clone;
    private static Shell.Outcome firstRun;

    /** The origin holds the working tree as it is now, committed or not. */
    @BeforeAll
    static void cloneAndRun() {
        Shell shell = Shell.in(folder);
        shell.run("git", "init", "--quiet", "--bare", "origin.git").output();
        Shell origin = shell.with("GIT_DIR", folder.resolve("origin.git")).with("GIT_WORK_TREE", Shell.CHECKOUT);
        origin.run("git", "add", "--all").output();
        origin.run(
                        "git",
                        "-c",
                        "user.name=test",
                        "-c",
                        "user.email=test@invalid",
                        "-c",
                        "commit.gpgsign=false",
                        "commit",
                        "--quiet",
                        "--message=Snapshot")
                .output();
        clone = folder.resolve("clone");
        shell.run("git", "clone", "--quiet", folder.resolve("origin.git").toUri(), clone)
                .output();
        firstRun = Shell.in(clone)
                .with("MERAPI_DEVICE", "")
                .with("JAVA_HOME", "")
                .with("PATH", System.getProperty("java.home") + "/bin:" + System.getenv("PATH"))
                .run("sh", "-c", RUN);
    }

    private static Shell user(Path where) {
        return Shell.in(where).with("JAVA_HOME", System.getProperty("java.home"));
    }

    private static Shell.Outcome checkCore(Path where, String tests) {
        return user(where).run("./check", "--projects", "core", "-P!checks,!release", "-Dmaven.install.skip", tests);
    }

    @Test
    void theFirstCommandBuildsAndRunsOnTheBestDevice() throws IOException {
        assertThat(Files.readAllLines(clone.resolve("README.md")).subList(0, 40))
                .anyMatch(line -> line.startsWith(RUN))
                .anyMatch(line -> line.startsWith("./check"));
        assertThat(firstRun.output())
                .startsWith("Running on " + Device.preferred().name());
        assertThat(firstRun.err()).contains("building");
        assertThat(user(clone).run("git", "status", "--porcelain").output()).isEmpty();
    }

    @Test
    @Tag("slow")
    void theSecondCommandChecksAndPrintsItsTotals() {
        // All of it would run this test again, for ever.
        assertThat(checkCore(clone, "-Dtest=DiskCacheTest").output())
                .containsPattern("In all modules: Tests run: [1-9]\\d*, Failures: 0, Errors: 0");
    }

    @Test
    @Tag("slow")
    void theChecksFailWhenAReleasedMemberIsGone() throws IOException {
        Shell.in(folder).run("git", "clone", "--quiet", clone, "broken").output();
        Path source = folder.resolve("broken/core/src/main/java/dev/merapi/runtime/Grid.java");
        Files.writeString(
                source, Files.readString(source).replace("Grid of(long x, long y)", "Grid plane(long x, long y)"));
        Shell.Outcome outcome = checkCore(folder.resolve("broken"), "-Dmaven.test.skip");
        assertThat(outcome.status()).isNotZero();
        assertThat(outcome.out()).contains("dev.merapi.runtime.Grid.of(long,long):METHOD_REMOVED");
    }

    @Test
    @Tag("slow")
    void aReportGoesOnAfterAFailureAndACrashAndHasTheTimings() throws IOException {
        Shell.in(folder).run("git", "clone", "--quiet", clone, "reporting").output();
        Path checkout = folder.resolve("reporting");
        Map<String, String> tests = Map.of(
                "Crashes", "Runtime.getRuntime().halt(134);",
                "Fails", "throw new AssertionError(\"wrong on \" + System.getProperty(\"merapi.test.devices\"));",
                "Passes", "");
        Shell.in(checkout).run("rm", "-r", "core/src/test/java").output();
        Path sources = Files.createDirectories(checkout.resolve("core/src/test/java"));
        for (Map.Entry<String, String> test : tests.entrySet()) {
            Files.writeString(
                    sources.resolve(test.getKey() + "Test.java"),
                    "class %sTest { @org.junit.jupiter.api.Test void runs() { %s } }"
                            .formatted(test.getKey(), test.getValue()));
        }
        Shell.Outcome outcome =
                user(folder).run(checkout.resolve("scripts/report"), "sim", "--only", "scan_i32", "--size", 8);
        assertThat(outcome.status()).as(outcome.out() + outcome.err()).isOne();
        assertThat(Files.readString(folder.resolve("merapi-report.txt")))
                .startsWith("Merapi's report on sim, with only --only scan_i32 --size 8\n")
                .contains(
                        "merapi " + System.getProperty("merapi.version"),
                        Runtime.version().toString(),
                        "SIMULATED")
                .contains("Tests run: 2, Failures: 1, Errors: 0", "wrong on sim", "[ERROR] CrashesTest")
                .containsPattern("(?m)^scan_i32 .*\\d")
                .endsWith("Failed: Conformance suite.\n");
    }

    @Test
    void aReportOnAMissingDeviceSaysWhyAndRunsNothing() throws IOException {
        Path report = folder.resolve("missing.txt");
        assertThat(user(clone).run("scripts/report", "hip:99", "--out", report).status())
                .isOne();
        assertThat(Files.readString(report))
                .contains("'hip:99'")
                .doesNotContain("Tests run")
                .endsWith("Failed: Finding the device.\n");
        user(clone).run("scripts/report", "cpu", "--size").assertOneLineError("--size needs a value");
        user(clone).run("scripts/report", "cpu", "--test", "X").assertOneLineError("'--test' is no option");
    }

    @ParameterizedTest
    @ValueSource(strings = {"lib/merapi.jar", "lib/merapi-arrow.jar", "merapi-cli.jar"})
    void anotherFolderBuildsTheSameJar(String jar) {
        Path built = Path.of("cli/target", jar);
        assertThat(clone.resolve(built)).hasSameBinaryContentAs(Shell.CHECKOUT.resolve(built));
    }

    @Test
    void aProgramRunsFromAnyFolderWithItsArgumentsItsStatusAndLibjsig() throws IOException {
        Path elsewhere = Files.createDirectory(folder.resolve("my programs"));
        Files.writeString(elsewhere.resolve("Echo.java"), """
                void main(String[] args) throws IOException {
                    IO.println(List.of(args) + " " + new File("Echo.java").exists());
                    IO.println("libjsig " + Files.readString(Path.of("/proc/self/maps")).contains("/libjsig.so"));
                    System.exit(7);
                }
                """);
        Path link = Files.createSymbolicLink(elsewhere.resolve("merapi"), clone.resolve("merapi"));
        // The tests' own JVM has libjsig preloaded, and would pass that on.
        Shell shell = user(elsewhere).with("LD_PRELOAD", "");
        assertThat(shell.run(link, "run", "Echo.java", "--help", "a b", "@Echo.java", "$HOME", "", "--"))
                .isEqualTo(new Shell.Outcome(
                        7,
                        "[--help, a b, @Echo.java, $HOME, , --] true\nlibjsig true\n",
                        "WARNING: Using incubator modules: jdk.incubator.vector\n"));
    }

    @Test
    void aDeviceThatIsMissingIsOneClearError() {
        user(clone).with("MERAPI_DEVICE", "cuda:99").run("sh", "-c", RUN).assertOneLineError("cuda:99");
    }

    @Test
    void anOlderJdkIsPassedOverAndWithNoNewerOneTheScriptsSayWhatToInstall() throws IOException {
        Path jdks = folder.resolve("jdks");
        Path old = Files.createDirectories(jdks.resolve("17/bin")).getParent();
        Files.writeString(old.resolve("release"), "JAVA_VERSION=\"17.0.15\"\n");
        assertThat(Files.createFile(old.resolve("bin/javac")).toFile().setExecutable(true))
                .isTrue();
        Shell shell = Shell.in(clone)
                .with("JAVA_HOME", old)
                .with("PATH", old + "/bin:" + System.getenv("PATH"))
                .with("MERAPI_JDK_FOLDER", jdks);
        shell.run("./merapi", "devices").assertOneLineError("JDK 25", "Install");
        shell.run("./check").assertOneLineError("JDK 25", "Install");

        Files.createSymbolicLink(jdks.resolve("25"), Path.of(System.getProperty("java.home")));
        assertThat(shell.run("./merapi", "--version").output())
                .isEqualTo("merapi " + System.getProperty("merapi.version") + "\n");
    }
}
