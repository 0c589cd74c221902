package dev.merapi.integration;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.MethodModel;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class JavadocTest {
    private static final Map<String, String> LIBRARIES =
            Map.of("core", "merapi", "arrow", "merapi-arrow", "spark", "merapi-spark");

    /** The public members in the sources. */
    private static final List<Member> MEMBERS = new ArrayList<>();

    /** A method's name has its number of parameters, and its owner is a binary name. */
    private record Member(String owner, String name, String comment) {
        @Override
        public String toString() {
            return owner + "." + name;
        }
    }

    @BeforeAll
    static void parse() throws IOException {
        List<Path> sources = new ArrayList<>();
        for (String module : LIBRARIES.keySet()) {
            Path root = Shell.CHECKOUT.resolve(module + "/src/main/java/dev/merapi");
            try (Stream<Path> files = Files.walk(root)) {
                files.filter(file -> file.toString().endsWith(".java") && !file.startsWith(root.resolve("internal")))
                        .forEach(sources::add);
            }
        }
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null)) {
            JavacTask task = (JavacTask)
                    compiler.getTask(null, files, null, null, null, files.getJavaFileObjectsFromPaths(sources));
            for (CompilationUnitTree unit : task.parse()) {
                for (Tree type : unit.getTypeDecls())
                    visit(Trees.instance(task), new TreePath(new TreePath(unit), type), unit.getPackageName() + ".");
            }
        }
    }

    private static void visit(Trees trees, TreePath path, String owner) {
        switch (path.getLeaf()) {
            case ClassTree type -> {
                String name = owner + (owner.endsWith(".") ? "" : "$") + type.getSimpleName();
                if (!add(trees, path, type.getModifiers(), name, "class")) return;
                for (Tree inner : type.getMembers()) visit(trees, new TreePath(path, inner), name);
            }
            case MethodTree method ->
                add(
                        trees,
                        path,
                        method.getModifiers(),
                        owner,
                        method.getName() + "/" + method.getParameters().size());
            case VariableTree field ->
                add(trees, path, field.getModifiers(), owner, field.getName().toString());
            default -> {}
        }
    }

    private static boolean add(Trees trees, TreePath path, ModifiersTree modifiers, String owner, String name) {
        Set<Modifier> flags = modifiers.getFlags();
        boolean inInterface = path.getParentPath().getLeaf().getKind() == Tree.Kind.INTERFACE;
        boolean visible = flags.contains(Modifier.PUBLIC) || (inInterface && !flags.contains(Modifier.PRIVATE));
        boolean inheritsItsComment = modifiers.getAnnotations().stream()
                .anyMatch(annotation -> annotation.toString().equals("@Override"));
        return visible && !inheritsItsComment && MEMBERS.add(new Member(owner, name, trees.getDocComment(path)));
    }

    @Test
    void everyPublicMemberOfTheLibrariesHasAComment() {
        assertThat(MEMBERS)
                .map(Member::toString)
                .contains("dev.merapi.kernel.DevicePtr.get/1", "dev.merapi.error.ErrorCode.INVALID_SIZE");
        assertThat(MEMBERS).filteredOn(member -> member.comment() == null).isEmpty();
    }

    @Test
    void aMemberThatTheLastReleaseLackedSaysSinceWhen() throws IOException {
        List<String> released = new ArrayList<>();
        for (String library : LIBRARIES.values()) released.addAll(membersIn("api/" + library + ".jar"));
        String since = "@since " + System.getProperty("merapi.version");
        // Each overload uses up one entry. The tag of a new class stands for its members.
        List<Member> unmarked = MEMBERS.stream()
                .filter(member -> member.name().equals("class") || released.contains(member.owner() + ".class"))
                .filter(member -> !String.valueOf(member.comment()).contains(since))
                .toList();
        assertThat(unmarked)
                .filteredOn(member -> !released.remove(member.toString()))
                .isEmpty();
    }

    private static List<String> membersIn(String jar) throws IOException {
        List<String> members = new ArrayList<>();
        try (FileSystem files = FileSystems.newFileSystem(Shell.CHECKOUT.resolve(jar));
                Stream<Path> entries = Files.walk(files.getPath("/"))) {
            for (Path entry : entries.filter(Files::isRegularFile).toList()) {
                ClassModel type = ClassFile.of().parse(entry);
                String owner = type.thisClass().asInternalName().replace('/', '.') + ".";
                members.add(owner + "class");
                type.fields().forEach(field -> members.add(owner + field.fieldName()));
                for (MethodModel method : type.methods())
                    members.add(owner + method.methodName() + "/"
                            + method.methodTypeSymbol().parameterCount());
            }
        }
        return members;
    }
}
