package dev.lockstep.fit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import de.bwaldvogel.liblinear.Feature;
import de.bwaldvogel.liblinear.FeatureNode;
import de.bwaldvogel.liblinear.Linear;
import de.bwaldvogel.liblinear.Parameter;
import de.bwaldvogel.liblinear.SolverType;
import dev.lockstep.Table;
import dev.lockstep.data.RowSource;
import dev.lockstep.data.Rows;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.DivergenceException;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("once")
class TuningTest {
    @Test
    void theChosenStepReachesAnExactSolversLoss() {
        Rows rows = Planted.rows(5000, 1);
        var exact = new de.bwaldvogel.liblinear.Problem();
        exact.l = rows.size();
        exact.n = 5;
        exact.bias = -1;
        exact.y = IntStream.range(0, exact.l)
                .mapToDouble(i -> 2 * rows.label(i) - 3)
                .toArray();
        exact.x = IntStream.range(0, exact.l)
                .mapToObj(i -> IntStream.range(0, 5)
                        .mapToObj(j -> new FeatureNode(j + 1, j == 4 ? 1 : rows.doubleValues()[4 * i + j]))
                        .toArray(Feature[]::new))
                .toArray(Feature[][]::new);
        Linear.disableDebugOutput();
        double[] weights =
                Linear.train(exact, new Parameter(SolverType.L2R_LR, 1e6, 1e-9)).getFeatureWeights();
        double optimum = Metrics.of(
                        LinearModel.of(Arrays.copyOf(weights, 4), weights[4]),
                        Loss.logistic(),
                        rows.withLabels(exact.y))
                .loss();

        Fit fit = Trainer.logistic().train(rows);
        assertThat(fit.evaluate(rows).loss()).isBetween(optimum - 1e-9, 1.002 * optimum);
        assertThat(fit.trials()).hasSize(8).anyMatch(trial -> trial.step() == fit.step());
        assertThat(Trainer.logistic().richardson(2).passes(2).train(rows).trials())
                .allMatch(trial -> trial.richardson() == 2);
    }

    @Test
    void aPenaltyNamesTheSameObjectiveWhetherOrNotTheStepIsGiven() {
        Rows rows = Planted.rows(2000, 2);
        Fit given = Trainer.logistic().l2(0.05).step(0.002).passes(200).train(rows);
        Fit chosen = Trainer.logistic().l2(0.05).train(rows);
        assertThat(chosen.penalty()).isCloseTo(given.penalty(), withinPercentage(5));
        assertThat(chosen.evaluate(rows).loss() + chosen.penalty())
                .isCloseTo(given.evaluate(rows).loss() + given.penalty(), withinPercentage(0.05));
    }

    @Test
    void manyRowsGetOnePassUnlessMoreAreAskedFor() {
        Rows rows = Planted.rows(200_000, 7);
        Fit fit = Trainer.logistic().train(rows);
        assertThat(fit.passes()).isEqualTo(1);
        assertThat(Planted.excess(fit)).isLessThan(5e-4);
        Fit traced = Trainer.logistic().trace(true).train(rows);
        assertThat(traced.curve()).hasSize(8).last().matches(point -> point.steps() == 200_000);
        assertThat(Table.flat(traced.model())).containsExactly(Table.flat(fit.model()), within(1e-9));
        for (int passes : new int[] {1, 2, 7, 40}) {
            assertThat(Trainer.logistic()
                            .passes(passes)
                            .train(Planted.rows(900, 8))
                            .steps())
                    .isEqualTo(900L * passes);
        }
    }

    /** The optimum of so many rare words would separate the training rows, and lose without bound on new ones. */
    @Test
    void wideRowsStopBeforeTheyOverfit() {
        Rows train = words(3000, 1), test = words(3000, 2);
        Fit fit = Trainer.logistic().train(train);
        double tuned = DoubleStream.of(1e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2)
                .map(l2 -> Trainer.logistic().l2(l2).train(train).evaluate(test).loss())
                .min()
                .orElseThrow();
        assertThat(fit.evaluate(test).loss()).isLessThan(1.03 * tuned);
        assertThat(fit.warnings()).isEmpty();
    }

    /** Too few rows for their columns: the optimum would lose more on new rows than a coin. */
    @Test
    void aNarrowTableOfFewRowsStopsEarlyToo() {
        for (int size : new int[] {80, 150, 300}) {
            Fit fit = Trainer.logistic().train(normal(size, size));
            assertThat(fit.evaluate(normal(5000, 1)).loss()).as("%d rows", size).isLessThan(0.65);
        }
    }

    private static Rows normal(int size, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        double[] values =
                DoubleStream.generate(random::nextGaussian).limit(60L * size).toArray();
        double[] labels = IntStream.range(0, size)
                .mapToDouble(
                        i -> 0.4 * Arrays.stream(values, 60 * i, 60 * i + 60).sum())
                .map(score -> random.nextDouble() * (1 + Math.exp(-score)) < 1 ? 1 : -1)
                .toArray();
        return Rows.dense(values, 60, labels);
    }

    private static Rows words(int size, long seed) {
        int features = 5000, length = 20;
        double[] truth = new SplittableRandom(0).doubles(features, -1, 1).toArray();
        SplittableRandom random = new SplittableRandom(seed);
        int[] indices = random.doubles((long) size * length)
                .mapToInt(u -> (int) Math.pow(features, u))
                .toArray();
        double[] labels = IntStream.range(0, size)
                .mapToDouble(i -> Arrays.stream(indices, i * length, (i + 1) * length)
                        .mapToDouble(j -> truth[j])
                        .sum())
                .map(score -> random.nextDouble() * (1 + Math.exp(-score)) < 1 ? 1 : -1)
                .toArray();
        return Rows.ones(IntStream.rangeClosed(0, size).map(i -> i * length).toArray(), indices, features, labels);
    }

    @Test
    void theStepsTriedRespectAHeavyPenaltyAndAClippedGradient() {
        Rows rows = Planted.rows(300, 3);
        assertThat(Trainer.logistic().l2(1000).train(rows).trials()).allMatch(trial -> trial.step() * 1000 < 1);
        Rows large = rows.withLabels(IntStream.range(0, 300)
                .mapToDouble(i -> 1e6 * rows.doubleValues()[4 * i])
                .toArray());
        assertThat(Trainer.of(Loss.huber(1)).train(large).model().weight(0)).isCloseTo(1e6, withinPercentage(1));
        assertThat(Trainer.of(Loss.squared())
                        .train(Rows.dense(new double[] {1}, 1, new double[] {5}))
                        .model()
                        .predict(new double[] {1}))
                .isCloseTo(5, within(1e-3));
    }

    @Test
    void rowsSortedByLabelTrainAsWellAsShuffledOnes() {
        Rows rows = Planted.rows(5000, 4);
        assertThat(Planted.excess(Trainer.logistic().passes(10).train(Planted.sortedBy(rows, rows::label))))
                .isCloseTo(Planted.excess(Trainer.logistic().passes(10).train(rows)), within(5e-4));
    }

    @Test
    void threadsChangeTheResultLittleAndTheExecutorNotAtAll() throws IOException {
        Rows unsorted = Planted.rows(20_000, 5);
        Rows rows = Planted.sortedBy(unsorted, unsorted::label);
        ExecutorService pool = Executors.newFixedThreadPool(2);
        try {
            Fit pooled = Trainer.logistic().passes(6).threads(3, pool).train(rows);
            assertThat(pooled.model())
                    .isEqualTo(Trainer.logistic()
                            .passes(6)
                            .threads(3, Runnable::run)
                            .train(rows)
                            .model());
            assertThat(pooled.steps()).isEqualTo(120_000);
            assertThat(Planted.excess(pooled)).isLessThan(1e-3);
            RowSource source = Planted.inBlocks(unsorted, 1000);
            assertThat(Trainer.logistic().threads(3, pool).stream(source).model())
                    .isEqualTo(Trainer.logistic().threads(3, Runnable::run).stream(source)
                            .model());
            assertThatExceptionOfType(DivergenceException.class)
                    .isThrownBy(() -> Trainer.of(Loss.squared())
                            .step(100)
                            .threads(2, pool)
                            .train(rows)
                            .model());
        } finally {
            pool.shutdown();
        }
    }

    @Test
    void aResumedRunEqualsAnUnbrokenOne(@TempDir Path folder) throws IOException {
        Rows rows = Planted.rows(500, 6);
        Trainer trainer = Trainer.logistic()
                .step(0.02)
                .richardson(3)
                .l2(1e-3)
                .average(Average.linear())
                .seed(7);
        Path file = folder.resolve("model");
        trainer.passes(2).train(rows).save(file);
        Fit saved = Fit.load(file);
        assertThat(Trainer.resuming(saved).passes(3).l2(1e-3).train(rows).model())
                .isEqualTo(trainer.passes(5).train(rows).model());
        assertThat(Trainer.resuming(saved).passes(3).train(rows).steps()).isEqualTo(2500);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Trainer.resuming(saved).l2(0.5))
                .withMessageContaining("0.001, as in the model that is resumed");
    }
}
