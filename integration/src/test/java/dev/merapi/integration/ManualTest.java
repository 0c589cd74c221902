package dev.merapi.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.merapi.runtime.CommandQueue;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Keeps the manual true. CONTRIBUTING.md says how a page's Java blocks are written. */
class ManualTest {
    private static final Pattern BLOCK = Pattern.compile(
            "(?:<!-- given:(?<given>(?:[^-]++|-(?!->))*+)-->\\s*)?```java(?<flag> no-run)?\n(?<code>.*?)```",
            Pattern.DOTALL);
    private static final Pattern LINK = Pattern.compile("]\\((?!\\w+:)([^)#\\s]+)[^)]*\\)");

    @TempDir
    Path scratch;

    private static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(Shell.CHECKOUT.resolve("docs"))) {
            Stream<Path> top = Stream.of("README.md", "CONTRIBUTING.md").map(Shell.CHECKOUT::resolve);
            return Stream.concat(
                            top,
                            docs.filter(file -> file.toString().endsWith(".md")).sorted())
                    .toList();
        }
    }

    @TestFactory
    List<DynamicTest> everyJavaBlockCompilesAndRuns() throws IOException {
        List<DynamicTest> tests = new ArrayList<>();
        for (Path page : pages()) {
            // The spark module runs that page's program, as Spark brings its own versions of Arrow and Jackson.
            if (page.endsWith("spark.md")) continue;
            String text = Files.readString(page);
            for (MatchResult block : BLOCK.matcher(text).results().toList()) {
                String place = page.getFileName() + ":"
                        + text.substring(0, block.start("code")).lines().count();
                tests.add(dynamicTest(place, () -> check(place, block)));
            }
        }
        assertThat(tests).isNotEmpty();
        return tests;
    }

    private static String asMethod(String given, String fragment) {
        return """
            import module java.base;
            import dev.merapi.algorithm.*;
            import dev.merapi.array.*;
            import dev.merapi.arrow.*;
            import dev.merapi.error.*;
            import dev.merapi.kernel.*;
            import dev.merapi.runtime.*;
            import org.apache.arrow.memory.*;
            import org.apache.arrow.vector.*;
            public class Snippet {
                public static void run(Context gpu, CommandQueue queue) throws Throwable {
            %s
            %s
                }
            }
            """.formatted(given, fragment);
    }

    private void check(String place, MatchResult block) throws Exception {
        String code = block.group("code");
        boolean whole = code.contains("void main(");
        Path folder = Files.createTempDirectory(scratch, "snippet");
        Path source = Files.writeString(
                folder.resolve("Snippet.java"),
                whole ? code : asMethod(Objects.requireNonNullElse(block.group("given"), ""), code));
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler().run(null, log, log, "-g", "-proc:none", source.toString());
        assertThat(status)
                .as("%s%n%s", place, log.toString(StandardCharsets.UTF_8))
                .isZero();
        if (block.group("flag") != null) return;
        if (whole) {
            Shell.in(folder).java(source).output();
            return;
        }
        try (URLClassLoader loader = new URLClassLoader(
                        new URL[] {folder.toUri().toURL()}, getClass().getClassLoader());
                Context gpu = Context.open(Device.named("cpu"))) {
            loader.loadClass("Snippet")
                    .getMethod("run", Context.class, CommandQueue.class)
                    .invoke(null, gpu, gpu.queue());
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(place + " throws", e.getCause());
        }
    }

    @Test
    void everyLinkLeadsToAFileAndTheReadmeListsEveryPage() throws IOException {
        String readme = Files.readString(Shell.CHECKOUT.resolve("README.md"));
        for (Path page : pages()) {
            LINK.matcher(Files.readString(page))
                    .results()
                    .forEach(link ->
                            assertThat(page.resolveSibling(link.group(1))).exists());
            if (!page.endsWith("README.md")) assertThat(readme).contains("(" + Shell.CHECKOUT.relativize(page) + ")");
        }
    }
}
