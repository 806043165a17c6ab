package dev.lockstep.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.lockstep.sgd.LinearModel;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("slow")
class BaselinesTest {
    private static final Map<Baseline, String> MISSING = Baseline.missing();

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"LOCKSTEP", "BUSY_JVM", "SCALAR_BACKEND", "READ"})
    void computesTheSameAverageAsLockstep(Baseline baseline) {
        // CI goes on to `bench --smoke`, which fails if any is missing.
        assumeTrue(!MISSING.containsKey(baseline), MISSING.get(baseline));
        for (Cell cell : Cell.GRID.stream()
                .filter(baseline::runsOn)
                .map(Cell::small)
                .distinct()
                .toList()) {
            Outcome ours = twoPasses(Baseline.LOCKSTEP, cell), theirs = twoPasses(baseline, cell);
            LinearModel expected = ours.model, actual = theirs.model;
            double tolerance = cell.isFloat() ? 1e-4 : 1e-10;
            assertThat(Arrays.stream(expected.weights()).max().orElseThrow()).isGreaterThan(10 * tolerance);
            assertThat(actual.weights()).as("%s", cell).containsExactly(expected.weights(), within(tolerance));
            assertThat(theirs.scores).as("%s", cell).containsExactly(ours.scores, within(tolerance));
            assertThat(actual.intercept()).isCloseTo(expected.intercept(), within(tolerance));
        }
    }

    @Test
    void everySoftmaxComputesTheSameAverage() {
        for (Cell whole : SoftmaxBenchmark.CELLS) {
            Cell cell = whole.small();
            LinearModel expected = lastClass(SoftmaxContender.of(cell, Baseline.LOCKSTEP, ""));
            assertThat(Arrays.stream(expected.weights()).max().orElseThrow()).isGreaterThan(1e-3);
            for (Baseline rival : SoftmaxBenchmark.rivals(cell)) {
                for (String matrix : MISSING.containsKey(rival)
                        ? List.<String>of()
                        : List.of(SoftmaxContender.BY_CLASS, SoftmaxContender.BY_FEATURE)) {
                    LinearModel actual = lastClass(SoftmaxContender.of(cell, rival, matrix));
                    assertThat(actual.weights())
                            .as("%s, %s", cell, rival)
                            .containsExactly(expected.weights(), within(1e-10));
                    assertThat(actual.intercept()).isCloseTo(expected.intercept(), within(1e-10));
                }
            }
        }
    }

    @Test
    void everyFormOfManyModelsComputesTheSameAverages() {
        List<ManyModels> all = ModelsBenchmark.CONTENDERS.stream()
                .map(baseline -> ManyModels.of(baseline, 8, 100))
                .toList();
        all.forEach(ManyModels::pass);
        for (int model : new int[] {0, 99}) {
            double expected = all.get(0).firstWeight(model);
            assertThat(Math.abs(expected)).isGreaterThan(1e-4);
            assertThat(all)
                    .allSatisfy(form -> assertThat(form.firstWeight(model)).isCloseTo(expected, within(1e-10)));
        }
    }

    private static LinearModel lastClass(SoftmaxContender contender) {
        contender.pass();
        return contender.estimate(contender.classes - 1);
    }

    @SuppressWarnings("ArrayRecordComponent")
    private record Outcome(LinearModel model, double[] scores) {}

    private static Outcome twoPasses(Baseline baseline, Cell cell) {
        Workload work = new Workload(cell);
        try (Contender contender = baseline.on(work)) {
            contender.pass();
            work.advance();
            contender.pass();
            return new Outcome(contender.estimate(), contender.scores());
        }
    }

    @Test
    void aModelThatHasMemorisedItsLabelsFailsTheRun() {
        Workload work = new Workload(Cell.parse("dense-cache-double-logistic-1000"));
        work.advance();
        try (Contender contender = Baseline.LOCKSTEP.on(work)) {
            for (int pass = 0; pass < 300; pass++) {
                contender.pass();
            }
            Workload rewound = new Workload(work.cell);
            assertThatIllegalStateException()
                    .isThrownBy(() -> rewound.requireLargeGradients(contender.estimate()))
                    .withMessageContaining("mean gradient");
        }
    }
}
