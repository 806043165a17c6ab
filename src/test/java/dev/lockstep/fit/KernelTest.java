package dev.lockstep.fit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Literal;
import dev.lockstep.Recipe;
import dev.lockstep.Table;
import dev.lockstep.data.ModelFormatException;
import dev.lockstep.data.Order;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.RbfMap;
import dev.lockstep.sgd.RefusedRowException;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.SoftmaxModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("once")
class KernelTest {
    /** One-based rows of two columns, the second in other units, with the label that their distance from the centre gives. */
    private static Rows rings(int size, long seed, ToDoubleFunction<Double> label) {
        SplittableRandom random = new SplittableRandom(seed);
        double[][] x = new double[size][];
        double[] labels = new double[size];
        for (int i = 0; i < size; i++) {
            double a = random.nextDouble(-1, 1), b = random.nextDouble(-1, 1);
            x[i] = new double[] {0, a, 5000 + 100 * b};
            labels[i] = label.applyAsDouble(Math.hypot(a, b));
        }
        return new Table(x, labels, labels).unweighted().ascending(Precision.DOUBLE);
    }

    private static Trainer small(Trainer trainer) {
        return trainer.rbfKernel(true).kernelFeatures(70);
    }

    private static Fit run(Trainer trainer, int size, ToDoubleFunction<Double> label, boolean stream)
            throws IOException {
        Rows rows = rings(size, 1, label);
        return stream
                ? trainer.stream(sink -> List.of(rings(1000, 5, label), rows).forEach(sink))
                : trainer.train(rows);
    }

    @ParameterizedTest
    @CsvSource({"1500, false", "9000, false", "9000, true"})
    @Tag("slow")
    void itLearnsWhatNoLineCan(int size, boolean stream) throws IOException {
        ToDoubleFunction<Double> wave = r -> Math.cos(4 * r),
                two = r -> r > 0.8 ? 3 : 7,
                three = r -> Math.min(2, Math.floor(2.2 * r));
        assertThat(run(small(Trainer.of(Loss.squared())), size, wave, stream)
                        .evaluate(rings(500, 2, wave))
                        .r2())
                .isGreaterThan(0.99);
        assertThat(run(small(Trainer.classifier()), size, two, stream)
                        .evaluate(rings(500, 2, two))
                        .accuracy())
                .isGreaterThan(0.96);
        assertThat(run(small(Trainer.classifier()), size, three, stream)
                        .evaluate(rings(500, 2, three))
                        .accuracy())
                .isGreaterThan(0.94);
    }

    @Test
    @Tag("slow")
    void oneWildCellDoesNotSqueezeItsColumn() throws IOException {
        assertThat(Trainer.of(Loss.squared())
                        .rbfKernel(true)
                        .kernelFeatures(128)
                        .train(Seeded.stored("rbf-outlier"))
                        .evaluate(Seeded.stored("rbf-outlier.t"))
                        .rmse())
                .isLessThan(0.11);
        for (int seed = 0; seed < 2; seed++) {
            Rows rows = rings(1000, seed, r -> Math.cos(4 * r));
            rows.doubleValues()[seed] = 1e7;
            assertThat(small(Trainer.of(Loss.squared()))
                            .bandwidth(0.6)
                            .train(rows)
                            .evaluate(rings(500, 9, r -> Math.cos(4 * r)))
                            .r2())
                    .isGreaterThan(0.98);
        }
    }

    @Test
    void everyRuleRunsOnIt() {
        Rows rows = rings(3000, 1, r -> Math.cos(4 * r));
        Supplier<Trainer> trainer =
                () -> small(Trainer.of(Loss.squared())).bandwidth(0.6).passes(8);
        for (Trainer each : List.of(
                trainer.get().accelerated(true),
                trainer.get().l2(1e-6).precision(Precision.FLOAT),
                trainer.get().l1(1e-6),
                trainer.get().richardson(2).order(Order.NORM).threads(2, Runnable::run))) {
            assertThat(each.train(rows).evaluate(rows).r2()).isGreaterThan(0.97);
        }
    }

    @Test
    void aGivenStepIsTheOptimizerOnThePublicMap() {
        Table table = Table.random(new SplittableRandom(1), 100, 5).withRealLabels();
        Fit fit = small(Trainer.of(Loss.squared()))
                .bandwidth(1.5)
                .seed(9)
                .scale(false)
                .step(0.2)
                .passes(1)
                .order(Order.GIVEN)
                .average(Average.uniform())
                .train(table.rows(true, Precision.DOUBLE));
        Recipe recipe = new Recipe();
        recipe.loss = "squared";
        recipe.step = 0.2;
        Literal literal = new Literal(recipe, 70);
        RbfMap map = RbfMap.of(5, 70, 1.5, 9);
        IntStream.range(0, 100)
                .forEach(i -> literal.step(map.mapInto(table.x[i], new double[70]), table.labels[i], table.weights[i]));
        assertThat(Table.flat(fit.onMappedRows().model())).containsExactly(literal.estimate(), within(1e-12));
    }

    @Test
    void theFileCarriesTheMapAndResumesWithTheSameBits(@TempDir Path folder) throws IOException {
        Rows rows = rings(300, 1, r -> Math.floor(2 * r));
        Supplier<Trainer> trainer =
                () -> small(Trainer.softmax()).bandwidth(1).seed(3).step(1).average(Average.linear());
        Fit fit = trainer.get().passes(2).train(rows);
        Path file = folder.resolve("model");
        fit.save(file);
        Fit loaded = Fit.load(file);
        assertThat(loaded.probabilities(rows)).isDeepEqualTo(fit.probabilities(rows));
        assertThat(Trainer.resuming(loaded).passes(3).train(rows).onMappedRows().softmaxModel())
                .isEqualTo(trainer.get().passes(5).train(rows).onMappedRows().softmaxModel());
        assertThatThrownBy(() -> SoftmaxModel.load(file))
                .isInstanceOf(ModelFormatException.class)
                .hasMessageContaining("open it as a Fit");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Trainer.resuming(loaded).bandwidth(2))
                .withMessageContaining("the bandwidth is 2");
    }

    @Test
    void aFitTakesRowsAsALinearOneDoes() {
        Rows rows = rings(300, 1, r -> r);
        Fit fit = small(Trainer.of(Loss.squared()))
                .bandwidth(1)
                .step(0.2)
                .passes(1)
                .train(rows)
                .withDenseRows(1, 2);
        double a = rows.doubleValues()[0], b = rows.doubleValues()[1], score = fit.predictLabels(rows)[0];
        assertThat(new double[] {
                    fit.withDenseRows(0, 4).predictLabel(new double[] {0, a, b, 7}),
                    fit.predictLabel(new double[] {a, b}),
                    fit.predictLabel(
                            new Row().sparse(new int[] {2, 99, 1, 2}, new double[] {b / 2, 7, a, b / 2}, 0, 4)),
                    fit.onMappedRows()
                            .model()
                            .predict(fit.featureMap().orElseThrow().mapInto(new double[] {a, b}, new double[70]))
                })
                .containsOnly(new double[] {score}, within(1e-12));
        assertThatIllegalStateException().isThrownBy(fit::model).withMessageContaining("onMappedRows");
        rows.doubleValues()[2 * 37 + 1] = Double.NaN;
        assertThatThrownBy(() -> fit.evaluate(rows))
                .isInstanceOfSatisfying(
                        RefusedRowException.class, e -> assertThat(e.row()).isEqualTo(37));
        assertThat(fit.predictLabel(new double[] {a, b})).isCloseTo(score, within(1e-12));
    }

    @Test
    void aColumnThatComesLateInAStreamJoinsTheMap() throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        double[] early = random.doubles(1000, -1, 1).toArray(),
                late = random.doubles(2 * 9000, -1, 1).toArray();
        Rows first = Rows.sparse(IntStream.rangeClosed(0, 1000).toArray(), new int[1000], early, 1, new double[1000]);
        Rows rest = Rows.dense(
                late,
                2,
                IntStream.range(0, 9000)
                        .mapToDouble(i -> Math.pow(late[2 * i + 1], 2))
                        .toArray());
        Fit fit = small(Trainer.of(Loss.squared())).bandwidth(1).stream(
                sink -> List.of(first, rest).forEach(sink));
        assertThat(fit.evaluate(rest).r2()).isGreaterThan(0.9);
    }

    @Test
    void aResumedRunGoesOnAndSaysIfTheRowsHaveGrown() {
        Fit first = small(Trainer.of(Loss.squared())).bandwidth(0.6).train(rings(30, 1, r -> Math.cos(4 * r)));
        Rows rows = rings(1000, 2, r -> Math.cos(4 * r));
        assertThat(first.evaluate(rows).r2()).isLessThan(0.95);
        assertThat(Trainer.resuming(first).train(rows).evaluate(rows).r2()).isGreaterThan(0.99);
        Arrays.setAll(rows.doubleValues(), at -> 10 * rows.doubleValues()[at]);
        assertThat(Trainer.resuming(first).train(rows).warnings().get(0)).contains("outgrown");
    }

    @Test
    void aFewRowsOrNoColumnsStillTrain() {
        for (Rows rows : List.of(
                rings(1, 1, r -> r), rings(30, 1, r -> r), Rows.dense(new double[0], 0, new double[] {1, 2, 3}))) {
            assertThat(small(Trainer.of(Loss.squared()))
                            .passes(4)
                            .train(rows)
                            .evaluate(rows)
                            .rmse())
                    .isLessThan(1);
        }
    }
}
