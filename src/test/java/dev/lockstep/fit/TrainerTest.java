package dev.lockstep.fit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Literal;
import dev.lockstep.Recipe;
import dev.lockstep.Table;
import dev.lockstep.data.Order;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.rows.Columns;
import dev.lockstep.internal.rows.Feeder;
import dev.lockstep.internal.rows.Norms;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.RefusedRowException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("once")
class TrainerTest {
    @Test
    void withoutScalingItIsThePlainRecursion() {
        Table table = Table.random(new SplittableRandom(1), 300, 12);
        Recipe recipe = new Recipe();
        recipe.l2 = 0.1;
        recipe.decay = 0.5;
        Literal literal = new Literal(recipe, 12);
        IntStream.range(0, 600)
                .map(i -> i % 300)
                .forEach(i -> literal.step(table.x[i], table.labels[i], table.weights[i]));
        LinearModel model = Trainer.logistic()
                .step(recipe.step)
                .decay(0.5)
                .l2(0.1)
                .passes(2)
                .order(Order.GIVEN)
                .average(Average.uniform())
                .scale(false)
                .train(table.rows(true, Precision.DOUBLE))
                .model();
        assertThat(Table.flat(model)).containsExactly(literal.estimate(), within(1e-12));
    }

    @ParameterizedTest
    @EnumSource
    void everyOrderFindsAPlantedModelInTheRowsOwnUnits(Order order) {
        SplittableRandom random = new SplittableRandom(2);
        Table table = Table.random(random, 3000, 3);
        for (int i = 0; i < 3000; i++) {
            double[] x = table.x[i];
            x[0] = 5000 + 1000 * x[0];
            x[1] = i % 5 == 0 ? 40 * x[1] : 0;
            table.labels[i] = 0.002 * x[0] - 0.1 * x[1] + 3 * x[2] + 7 + (table.weights[i] == 0 ? 1e3 : 0);
        }
        Trainer trainer = Trainer.of(Loss.squared()).order(order);
        double[] dense =
                Table.flat(trainer.train(table.rows(false, Precision.DOUBLE)).model());
        assertThat(dense).containsExactly(new double[] {0.002, -0.1, 3, 7}, within(1e-6));
        assertThat(Table.flat(trainer.train(table.rows(true, Precision.DOUBLE)).model()))
                .isEqualTo(dense);
        assertThat(Table.flat(trainer.precision(Precision.FLOAT)
                        .train(table.rows(true, Precision.DOUBLE))
                        .model()))
                .containsExactly(dense, within(1e-3));
    }

    @Test
    void eachKindOfColumnGetsItsOwnScaling() {
        // Columns: 0/1; mostly filled; rare and large; rare and small; constant; never used.
        double[][] x = {{1, 2, 8, 0, 3, 0}, {0, 2, 0, 0.5, 3, 0}, {1, 0, 0, 0, 3, 0}, {1, 0, 0, 0, 3, 0}};
        Rows rows = new Table(x, new double[4], new double[4]).unweighted().rows(false, Precision.DOUBLE);
        assertThat(firstScaledRow(rows, true)).containsExactlyInAnyOrder(1, 1, 1, 0, 0);
        assertThat(firstScaledRow(rows, false)).containsExactlyInAnyOrder(1, 2, 1, 0, 1);
    }

    @Test
    void commonWordsInTextAreNotStandardised() {
        double[][] x = new double[100][101];
        for (int i = 0; i < 100; i++) {
            x[i][0] = 2 + 2 * (i % 2);
            x[i][i + 1] = 1;
        }
        Rows rows = new Table(x, new double[100], new double[100]).unweighted().rows(false, Precision.DOUBLE);
        assertThat(firstScaledRow(rows, true)).containsExactly(0.5, 1);
    }

    private static double[] firstScaledRow(Rows rows, boolean intercept) {
        Block block = Internals.of(rows);
        Scaling scaling = new Scaling(true, 0).settle(new ColumnStatistics(block, Columns.of(block)), intercept);
        Block scaled = scaling.apply(block, block, Precision.DOUBLE, scaling.features, true);
        return Arrays.copyOf(scaled.doubles, scaled.to(0));
    }

    @Test
    void theNormOrderIsUnbiasedAndBounded() {
        Block rows = Internals.of(Rows.dense(new double[] {0.1, 1, 10}, 1, new double[] {0, 1, 2}));
        Norms norms = new Norms(rows, false);
        Feeder feeder = new Feeder(rows, 0, 3, Order.NORM, norms);
        SplittableRandom random = new SplittableRandom(3);
        double[] totals = new double[3];
        for (int pass = 0; pass < 50_000; pass++) {
            feeder.pass(
                    random,
                    0,
                    3,
                    (block, from, to) -> IntStream.range(from, to).forEach(i -> {
                        totals[(int) block.labels[i]] += block.weight(i) / 50_000;
                        assertThat(block.weight(i) * Math.pow(block.doubles[block.from(i)], 2))
                                .isLessThan(2 * norms.mean);
                    }));
        }
        assertThat(totals).containsExactly(new double[] {1, 1, 1}, within(0.03));
    }

    @Test
    void aShuffledPassVisitsEachRowOnceInAnOrderOfItsOwnWhereverItIsCut() {
        SplittableRandom random = new SplittableRandom(4);
        for (int size : new int[] {9, 511, 1025, 70_001}) {
            Block rows = Internals.of(Rows.dense(new double[size], 1, new double[size]));
            Feeder feeder = new Feeder(rows, 2, size, Order.SHUFFLE, new Norms(rows, true));
            int cut = random.nextInt(size - 2);
            List<Integer> whole = visits(feeder, 1, 0, size - 2), halves = visits(feeder, 1, 0, cut);
            halves.addAll(visits(feeder, 1, cut, size - 2));
            assertThat(whole).isEqualTo(halves).isNotEqualTo(visits(feeder, 2, 0, size - 2));
            assertThat(whole.stream().sorted().toList())
                    .isEqualTo(IntStream.range(2, size).boxed().toList());
        }
    }

    private static List<Integer> visits(Feeder feeder, long seed, int from, int to) {
        List<Integer> visits = new ArrayList<>();
        feeder.pass(
                new SplittableRandom(seed),
                from,
                to,
                (block, first, end) -> IntStream.range(first, end).forEach(visits::add));
        return visits;
    }

    @Test
    void theLargerOfTwoLabelsIsPositive() {
        Rows rows = Rows.dense(new double[] {-1, 1, -2, 2}, 1, new double[] {2, 4, 2, 4});
        Fit fit = Trainer.logistic().train(rows);
        assertThat(fit.positiveLabel()).hasValue(4);
        assertThat(fit.model().weight(0)).isPositive();
        assertThat(fit.evaluate(rows).accuracy()).isEqualTo(1);
        assertThat(Trainer.logistic().positiveLabel(2).train(rows).model().weight(0))
                .isNegative();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Trainer.logistic()
                        .train(rows.withLabels(new double[] {1, 2, 3.5, 1}))
                        .model())
                .withMessageContaining("3 classes (1, 2, 3.5)");
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        Trainer.logistic().train(rows.withLabels(new double[4])).model())
                .withMessageContaining("one class only");
    }

    @Test
    void metricsAreWeightedMeans() {
        Rows rows = Rows.dense(new double[] {2, 3}, 1, new double[] {1, -1}).withWeights(new double[] {3, 1});
        Metrics metrics = Metrics.of(LinearModel.of(new double[] {1}, 0), Loss.hinge(), rows);
        assertThat(metrics.loss()).isEqualTo(1);
        assertThat(metrics.accuracy()).isEqualTo(0.75);
        assertThat(metrics.rmse()).isNaN();
        Metrics regression = Metrics.of(LinearModel.of(new double[] {1}, 0), Loss.squared(), rows);
        assertThat(regression.rmse()).isEqualTo(Math.sqrt(19 / 4.0));
        assertThat(regression.accuracy()).isNaN();
    }

    @Test
    void aRowOfWeightZeroCountsForNothing() throws IOException {
        Rows rows = Rows.dense(new double[] {3, -2, 1e308}, 1, new double[] {1, 0, 7})
                .withWeights(new double[] {1, 1, 0});
        Rows without = Rows.dense(new double[] {3, -2}, 1, new double[] {1, 0});
        for (Loss loss : List.of(Loss.logistic(), Loss.squared())) {
            Trainer trainer = Trainer.of(loss).order(Order.GIVEN).trace(true);
            Fit fit = trainer.train(rows);
            assertThat(fit.model()).isEqualTo(trainer.train(without).model());
            assertThat(fit.curve()).isEqualTo(trainer.train(without).curve());
            assertThat(fit.evaluate(rows)).hasToString(fit.evaluate(without).toString());
            assertThat(trainer.stream(sink -> sink.accept(rows)).model())
                    .isEqualTo(trainer.stream(sink -> sink.accept(without)).model());
        }
    }

    @Test
    void anUnsoundRowIsRefusedByItsIndex() {
        Rows rows = Rows.dense(new double[] {1, Double.NaN}, 1, new double[] {1, 0});
        assertThatExceptionOfType(RefusedRowException.class)
                .isThrownBy(() -> Trainer.logistic().train(rows))
                .matches(e -> e.row() == 1);
        Rows outside = Rows.sparse(new int[] {0, 1, 2}, new int[] {0, 1}, new double[] {1, 1}, 1, new double[] {1, 0});
        assertThatExceptionOfType(RefusedRowException.class)
                .isThrownBy(() -> Trainer.logistic().train(outside))
                .withMessageContaining("row 1: an index is 1");
    }

    @Test
    void aRepeatedIndexCountsAsTheSumEvenInOrder() {
        double[] labels = {1, 2, 4};
        Rows split = Rows.sparse(new int[] {0, 2, 3, 4}, new int[4], new double[] {1, 2, 5, 6}, 1, labels);
        assertThat(Trainer.of(Loss.squared()).train(split).model())
                .isEqualTo(Trainer.of(Loss.squared())
                        .train(Rows.dense(new double[] {3, 5, 6}, 1, labels))
                        .model());
    }
}
