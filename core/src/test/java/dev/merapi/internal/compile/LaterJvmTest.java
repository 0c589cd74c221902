package dev.merapi.internal.compile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.internal.driver.Tools;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.kernel.KernelBody;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import dev.merapi.runtime.Graph;
import dev.merapi.runtime.Grid;
import dev.merapi.testing.OnEveryDevice;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What one JVM leaves in the disk cache for the next. */
class LaterJvmTest {
    private static final Pattern COMPILERS = Pattern.compile(
            "dev\\.merapi\\.internal\\.(ir\\.|bytecode\\.(function|interpret|library|value)\\.|emit\\.(ptx|c)\\.)\\S+|\\S+(Emitter|ClassCode) ");

    @TempDir
    Path folder;

    private Path jdk = Path.of(System.getProperty("java.home"));
    private String classPath = System.getProperty("java.class.path");

    /** A pipeline, a sort of records, a fault, and a kernel of two versions. */
    static final class Work {
        record Trade(int account, double value) {}

        public static void main(String[] arguments) {
            try (Context gpu = Context.open()) {
                DeviceVector<Trade> book = DeviceRange.counting(gpu, 1000)
                        .map(i -> new Trade((int) (i % 7), i * 37 % 1000))
                        .toVector();
                book.sortBy(Trade::value);
                System.out.println(
                        book.last() + " " + book.filter(t -> t.account() == 0).count());
                DevicePtr<Long> numbers =
                        DeviceRange.counting(gpu, 8).toVector().pointer();
                for (DevicePtr<Long> at : List.of(numbers, numbers.plus(4))) {
                    KernelBody add = _ ->
                            at.set(0, at.get(1) + at.slice(2, 3).as(int.class).get(0));
                    try (Graph graph = gpu.record(commands -> commands.launch(Grid.of(1), add))) {
                        gpu.queue().replay(graph);
                    }
                }
                System.out.println("sums " + numbers.get(0) + " " + numbers.get(4));
                try {
                    book.map(t -> 1 / t.account()).reduce(0, Integer::sum);
                } catch (ArithmeticException e) {
                    System.out.println(
                            e.getMessage().replaceFirst(":.*", "") + " " + e.getStackTrace()[0].getFileName());
                }
            }
        }
    }

    private CacheFolder cache() {
        return new CacheFolder(folder.resolve("cache"));
    }

    private String work(String... options) {
        List<Object> command = new ArrayList<>(List.of(
                jdk.resolve("bin/java"),
                "--enable-native-access=ALL-UNNAMED",
                "-Dmerapi.device=cpu",
                "-Dmerapi.cache=" + cache().path(),
                "-cp",
                classPath));
        command.addAll(List.of(options));
        command.add(Work.class.getName());
        String output = Tools.run(command.toArray());
        assertThat(output)
                .contains(
                        "Trade[account=6, value=999.0] 143",
                        "sums 3 11",
                        "/ by zero (in a kernel at LaterJvmTest.java LaterJvmTest.java");
        return output;
    }

    @OnEveryDevice
    void aSecondJvmLoadsNoClassOfTheCompiler(Device device) throws Throwable {
        String named = "-Dmerapi.device=" + device.id();
        assertThat(work(named, "-Xlog:class+load")).containsPattern(COMPILERS);
        assertFalse(cache().isWrittenBy(() -> assertThat(COMPILERS
                        .matcher(work(named, "-Xlog:class+load"))
                        .results()
                        .map(MatchResult::group))
                .isEmpty()));
    }

    @Test
    void anotherSwitchOrTargetCompilesAgain() throws Throwable {
        work();
        for (String option : List.of("-Dmerapi.bounds.checks=false", "-Dmerapi.device=sim:64"))
            assertTrue(cache().isWrittenBy(() -> work(option)), option);
        assertFalse(cache().isWrittenBy(this::work));
    }

    @Test
    void anotherJdkCompilesAgain() throws Throwable {
        work();
        jdk = folder.resolve("jdk");
        assertThat(ToolProvider.findFirst("jlink")
                        .orElseThrow()
                        .run(System.out, System.err, "--add-modules", "java.base", "--output", jdk.toString()))
                .isZero();
        assertTrue(cache().isWrittenBy(this::work));
        assertFalse(cache().isWrittenBy(this::work));
    }

    @Test
    void anotherBuildOfMerapiCompilesAgain() throws Throwable {
        Path classes = Path.of(Context.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        assumeTrue(Files.isDirectory(classes), "Merapi's classes are not in a folder");
        Path jar = folder.resolve("merapi.jar");
        ToolProvider tool = ToolProvider.findFirst("jar").orElseThrow();
        tool.run(System.out, System.err, "cf", jar.toString(), "-C", classes.toString(), "dev");
        classPath = jar + File.pathSeparator + classPath;
        work();
        Files.setLastModifiedTime(jar, FileTime.fromMillis(0));
        assertFalse(cache().isWrittenBy(this::work));
        Files.writeString(Files.createDirectories(folder.resolve("dev/merapi")).resolve("new"), "code");
        tool.run(System.out, System.err, "uf", jar.toString(), "-C", folder.toString(), "dev");
        assertTrue(cache().isWrittenBy(this::work));
    }

    @Test
    void aReadOnlyFolderIsReadAndLeftAsItIs() throws Throwable {
        work();
        Files.setPosixFilePermissions(cache().path(), PosixFilePermissions.fromString("r-x------"));
        try {
            assertThat(work("-Xlog:class+load")).doesNotContainPattern(COMPILERS);
            // Root can write anywhere, so only the result is sure.
            assertThat(work("-Dmerapi.bounds.checks=false")).doesNotContain("WARNING");
        } finally {
            Files.setPosixFilePermissions(cache().path(), PosixFilePermissions.fromString("rwx------"));
        }
    }

    @Test
    void aUserWithNoHomeGetsResultsAndNoStrayFolder() {
        work("-Dmerapi.cache=", "-Duser.home=?");
        assertThat(Path.of("?")).doesNotExist();
    }

    @Test
    void twoJvmsThatWriteAtOnceLeaveAWholeCache() throws Throwable {
        CompletableFuture<String> other = CompletableFuture.supplyAsync(
                this::work, task -> Thread.ofPlatform().start(task));
        work();
        other.join();
        assertThat(cache().files())
                .isNotEmpty()
                .allMatch(file -> file.toString().endsWith(".kernel"));
        assertFalse(cache().isWrittenBy(this::work));
    }
}
