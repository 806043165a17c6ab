package dev.lockstep.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.data.Rows;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.Hasher;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExamplesTest {
    @Test
    void theFirstModelFindsTheTrueWeights() {
        LinearModel model = FirstModel.train();
        assertThat(model.weight(0)).isCloseTo(0.8, within(0.01));
        assertThat(model.weight(1)).isCloseTo(150, within(3.0));
    }

    @Test
    void theForecastFollowsADriftAndRaisesTheAlarmOnNonsense() {
        Forecast forecast = new Forecast(Forecast.history());
        Random random = new Random(2);
        for (int order = 0; order < 12_000; order++) {
            double[] x = {random.nextDouble(1, 20)};
            double minutes =
                    order >= 8000 ? 30 + random.nextGaussian() : (order < 3000 ? 3 : 4) * x[0] + random.nextGaussian();
            forecast.quote(order, order >= 8000 ? new double[] {1e3 * random.nextGaussian()} : x);
            forecast.deliver(order, minutes);
            if (order == 7999) {
                assertThat(forecast.quote(-1, new double[] {10})).isCloseTo(40, within(1.0));
                assertThat(forecast.isFailing()).isFalse();
            }
        }
        assertThat(forecast.isFailing()).isTrue();
    }

    @Test
    void eachInstrumentLearnsItsOwnWeights() {
        assertThat(ModelPerKey.train(1002)).containsExactly(new double[] {0, 0, 1, 0, 0, 0, 0, 0}, within(0.03));
    }

    /** The microphone's own noise is 7e-6 of the echo. */
    @Test
    void theEchoIsCancelledDownToTheNoise() {
        assertThat(EchoCanceller.powerLeft()).isBetween(5e-6, 1e-5);
    }

    @Test
    void theWaveIsLearnt() {
        assertThat(Wave.train()).isCloseTo(Math.sin(3), within(0.005));
    }

    @Test
    void theQuadrantsAreToldApart() {
        assertThat(Quadrants.train()[1]).isGreaterThan(0.99);
    }

    @Test
    void theClickModelServesWhileItLearnsAndGoesOnFromItsFile(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("model");
        ClickModel clicks = new ClickModel(file);
        Hasher hasher = clicks.newHasher();
        Impression shown = new Impression();
        FutureTask<Double> learning = new FutureTask<>(() -> clicks.learn(1_000_000));
        new Thread(learning).start();
        do {
            assertThat(clicks.serve(shown, hasher)).isStrictlyBetween(0.0, 1.0);
        } while (!learning.isDone());
        // Knowing only the rate of clicks would give 0.28, and knowing the truth 0.237.
        assertThat(learning.get()).isLessThan(0.245);
        double chance = clicks.serve(shown, hasher);
        assertThat(chance).isCloseTo(1 / (1 + Math.exp(-0.5)), within(0.03));
        double[] chances = new double[2];
        clicks.rank(shown, new String[] {"advert1", shown.advert}, hasher, chances);
        assertThat(chances[1]).isCloseTo(chance, within(1e-12)).isGreaterThan(chances[0]);
        assertThat(LinearModel.load(file).nonZeros()).isBetween(300, 5000);
        assertThat(new ClickModel(file).serve(shown, hasher)).isEqualTo(chance);
    }

    @Test
    void theFloatTrainerFindsTheTrueWeights() {
        double[] truth = new double[FloatTrainer.FEATURES];
        truth[0] = 1;
        assertThat(FloatTrainer.train()).containsExactly(truth, within(0.01));
        float[][] rows = new float[2][FloatTrainer.FEATURES];
        rows[1][0] = 2;
        assertThat(FloatTrainer.error(LinearModel.of(truth, 0), rows, new double[] {3, -1}))
                .isEqualTo(3);
    }

    @Test
    void aLossOnTheKernelsFindsTheQuantileAsTheOptimizerDoes() {
        double[] x = new double[Quantile.ROWS * Quantile.FEATURES];
        double[] labels = new double[Quantile.ROWS];
        Quantile.fill(x, labels);
        Loss loss = new Quantile.Pinball(0.9);
        Sgd sgd = Sgd.builder(Quantile.FEATURES)
                .loss(loss)
                .stepSize(StepSize.constant(0.01))
                .average(Average.uniform().from(1))
                .intercept(false)
                .build();
        sgd.train(Rows.dense(x, Quantile.FEATURES, labels));
        assertThat(Quantile.train(loss, 0.01, x, Quantile.FEATURES, labels))
                .containsExactly(new double[] {0.9, 2}, within(0.02))
                .containsExactly(sgd.model().weights(), within(1e-9));
    }

    @Test
    void aFileBecomesASavedModel(@TempDir Path folder) throws IOException {
        Path rows = Files.writeString(folder.resolve("rows"), "1 1:1\n0 2:1\n".repeat(50));
        Path saved = folder.resolve("model");
        WholeFile.main(new String[] {rows.toString(), saved.toString()});
        LinearModel model = LinearModel.load(saved).withDenseRows(1, 2);
        assertThat(model.predict(new double[] {1, 0})).isPositive();
        assertThat(model.predict(new double[] {0, 1})).isNegative();
    }

    @Test
    void theSearchPassesOverAStepTooSmallAndOneThatDiverges() {
        double[] x = new double[Quantile.ROWS * Quantile.FEATURES];
        double[] labels = new double[Quantile.ROWS];
        Quantile.fill(x, labels);
        Rows rows = Rows.dense(x, Quantile.FEATURES, labels);
        assertThat(StepSearch.best(Loss.squared(), rows, rows).model().weight(1))
                .isCloseTo(2, within(0.01));
    }
}
