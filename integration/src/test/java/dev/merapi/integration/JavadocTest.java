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
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;

class JavadocTest {
    private final List<String> documented = new ArrayList<>();
    private final List<String> undocumented = new ArrayList<>();

    @Test
    void everyPublicMemberOfTheLibrariesHasAComment() throws IOException {
        List<Path> sources = new ArrayList<>();
        for (String module : List.of("core", "arrow", "spark")) {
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
                    visit(Trees.instance(task), new TreePath(new TreePath(unit), type), false, "");
            }
        }
        assertThat(documented).contains(".Atomics.add", ".DevicePtr.get", ".ErrorCode.INVALID_SIZE");
        assertThat(undocumented).isEmpty();
    }

    private record Member(CharSequence name, ModifiersTree modifiers) {}

    private void visit(Trees trees, TreePath path, boolean inInterface, String owner) {
        Member member = switch (path.getLeaf()) {
            case ClassTree type -> new Member(type.getSimpleName(), type.getModifiers());
            case MethodTree method -> new Member(method.getName(), method.getModifiers());
            case VariableTree field -> new Member(field.getName(), field.getModifiers());
            default -> null;
        };
        if (member == null) return;
        Set<Modifier> flags = member.modifiers().getFlags();
        boolean visible = flags.contains(Modifier.PUBLIC) || (inInterface && !flags.contains(Modifier.PRIVATE));
        boolean inheritsItsComment = member.modifiers().getAnnotations().stream()
                .anyMatch(annotation -> annotation.toString().equals("@Override"));
        if (!visible || inheritsItsComment) return;
        String name = owner + "." + member.name();
        (trees.getDocComment(path) == null ? undocumented : documented).add(name);
        if (path.getLeaf() instanceof ClassTree type) {
            for (Tree inner : type.getMembers())
                visit(trees, new TreePath(path, inner), type.getKind() == Tree.Kind.INTERFACE, name);
        }
    }
}
