package dev.lockstep.fit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.lockstep.Table;
import dev.lockstep.data.Rows;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.RefusedRowException;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.Softmax;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import org.junit.jupiter.api.Test;

class HandOverTest {
    private static Rows rows(int size, long seed, DoubleUnaryOperator label) {
        Random random = new Random(seed);
        double[] x = new double[3 * size], y = new double[size];
        for (int i = 0; i < size; i++) {
            double a = random.nextGaussian(), b = Math.exp(random.nextGaussian()), c = random.nextInt(20) == 0 ? 1 : 0;
            x[3 * i] = 5e4 + 1e3 * a;
            x[3 * i + 1] = 1e-3 * b;
            x[3 * i + 2] = c;
            y[i] = label.applyAsDouble(2 * a - b + 3 * c + 0.5 * random.nextGaussian());
        }
        return Rows.dense(x, 3, y);
    }

    @Test
    void theOptimizerStartsAtTheModelAndItsRowsStillCount() {
        Fit fit = Trainer.of(Loss.squared()).train(rows(6000, 1, z -> z));
        Rows test = rows(3000, 2, z -> z), shifted = rows(40_000, 3, z -> z + 4);
        Sgd sgd = fit.optimizer();
        assertThat(Table.flat(sgd.model())).containsExactly(Table.flat(fit.model()), within(1e-9));
        assertThat(sgd.steps()).isEqualTo(6000);
        double[] x = {5.3e4, 0.002, 1};
        assertThat(sgd.predict(x)).isCloseTo(fit.model().predict(x), within(1e-9));

        double before = fit.evaluate(test).loss();
        Rows alike = rows(5000, 4, z -> z);
        double[] ratios = new double[500];
        for (int i = 0; i < ratios.length; i++) {
            sgd.train(alike, 10 * i, 10 * i + 10);
            ratios[i] = Metrics.of(sgd.model(), Loss.squared(), test).loss() / before;
        }
        assertThat(Arrays.stream(ratios).limit(100).max().orElseThrow()).isLessThan(1.02);
        assertThat(Arrays.stream(ratios).average().orElseThrow()).isLessThan(1.02);

        Sgd misled = fit.optimizer();
        misled.train(shifted, 0, 100);
        assertThat(misled.model()).isNotEqualTo(fit.model());
        assertThat(Metrics.of(misled.model(), Loss.squared(), test).loss()).isLessThan(1.05 * before);
        misled.train(shifted, 100, 3000);
        assertThat(Metrics.of(misled.model(), Loss.squared(), shifted).loss()).isLessThan(2 * before);
    }

    @Test
    void aFewRowsOfOneClassDoNotUndoAClassifier() {
        Fit fit = Trainer.logistic()
                .l2(1e-3)
                .train(rows(6000, 1, z -> z > 0 ? 7 : 3))
                .withoutState();
        Rows test = rows(3000, 2, z -> z > 0 ? 1 : -1);
        Sgd sgd = fit.optimizer();
        sgd.train(rows(50, 3, z -> 1));
        double before = Metrics.of(fit.model(), Loss.logistic(), test).accuracy();
        assertThat(Metrics.of(sgd.model(), Loss.logistic(), test).accuracy())
                .isGreaterThan(0.9)
                .isCloseTo(before, within(0.005));
        sgd.train(rows(20_000, 4, z -> z > 0 ? 1 : -1));
        assertThat(sgd.model().weight(0)).isCloseTo(fit.model().weight(0), withinPercentage(20));
    }

    @Test
    void aColumnWithALongTailKeepsTheUnitOfItsEarlierRows() throws IOException {
        Random random = new Random(5);
        double[] x = random.doubles(12_000)
                .map(u -> u < 0.005 ? 2000 * random.nextDouble() : 1 + u)
                .toArray();
        // The slope among the usual values would be far too steep for the large ones.
        Rows rows = Rows.dense(
                x,
                1,
                Arrays.stream(x)
                        .map(value -> 10 * Math.min(value, 2) + random.nextGaussian())
                        .toArray());
        Fit fit = Trainer.of(Loss.squared()).train(rows);
        Sgd sgd = fit.optimizer();
        byte[] first = sgd.toBytes();
        for (int from = 0; from < rows.size(); from += 100) {
            sgd.train(rows, from, from + 100);
            assertThat(Metrics.of(sgd.model(), Loss.squared(), rows).loss())
                    .isLessThan(2 * fit.evaluate(rows).loss());
        }
        Sgd loaded = Sgd.fromBytes(sgd.toBytes(), Loss.squared());
        assertThat(loaded.toBytes()).isEqualTo(sgd.toBytes());
        loaded.reset();
        assertThat(loaded.toBytes()).isEqualTo(first);
    }

    @Test
    void classWeightsGoOnOnlineAndInCheckpoints() throws IOException {
        Fit fit = Trainer.logistic().classWeights(Map.of(7.0, 10.0)).train(rows(500, 1, z -> z > 0 ? 7 : 3));
        Sgd sgd = Sgd.fromBytes(fit.optimizer().toBytes(), Loss.logistic());
        Rows more = rows(20_000, 2, z -> z > 0 ? 1 : -1);
        sgd.train(more);
        LinearModel right =
                Trainer.logistic().classWeights(Map.of(1.0, 10.0)).train(more).model();
        // Without the weights, this score would be lower by log 10 or so.
        double[] x = {5.05e4, 0.001, 0};
        assertThat(sgd.predict(x)).isCloseTo(right.predict(x), within(0.4));

        Rows noise = rows(20_000, 3, z -> Math.floorMod(Double.doubleToLongBits(z), 3));
        Softmax softmax = Trainer.softmax()
                .classWeights(Map.of(30.0, 8.0))
                .train(rows(300, 4, z -> 10 + 10 * Math.floorMod(Double.doubleToLongBits(z), 3)))
                .softmaxOptimizer();
        softmax.train(noise);
        double[] chances = new double[3];
        softmax.probabilitiesInto(new Row().dense(x, 0, 3), chances);
        assertThat(chances).containsExactly(new double[] {0.1, 0.1, 0.8}, within(0.05));
    }

    @Test
    void aClassWeightThatNoRowTakesIsReported() {
        Fit fit = Trainer.logistic().classWeights(Map.of(0.0, 10.0)).train(rows(500, 1, z -> z > 0 ? 1 : -1));
        assertThat(fit.warnings()).singleElement().asString().contains("class weight", "label 0");
    }

    @Test
    void denseRowsThatStartAtFeatureOneAreNeverReadFromZero() {
        Rows oneBased = Rows.sparse(
                new int[] {0, 1, 2, 3}, new int[] {1, 2, 3}, new double[] {1, 1, 1}, 4, new double[] {1, 2, 3});
        Fit fit = Trainer.of(Loss.squared()).train(oneBased), fromOne = fit.withDenseRows(1, 4);
        Sgd sgd = fromOne.optimizer();
        assertThatThrownBy(() -> sgd.predict(new double[] {1, 0, 0, 0})).isInstanceOf(RefusedRowException.class);
        assertThat(sgd.predict(new double[] {0, 1, 0, 0, 0}))
                .isCloseTo(fromOne.model().predict(new double[] {1, 0, 0, 0}), within(1e-9));
        assertThat(fromOne.model()).isNotEqualTo(fit.withDenseRows(0, 4).model());
    }

    @Test
    void softmaxKeepsTheOrderOfItsLabels() {
        Fit fit = Trainer.softmax().train(rows(3000, 1, z -> z < -2 ? 30 : z < 0 ? 10 : 20));
        Softmax softmax = fit.softmaxOptimizer();
        assertThat(Table.flat(softmax.model().model(2)))
                .containsExactly(Table.flat(fit.softmaxModel().model(2)), within(1e-9));
        softmax.train(rows(2000, 2, z -> z < -2 ? 2 : z < 0 ? 0 : 1));
        assertThat(softmax.progress().loss())
                .isLessThan(0.4 * softmax.progress().constantLoss());
        assertThatIllegalStateException().isThrownBy(fit::optimizer).withMessageContaining("softmax");
    }
}
