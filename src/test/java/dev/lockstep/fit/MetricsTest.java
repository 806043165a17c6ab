package dev.lockstep.fit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.data.Rows;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.SoftmaxModel;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("once")
class MetricsTest {
    @Test
    void twoClassesHaveAnAccuracyEach() {
        Rows rows = Rows.dense(new double[] {-1, 1, 1, 1}, 1, new double[] {-1, -1, 1, 1});
        LinearModel model = LinearModel.of(new double[] {1}, 0);
        assertThat(Metrics.of(model, Loss.hinge(), rows).classAccuracies()).containsExactly(0.5, 1);
        assertThat(Metrics.of(model, Loss.squared(), rows).classAccuracies()).isEmpty();
    }

    private static final LinearModel IDENTITY = LinearModel.of(new double[] {1}, 0);

    private static Metrics of(Loss loss, double[] scores, double[] labels, double[] weights, int from, int to) {
        Rows rows = Rows.dense(Arrays.copyOfRange(scores, from, to), 1, Arrays.copyOfRange(labels, from, to));
        return Metrics.of(IDENTITY, loss, rows.withWeights(Arrays.copyOfRange(weights, from, to)));
    }

    private static Metrics inBlocks(Loss loss, double[] scores, double[] labels, double[] weights, IntSupplier length) {
        Metrics sum = of(loss, scores, labels, weights, 0, 0);
        for (int from = 0, to; from < scores.length; from = to) {
            to = Math.min(scores.length, from + length.getAsInt());
            sum = sum.plus(of(loss, scores, labels, weights, from, to));
        }
        return sum;
    }

    @Test
    void aucIsTheCountOfPairsWithTiesAndWeights() {
        for (int seed = 0; seed < 100; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            int size = random.nextInt(20, 200), levels = seed % 2 == 0 ? random.nextInt(1, 6) : 1000;
            double[] scores = random.ints(size, 0, levels)
                    .mapToDouble(level -> random.nextBoolean() ? level : -(double) level)
                    .toArray();
            double[] labels = Arrays.stream(scores)
                    .map(z -> z + levels * random.nextGaussian() > 0 ? 1 : -1)
                    .toArray();
            double[] weights = random.ints(size, 0, 5)
                    .mapToDouble(i -> i * random.nextDouble())
                    .toArray();
            double won = 0, pairs = 0;
            for (int i = 0; i < size; i++) {
                for (int j = 0; j < size; j++) {
                    double weight = labels[i] > labels[j] ? weights[i] * weights[j] : 0;
                    won += weight * (scores[i] > scores[j] ? 1 : scores[i] == scores[j] ? 0.5 : 0);
                    pairs += weight;
                }
            }
            assertThat(of(Loss.hinge(), scores, labels, weights, 0, size).auc()).isCloseTo(won / pairs, within(1e-13));
            assertThat(inBlocks(Loss.logistic(), scores, labels, weights, () -> random.nextInt(1, 30))
                            .auc())
                    .isCloseTo(won / pairs, within(1e-13));
        }
    }

    @Test
    void manyBlocksKeepTheAucWithinItsBoundEvenForARareClass() {
        SplittableRandom random = new SplittableRandom(1);
        int size = 1_200_000;
        double[] scores = random.doubles(size).toArray(), ones = new double[size];
        double[] labels = Arrays.stream(scores)
                .map(z -> random.nextDouble() < 1e-3 * z * z ? 1 : -1)
                .toArray();
        Arrays.fill(ones, 1);
        assertThat(inBlocks(Loss.logistic(), scores, labels, ones, () -> 50_000).auc())
                .isCloseTo(of(Loss.logistic(), scores, labels, ones, 0, size).auc(), within(1e-4))
                .isCloseTo(0.75, within(0.03));
    }

    @Test
    void r2SurvivesLabelsFarFromZero() {
        double far = 1e12;
        double[] labels = {far, far + 2, far + 4, far}, scores = {far + 1, far + 2, far + 3, 0}, weights = {1, 2, 1, 0};
        assertThat(of(Loss.squared(), scores, labels, weights, 0, 4).r2()).isCloseTo(1 - 2.0 / 8, within(1e-4));
        assertThat(inBlocks(Loss.squared(), scores, labels, weights, () -> 1).r2())
                .isCloseTo(0.75, within(1e-4));
    }

    @Test
    void eachKindPrintsItsOwnFiguresAndUndefinedOnesAreNaN() {
        double[] ones = {1, 1};
        Metrics classes = of(Loss.logistic(), ones, ones, ones, 0, 2),
                values = of(Loss.squared(), ones, ones, ones, 0, 2);
        assertThat(classes.toString()).contains("accuracy 1.0, auc NaN").doesNotContain("rmse");
        assertThat(values.toString()).contains("rmse 0.0, r2 NaN").doesNotContain("accuracy");
    }

    @Test
    void eachClassHasItsAccuracy() {
        SoftmaxModel model = SoftmaxModel.of(
                List.of(LinearModel.of(new double[] {-1}, 0), LinearModel.of(new double[1], 0.5), IDENTITY));
        Rows rows =
                Rows.dense(new double[] {-1, 1, 0}, 1, new double[] {0, 0, 1}).withWeights(new double[] {3, 1, 4});
        Metrics metrics = Metrics.of(model, rows);
        assertThat(metrics.plus(metrics).classAccuracies()).containsExactly(0.75, 1, Double.NaN);
        assertThat(metrics.accuracy()).isEqualTo(7.0 / 8);
        assertThatThrownBy(() -> Metrics.of(model, rows.withLabels(new double[] {0, 3, 1})))
                .hasMessageContaining("row 1: the label is 3");
    }
}
