package dev.merapi;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.merapi.error.ComputeException;
import dev.merapi.internal.startup.Startup;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A package uses only the layers below its own. */
class LayersTest {
    /** From the top down. The packages of one layer may use each other. */
    private static final List<List<String>> LAYERS = List.of(
            List.of("internal.startup"),
            List.of("algorithm", "internal.algorithm", "internal.primitive"),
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
        "internal.runtime, operation program virtual memory queue fault heap lifetime device",
        "internal.bytecode, library interpret value capture classfile",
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
                        .filter(type -> type.getPackageName().matches(".*bytecode\\.(library|interpret|value)"))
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
