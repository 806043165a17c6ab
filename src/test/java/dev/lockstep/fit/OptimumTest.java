package dev.lockstep.fit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.lockstep.Table;
import dev.lockstep.data.LibSvm;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.sgd.Loss;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Problems that name one optimum, which SGD alone would not reach. */
@Tag("once")
class OptimumTest {
    private static double objective(Fit fit, Rows rows) {
        assertThat(fit.converged()).isTrue();
        assertThat(fit.warnings()).isEmpty();
        return fit.evaluate(rows).loss() + fit.penalty();
    }

    @Test
    void storedPowersOfAYearGetTheirExactFitAndErrors() throws IOException {
        Rows rows = Seeded.stored("year-degree4");
        assertThat(Trainer.of(Loss.squared()).train(rows).evaluate(rows).rmse()).isCloseTo(0.2954, within(1e-4));
        Interval first = Trainer.of(Loss.squared())
                .intervals(true)
                .train(rows)
                .interval(1)
                .orElseThrow();
        assertThat(first.estimate()).isCloseTo(1.016, within(1e-4));
        assertThat(first.standardError()).isCloseTo(0.0166, within(1e-4));
        assertThat(Trainer.of(Loss.squared())
                        .intervals(true)
                        .train(Seeded.stored("year-degree3"))
                        .interval(1)
                        .orElseThrow()
                        .standardError())
                .isCloseTo(0.01555, within(1e-5));
    }

    /** Powers of the year less 2,000 span the same models, and are well conditioned. */
    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4})
    void powersOfAYearFitAsCentredOnesDo(int degree) {
        for (Loss loss : List.of(Loss.squared(), Loss.logistic())) {
            SplittableRandom random = new SplittableRandom(degree);
            double[][] raw = new double[400][degree], centred = new double[400][degree + 1];
            double[] labels = new double[400];
            for (int i = 0; i < 400; i++) {
                int row = i, year = random.nextInt(1985, 2016);
                Arrays.setAll(raw[i], j -> Math.pow(year, j + 1));
                Arrays.setAll(centred[i], j -> Math.pow((year - 2000) / 10.0, j));
                double score = centred[row][degree] - centred[row][1] + random.nextGaussian();
                labels[i] = loss.isClassification() ? Math.signum(score) : score;
            }
            Rows rows = Rows.dense(raw, labels);
            double exact = Newton.meanLoss(centred, labels, loss, Newton.solve(centred, labels, loss));
            assertThat(objective(Trainer.of(loss).l2(0).train(rows), rows)).isCloseTo(exact, withinPercentage(0.01));
            assertThat(Trainer.of(loss).train(rows).evaluate(rows).loss()).isCloseTo(exact, withinPercentage(6));
            // A given step has no preconditioner, so its check may be blind, but must not be wrong.
            assertThat(Trainer.of(loss).step(0.01).train(rows).converged()).isFalse();
        }
    }

    @Test
    void storedLassoProblemsReachTheirOptima() throws IOException {
        Rows wide = Seeded.stored("lasso-wide-small-penalty"), raw = Seeded.stored("lasso-raw-units");
        Fit sparse = Trainer.of(Loss.squared()).l1(1e-4).train(wide);
        assertThat(objective(sparse, wide)).isCloseTo(0.00082965, within(1e-8));
        assertThat(sparse.model().nonZeros()).isEqualTo(6);
        Fit unscaled = Trainer.of(Loss.squared()).l1(2000).scale(false).train(raw);
        assertThat(objective(unscaled, raw)).isCloseTo(2.490e8, withinPercentage(0.03));
        assertThat(unscaled.model().weight(3)).isCloseTo(548.5, within(0.1));
    }

    /** At the optimum a weight's slope is the penalty, or within it where the weight is 0. */
    @ParameterizedTest
    @CsvSource({"1, 40, 90, 1e-4, 0", "2, 50, 100, 1e-2, 0", "3, 200, 6, 20, 1970", "4, 100, 12, 0.5, 300"})
    void aLassoMeetsItsOptimalityConditions(long seed, int rows, int columns, double l1, double offset) {
        Table table = new Seeded(seed, columns, 1, 30).draw(rows);
        Arrays.stream(table.x)
                .forEach(x -> Arrays.setAll(x, j -> offset == 0 ? x[j] : offset + x[j] * Math.pow(10, j % 4 - 1)));
        Fit fit = Trainer.of(Loss.squared()).l1(l1).scale(false).train(table.rows(false, Precision.DOUBLE));
        assertThat(fit.converged()).isTrue();
        for (int column = 0; column < columns; column++) {
            int j = column;
            double slope = IntStream.range(0, rows)
                    .mapToDouble(i -> (table.labels[i] - fit.model().predict(table.x[i])) * table.x[i][j])
                    .average()
                    .orElseThrow();
            assertThat(slope / l1)
                    .isCloseTo(
                            Math.signum(fit.model().weight(j)),
                            within(fit.model().weight(j) == 0 ? 1.0001 : 1e-4));
        }
    }

    /** Rows of ones among columns of falling frequency, nearly separable. */
    static Rows words(int size, int features, long seed) {
        double[] truth = new SplittableRandom(features).doubles(features, -1, 1).toArray();
        SplittableRandom random = new SplittableRandom(seed);
        int[] indices = IntStream.range(0, size)
                .flatMap(i -> random.doubles()
                        .mapToInt(u -> (int) Math.pow(features, u))
                        .distinct()
                        .limit(12)
                        .sorted())
                .toArray();
        double[] labels = IntStream.range(0, size)
                .mapToDouble(i -> Math.signum(Arrays.stream(indices, 12 * i, 12 * i + 12)
                                .mapToDouble(j -> truth[j])
                                .sum()
                        + random.nextGaussian()))
                .toArray();
        return Rows.ones(IntStream.rangeClosed(0, size).map(i -> 12 * i).toArray(), indices, features, labels);
    }

    @Test
    @Tag("slow")
    void theStoredWeakPenaltyReachesItsOptimum() throws IOException {
        Rows rows = Seeded.stored("weak-penalty");
        Rows balanced = rows.withWeights(IntStream.range(0, 3000)
                .mapToDouble(i -> 1500.0 / (rows.label(i) > 0 ? 762 : 2238))
                .toArray());
        assertThat(objective(Trainer.logistic().l2(1e-6).train(balanced), balanced))
                .isLessThan(0.0393);
    }

    /** With no intercept, the gap is at most the squared gradient over twice the penalty. */
    @ParameterizedTest
    @ValueSource(doubles = {1e-6, 1e-3})
    void aWideProblemWithAPenaltyEndsWithinItsBound(double l2) {
        Rows rows = words(2000, 4000, 1);
        Fit fit = Trainer.logistic().l2(l2).intercept(false).train(rows);
        double[]
                gradient = Arrays.stream(fit.model().weights()).map(w -> l2 * w).toArray(),
                scores = new double[2000];
        fit.model().predictInto(rows, scores);
        for (int at = 0; at < rows.indices().length; at++) {
            gradient[rows.indices()[at]] += Loss.logistic().derivative(rows.label(at / 12), scores[at / 12]) / 2000;
        }
        assertThat(Arrays.stream(gradient).map(g -> g * g / 2 / l2).sum()).isLessThan(0.005 * objective(fit, rows));
    }

    @Test
    void aYearAmongManyRareColumnsIsFitted() throws IOException {
        assertThat(Trainer.of(Loss.squared())
                        .train(Seeded.stored("wide-year"))
                        .evaluate(Seeded.stored("wide-year.t"))
                        .r2())
                .isGreaterThan(0.92);
        for (int seed = 0; seed < 3; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            int[] indices = new int[3 * 8000];
            double[] values = new double[3 * 8000], labels = new double[8000];
            for (int i = 0; i < 8000; i++) {
                double present = random.nextInt(4) == 0 ? 1 : 0, age = 10 * random.nextGaussian();
                System.arraycopy(new int[] {0, 1, random.nextInt(2, 2000)}, 0, indices, 3 * i, 3);
                System.arraycopy(new double[] {present * (2000 + age), present, 1}, 0, values, 3 * i, 3);
                labels[i] = 0.2 * present * age + 0.1 * random.nextGaussian();
            }
            Rows rows = Rows.sparse(
                    IntStream.rangeClosed(0, 8000).map(i -> 3 * i).toArray(), indices, values, 2000, labels);
            assertThat(Trainer.of(Loss.squared()).seed(seed).train(rows).model().weight(0))
                    .isCloseTo(0.2, withinPercentage(3));
        }
    }

    @Test
    void theHingeFitsCollinearColumnsToo() {
        Awkward.Drawn train = Awkward.TWIN_COLUMNS.draw(Loss.hinge(), 5000, 1, false);
        Rows plain = Rows.dense(train.plain(), train.labels());
        assertThat(objective(Trainer.of(Loss.hinge()).train(train.rows()), train.rows()))
                .isCloseTo(objective(Trainer.of(Loss.hinge()).train(plain), plain), withinPercentage(1));
    }

    @ParameterizedTest
    @CsvSource({
        "spector, logistic, 0.4028011",
        "nist-wampler4, squared, 1.989387e10",
        "nist-filip, squared, 4.852752e-6"
    })
    @EnabledIfEnvironmentVariable(named = "LOCKSTEP_DATA", matches = ".+")
    void smallPublicTablesReachTheirOptimumForEverySeed(String name, String loss, double exact) throws IOException {
        Rows rows = LibSvm.read(Path.of(System.getenv("LOCKSTEP_DATA"), "small", name));
        for (int seed = 0; seed < 5; seed++) {
            assertThat(objective(Trainer.of(Loss.named(loss)).l2(0).seed(seed).train(rows), rows))
                    .isCloseTo(exact, withinPercentage(1e-4));
        }
    }
}
