package dev.lockstep;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("once")
class ArchitectureTest {
    private static final JavaClasses LIBRARY = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.lockstep");

    @Test
    void layersUseOnlyThoseBelow() {
        List<String> layers =
                List.of("..internal..", "..kernel..", "..data..", "..format..", "..sgd..", "..prepare..", "..fit..");
        for (int i = 0; i + 1 < layers.size(); i++) {
            noClasses()
                    .that()
                    .resideInAPackage(layers.get(i))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(layers.subList(i + 1, layers.size()).toArray(String[]::new))
                    .check(LIBRARY);
        }
    }

    @Test
    void onlyTheSimdTwinsTouchTheVectorModule() {
        noClasses()
                .that()
                .haveNameNotMatching("dev\\.lockstep\\.internal\\.(Species|\\w+Simd(NoFma)?)")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("jdk.incubator.vector")
                .check(LIBRARY);
    }

    /** A second species of one element type spoils C2's type profiles, and vectors of both get boxed. */
    @Test
    void noSweepNamesASpeciesOfItsOwn() {
        noClasses()
                .should()
                .accessFieldWhere(DescribedPredicate.describe(
                        "it is a fixed species or shape",
                        access -> access.getName().matches("(SPECIES|S)_\\w+")))
                .check(LIBRARY);
    }

    @Test
    void fusedMultiplyAddStaysBehindItsGuard() {
        noClasses()
                .that()
                .haveNameNotMatching(".*(\\.Fma|Simd)")
                .should()
                .callMethodWhere(DescribedPredicate.describe(
                        "it is fma",
                        call -> call.getName().equals("fma")
                                && call.getTargetOwner().getName().startsWith("j")))
                .check(LIBRARY);
    }
}
