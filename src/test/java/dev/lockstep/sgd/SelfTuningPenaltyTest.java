package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The columns here are uncorrelated, so each weight of the optimum has a closed form. */
class SelfTuningPenaltyTest {
    private static final double[] TRUTH = {2, -1, 0.5, 0.02, 0, 0, 0, 0};

    private static double optimum(double weight, double meanSquare, double l1, double l2) {
        return Math.copySign(Math.max(0, Math.abs(weight * meanSquare) - l1), weight) / (meanSquare + l2);
    }

    @ParameterizedTest
    @CsvSource({"0, 0.5", "0.1, 0", "0.1, 0.5", "0, 1e6"})
    void denseColumnsArePenalisedAsIfStandardised(double l1, double l2) {
        Sgd sgd = Sgd.builder(TRUTH.length).loss(Loss.squared()).l1(l1).l2(l2).build();
        Random random = new Random(1);
        double[] x = new double[TRUTH.length];
        for (int i = 0; i < 30_000; i++) {
            double label = 5 + 0.5 * random.nextGaussian();
            for (int j = 0; j < x.length; j++) {
                double z = random.nextGaussian();
                x[j] = 100 * z + 1000;
                label += TRUTH[j] * z;
            }
            sgd.step(x, label);
        }
        for (int j = 0; j < x.length; j++) {
            assertThat(100 * sgd.model().weight(j)).isCloseTo(optimum(TRUTH[j], 1, l1, l2), within(0.08));
        }
        assertThat(sgd.model().nonZeros()).isEqualTo(l1 > 0 ? 3 : x.length);
    }

    @ParameterizedTest
    @CsvSource({"0, 0.02, false", "0.004, 0, false", "0.004, 0.02, false", "0.004, 0.02, true"})
    void rareIndicatorsArePenalisedAsTheyAre(double l1, double l2, boolean dense) {
        int features = 50;
        Sgd sgd = Sgd.builder(features)
                .loss(Loss.squared())
                .intercept(false)
                .l1(l1)
                .l2(l2)
                .build();
        Random random = new Random(2);
        for (int i = 0; i < 60_000; i++) {
            int j = random.nextInt(features);
            double label = TRUTH[j % TRUTH.length] + 0.3 * random.nextGaussian();
            double[] x = new double[dense ? features : 0];
            Arrays.setAll(x, k -> k == j ? 1 : 0);
            sgd.step((dense ? new Row().dense(x, 0, features) : new Row().ones(new int[] {j}, 0, 1)).label(label));
        }
        for (int j = 0; j < features; j++) {
            assertThat(sgd.model().weight(j))
                    .isCloseTo(optimum(TRUTH[j % TRUTH.length], 1.0 / features, l1, l2), within(0.12));
        }
        assertThat(sgd.model().nonZeros()).isEqualTo(l1 > 0 ? 20 : features);
    }

    @Test
    void underL1AWeightComesAndGoesWithTheTruth() {
        RawStream stream = new RawStream(3);
        Sgd sgd = RawStream.learner().l1(0.02).build();
        stream.weights[0] = 0;
        stream.weights[1] = 1;
        stream.feed(sgd, 50_000);
        assertThat(sgd.model().weight(0)).isZero();
        stream.weights[0] = 1;
        stream.weights[1] = 0;
        stream.feed(sgd, 10_000);
        assertThat(sgd.model().weight(0) * stream.spreads[0]).isCloseTo(1, within(0.1));
        assertThat(sgd.model().weight(1)).isZero();
    }

    @Test
    void softmaxTakesL1() {
        Softmax softmax = Sgd.builder(10).l1(0.02).buildSoftmax(3);
        Random random = new Random(4);
        double[] x = new double[10];
        for (int i = 0; i < 10_000; i++) {
            Arrays.setAll(x, j -> random.nextGaussian());
            softmax.step(x, x[0] > 0.5 ? 0 : x[1] > 0 ? 1 : 2);
        }
        assertThat(softmax.model().model(0).nonZeroFeatures()).containsExactly(0);
        assertThat(softmax.model().model(1).nonZeroFeatures()).contains(1).hasSizeLessThan(3);
    }
}
