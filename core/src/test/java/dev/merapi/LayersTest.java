package dev.merapi;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.merapi.error.ComputeException;
import dev.merapi.internal.bytecode.classfile.ClassCode;
import dev.merapi.internal.bytecode.classfile.Symbols;
import dev.merapi.internal.ir.Effect;
import dev.merapi.internal.ir.Effects;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Uniformity;
import dev.merapi.internal.ir.Verifier;
import dev.merapi.internal.ir.pass.lowering.Meetings;
import dev.merapi.internal.ir.pass.memory.UsualVersion;
import dev.merapi.internal.startup.Startup;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInput;
import java.io.UncheckedIOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeModel;
import java.lang.classfile.Instruction;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.instruction.ConstantInstruction;
import java.util.Arrays;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A package uses only the layers below its own. */
class LayersTest {
    /** From the top down. The packages of one layer may use each other. */
    private static final List<List<String>> LAYERS = List.of(
            List.of("internal.startup"),
            List.of("internal.table"),
            List.of("array", "algorithm", "internal.algorithm", "internal.primitive"),
            List.of("runtime", "internal.runtime"),
            List.of("internal.profile"),
            List.of("internal.driver"),
            List.of("internal.compile"),
            List.of("internal.emit"),
            List.of("internal.spirv"),
            List.of("internal.bytecode"),
            List.of("internal.ir"),
            List.of("internal.cache"),
            List.of("internal.artifact"),
            List.of("internal.report"),
            List.of("kernel", "internal.kernel"),
            List.of("error", "internal.config"));

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .importUrl(
                    ComputeException.class.getProtectionDomain().getCodeSource().getLocation());

    private static String[] patterns(List<List<String>> layers) {
        return layers.stream()
                .flatMap(List::stream)
                .map(name -> "dev.merapi." + name + "..")
                .toArray(String[]::new);
    }

    /** For strings and the types in a switch's cases, which ArchUnit does not show. */
    private static ClassModel classFile(JavaClass type) {
        try (InputStream file = type.getSource().orElseThrow().getUri().toURL().openStream()) {
            return ClassFile.of().parse(file.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Leaves out the method that javac writes for serializable lambdas, which compares the names of their classes. */
    private static Stream<String> strings(JavaClass type) {
        return classFile(type).methods().stream()
                .filter(method -> !method.methodName().equalsString("$deserializeLambda$"))
                .flatMap(method -> method.code().stream())
                .flatMap(CodeModel::elementStream)
                .flatMap(element ->
                        element instanceof ConstantInstruction load && load.constantValue() instanceof String text
                                ? Stream.of(text)
                                : Stream.empty());
    }

    @Test
    void noLayerUsesOneAboveIt() {
        for (int layer = 1; layer < LAYERS.size(); layer++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(patterns(LAYERS.subList(layer, layer + 1)))
                    .should()
                    // The API's first calls set the start-up going, which runs all layers.
                    .dependOnClassesThat(resideInAnyPackage(patterns(LAYERS.subList(0, layer)))
                            .and(not(equivalentTo(Startup.class))))
                    .allowEmptyShould(true)
                    .check(CLASSES);
        }
    }

    /** The packages that have parts, each with them from the top down. The package itself is above them all. */
    @ParameterizedTest
    @CsvSource({
        "internal.runtime, operation program virtual memory queue fault text heap lifetime device",
        "internal.bytecode, library function interpret value capture classfile",
        "internal.ir.pass, lowering memory check simplify",
        "internal.emit.lanes, value work",
        "internal.primitive.hash, table",
        "internal.primitive.tuned, merge tile",
        "internal.spirv,  opencl instruction math translate value module",
    })
    void noPartOfAPackageUsesOneAboveIt(String name, String partNames) {
        String whole = "dev.merapi." + name;
        String[] parts = Stream.concat(
                        Stream.of(whole), Stream.of(partNames.split(" ", -1)).map(part -> whole + "." + part))
                .toArray(String[]::new);
        classes()
                .that()
                .resideInAPackage(whole + "..")
                .should()
                .resideInAnyPackage(parts)
                .check(CLASSES);
        for (int part = 1; part < parts.length; part++) {
            noClasses()
                    .that()
                    .resideInAPackage(parts[part])
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(Arrays.copyOf(parts, part))
                    .check(CLASSES);
        }
    }

    @Test
    void everyPackageIsInALayerAndSaysWhatItIsFor() {
        noClasses().should().resideOutsideOfPackages(patterns(LAYERS)).check(CLASSES);
        assertThat(CLASSES.stream().map(JavaClass::getPackageName).distinct())
                .allMatch(name -> CLASSES.contain(name + ".package-info"));
    }

    /** What it read in another way would be missing from a stored kernel's transcript. */
    @Test
    void theInterpreterReadsTheHostOnlyThroughItsTranscript() {
        List<String> reads = List.of(
                "ClassFiles.resolve",
                "ClassFiles.initialize",
                "ClassFields.read",
                "Class.forName",
                "Field.get",
                "Array.get",
                "Method.invoke",
                "ElementType.of",
                "Locale.getDefault");
        assertThat(CLASSES.stream()
                        .filter(type ->
                                type.getPackageName().matches(".*bytecode\\.(library|function|interpret|value)"))
                        .flatMap(type -> type.getCodeUnitAccessesFromSelf().stream())
                        .filter(call -> reads.contains(call.getTargetOwner().getSimpleName() + "." + call.getName())))
                .isEmpty();
    }

    @Test
    void noLayerAboveTheCompilerSeesTheIr() {
        noClasses()
                .that()
                .resideInAnyPackage(patterns(LAYERS.subList(0, LAYERS.indexOf(List.of("internal.compile")))))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.merapi.internal.ir..")
                .check(CLASSES);
    }

    @Test
    void onlyTheCompilerRunsTheEmitters() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.merapi.internal.compile", "dev.merapi.internal.emit..")
                .should()
                .dependOnClassesThat()
                .haveSimpleNameEndingWith("Emitter")
                .check(CLASSES);
    }

    @Test
    void noTwoClassesShareASimpleName() {
        assertThat(CLASSES.stream()
                        .filter(JavaClass::isTopLevelClass)
                        .map(JavaClass::getSimpleName)
                        .filter(name -> !name.endsWith("-info")))
                .doesNotHaveDuplicates();
    }

    /** The rules above cannot see a use by name. */
    @Test
    void noStringNamesAClassOfTheLibrary() {
        Pattern className = Pattern.compile("dev\\.merapi(\\.\\w+)+");
        for (JavaClass type : CLASSES) {
            assertThat(strings(type)
                            .flatMap(text ->
                                    className.matcher(text.replace('/', '.')).results())
                            .map(MatchResult::group)
                            .filter(CLASSES::contain))
                    .as(type.getName())
                    .isEmpty();
        }
    }

    /** Whoever can write to the disk cache could otherwise choose what code runs. */
    @Test
    void theFrontEndReadsConstantPoolsOnlyUnderTheirLock() {
        noClasses()
                .that()
                .resideInAPackage("..bytecode..")
                .and(not(belongToAnyOf(Symbols.class, ClassCode.class)))
                .should()
                .callMethodWhere(DescribedPredicate.describe(
                        "it asks an instruction for a symbol",
                        call -> call.getTargetOwner().isAssignableTo(Instruction.class)
                                && resideInAnyPackage("java.lang.classfile.constantpool", "java.lang.constant")
                                        .test(call.getTarget().getRawReturnType())))
                .check(CLASSES);
    }

    @Test
    void nothingIsReadByJavaSerialization() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .areAssignableTo(ObjectInput.class)
                .check(CLASSES);
    }

    /** No pass but one makes these operations, none rewrites them, and any list of those that write or order would name one. */
    @Test
    void passesAndAnalysesKnowBarriersFencesAndAtomicStoresOnlyByTheirEffects() {
        List<String> operations = Stream.of(
                        Op.Barrier.class, Op.WarpBarrier.class, Op.Fence.class, Op.AtomicStore.class)
                .map(type -> type.getName().replace('.', '/'))
                .toList();
        for (JavaClass type : CLASSES.that(resideInAnyPackage("dev.merapi.internal.ir..")
                .and(not(belongToAnyOf(Op.class, Effects.class, Verifier.class, Meetings.class))))) {
            for (PoolEntry entry : classFile(type).constantPool()) {
                if (entry instanceof ClassEntry named)
                    assertThat(named.asInternalName()).as(type.getName()).isNotIn(operations);
            }
        }
    }

    /** A second analysis would have to ask which operations differ between threads, or which position a value is. */
    @Test
    void onlyUniformityWorksOutOnWhatThreadsDisagree() {
        noClasses()
                .that()
                .resideInAPackage("dev.merapi.internal.ir..")
                .and(not(belongToAnyOf(Uniformity.class, Effects.class, Effect.class)))
                .should()
                .accessField(Effect.class, Effect.DIFFERS.name())
                .check(CLASSES);
        noClasses()
                .that()
                .resideInAPackage("dev.merapi.internal.ir.pass..")
                // It recognizes the global index, to give it a bound.
                .and(not(belongToAnyOf(UsualVersion.class)))
                .should()
                .callMethod(Op.Position.class, "coordinate")
                .check(CLASSES);
    }

    /** A second test would have to name the root package of the JDK or of Merapi. */
    @Test
    void onlyUserCodeTellsWhoseAFrameIs() {
        Pattern root = Pattern.compile("(java|jdk|dev[./]merapi)[./]");
        // The other two read the library's own jar.
        for (JavaClass type : CLASSES.that(not(nameMatching(".*\\.(UserCode|Preloader|Versions)"))))
            assertThat(strings(type)).as(type.getName()).noneMatch(root.asMatchPredicate());
    }

    @Test
    void onlyTheDriversCallNativeCode() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.merapi.internal.driver..")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(java.lang.foreign.Linker.class, java.lang.foreign.SymbolLookup.class)
                .check(CLASSES);
    }
}
