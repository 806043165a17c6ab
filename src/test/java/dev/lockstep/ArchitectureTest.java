package dev.lockstep;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import dev.lockstep.sgd.RefusedRowException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("once")
class ArchitectureTest {
    private static final JavaClasses LIBRARY = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.lockstep");

    private static final String INSIDE = "dev.lockstep.internal.";

    /** Each may use only those before it. The bridge, which opens exported classes, is for those alone. */
    private static final List<String> LAYERS = List.of(
            "base",
            "simd",
            "rows",
            "engine.rule",
            "engine.kernel",
            "engine.layout",
            "engine",
            "tune",
            "io",
            "metrics",
            "condition",
            "solve",
            "train",
            "format",
            "bridge");

    @Test
    void layersUseOnlyThoseBelow() {
        classes()
                .that()
                .resideInAPackage(INSIDE + ".")
                .should()
                .resideInAnyPackage(packages(LAYERS))
                .check(LIBRARY);
        for (int i = 0; i + 1 < LAYERS.size(); i++) {
            forbid(LAYERS.get(i), LAYERS.subList(i + 1, LAYERS.size()));
        }
        forbid("condition", List.of("simd", "engine.layout", "io"));
        forbid("train", List.of("simd", "engine.layout", "io"));
        forbid("solve", List.of("simd", "engine.layout", "io"));
        forbid("io", List.of("engine.rule", "engine.layout", "engine"));
    }

    private static void forbid(String layer, List<String> others) {
        noClasses()
                .that()
                .resideInAPackage(INSIDE + layer)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages(others))
                .check(LIBRARY);
    }

    private static String[] packages(List<String> layers) {
        return layers.stream().map(layer -> INSIDE + layer).toArray(String[]::new);
    }

    @Test
    void theInsideKnowsOnlyTheApisPlainWords() {
        noClasses()
                .that()
                .resideInAPackage(INSIDE + ".")
                .and()
                .resideOutsideOfPackage(INSIDE + "bridge")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "dev\\.lockstep\\.(?!internal|\\w+\\.(Loss|Hashing|Order|Precision|Fit\\$(Trial|Point)|LibSvm\\$Label|\\w+Exception)$).*")
                .check(LIBRARY);
    }

    @Test
    void noFilesOfTheInsideFormACycle() {
        slices().assignedFrom(new SliceAssignment() {
                    @Override
                    public SliceIdentifier getIdentifierOf(JavaClass type) {
                        // The generated table leads from each family to its subclasses, so that shaders keep them.
                        return type.getName().startsWith(INSIDE)
                                        && !type.getSimpleName().equals("Variants")
                                ? SliceIdentifier.of(type.getName().replaceAll("\\$.*", ""))
                                : SliceIdentifier.ignore();
                    }

                    @Override
                    public String getDescription() {
                        return "source files";
                    }
                })
                .should()
                .beFreeOfCycles()
                .check(LIBRARY);
    }

    @Test
    void rulesKnowNoSweepAndLayoutsNoLoss() {
        noClasses()
                .that()
                .resideInAPackage(INSIDE + "engine.rule")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        ".*\\.simd\\.(?!(Lanes|Scalars|LaneStep|ChainStep|MomentumStep|Sigmoid|LossKind)\\b).*")
                .check(LIBRARY);
        noClasses()
                .that()
                .resideInAPackage(INSIDE + "engine.layout")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(".*(Loss|PlainRule|SoftmaxRule|AcceleratedRule)")
                .check(LIBRARY);
    }

    /** A model refuses a sound row whose score overflows, too. */
    @Test
    void theRowCheckStandsOnce() {
        noClasses()
                .that()
                .haveNameNotMatching(".*\\.(RowCheck|Predictor)")
                .should()
                .callConstructor(RefusedRowException.class, int.class, String.class)
                .check(LIBRARY);
    }

    /** A thread would keep the library's class loader alive through any other. */
    @Test
    void threadLocalsStandOnce() {
        noClasses()
                .that()
                .haveNameNotMatching(".*\\.PerThread")
                .should()
                .dependOnClassesThat()
                .areAssignableTo(ThreadLocal.class)
                .check(LIBRARY);
    }

    @Test
    void onlyTheSimdClassesTouchTheVectorModule() {
        noClasses()
                .that()
                .haveNameNotMatching("dev\\.lockstep\\.internal\\.simd\\.(Species|\\w+Simd(Fma|NoFma)?)")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("jdk.incubator.vector")
                .check(LIBRARY);
    }

    /** Each further species spoils C2's type profiles, so only the pair of a sparse update and the floats that fill a vector of doubles have one. */
    @Test
    void noOtherSweepNamesASpeciesOfItsOwn() {
        noClasses()
                .that()
                .haveNameNotMatching(".*\\.(Species|\\w+SparseSimd\\w*)")
                .should()
                .accessTargetWhere(DescribedPredicate.describe(
                        "it is a fixed species or shape",
                        access -> access.getName().matches("(SPECIES|S)_\\w+|forBitSize")))
                .check(LIBRARY);
    }

    @Test
    void fusedMultiplyAddStaysBehindItsGuard() {
        noClasses()
                .that()
                .haveNameNotMatching(".*(\\.Fma|Simd|SimdFma)")
                .should()
                .callMethodWhere(DescribedPredicate.describe(
                        "it is fma",
                        call -> call.getName().equals("fma")
                                && call.getTargetOwner().getName().startsWith("j")))
                .check(LIBRARY);
    }
}
