package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The self-tuning learner, when a stream changes under it. Losses are multiples of the true model's. */
@Tag("once")
class RecoveryTest {
    private final RawStream stream = new RawStream(1);
    private final Sgd sgd = RawStream.learner().build();

    private void settle() {
        stream.feed(sgd, 5000);
        assertThat(stream.feed(sgd, 5000)).isLessThan(1.06);
    }

    private void assertRecovers(int within, double loss) {
        stream.feed(sgd, within);
        assertThat(stream.feed(sgd, 2000)).isLessThan(loss);
    }

    @Test
    void fromNewTrueWeights() {
        settle();
        stream.redraw();
        stream.feed(sgd, 100);
        assertThat(sgd.progress().averaged()).isFalse();
        assertThat(sgd.progress().leadingStep()).isGreaterThan(0.5);
        assertThat(sgd.progress().loss()).isGreaterThan(2 * RawStream.BEST_LOSS);
        assertRecovers(200, 1.7);
        assertRecovers(1000, 1.15);
        assertThat(sgd.progress().loss()).isCloseTo(RawStream.BEST_LOSS, withinPercentage(20));
    }

    @Test
    void fromATripledSpread() {
        settle();
        stream.size = 3;
        assertRecovers(0, 1.1);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 50, 500})
    void fromABurstOfLargeRows(int length) {
        settle();
        stream.size = 1000;
        stream.feed(sgd, length);
        stream.size = 1;
        assertRecovers(length > 100 ? 4000 : 0, 1.2);
    }

    @ParameterizedTest
    @ValueSource(doubles = {1e4, -1e12, Double.MAX_VALUE})
    void fromWildCells(double wild) {
        settle();
        double sum = 0;
        for (int cell = 0; cell < 30; cell++) {
            Row row = stream.next();
            stream.x[cell % 3] = wild;
            assertThat(sgd.predictThenStep(row)).isCloseTo(stream.label, within(100.0));
            sum += stream.feed(sgd, 500);
        }
        assertThat(sum / 30).isLessThan(1.06);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 5, 20, 100})
    void fromAWildCellAmongTheFirstRows(int rowsBefore) {
        stream.feed(sgd, rowsBefore);
        Row row = stream.next();
        stream.x[3] = 1e12;
        sgd.step(row);
        assertRecovers(3000, 1.15);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLongTailIsFollowedOnlyIfTheLabelFollowsIt(boolean linear) {
        Sgd one = Sgd.builder(1).loss(Loss.squared()).build();
        Random random = new Random(2);
        for (int i = 1; i <= 30_000; i++) {
            double x = random.nextGaussian() + (i % 2500 == 0 ? 30 : 0);
            one.step(new double[] {x}, (linear ? x : Math.min(x, 4)) + 0.1 * random.nextGaussian());
        }
        assertThat(one.predict(new double[] {30})).isCloseTo(linear ? 30 : 12, within(linear ? 0.5 : 7));
    }

    @Test
    void spikesThatKeepComingAndThatMatterAreLearnt() {
        Sgd one = Sgd.builder(1).loss(Loss.squared()).build();
        Random random = new Random(3);
        for (int i = 0; i < 200_000; i++) {
            double x = random.nextInt(200) == 0 ? 100 : 0.01 * random.nextGaussian();
            one.step(new double[] {x}, x / 20 + 0.1 * random.nextGaussian());
        }
        assertThat(one.predict(new double[] {100})).isCloseTo(5, within(0.2));
    }

    @Test
    void fromAWildLabel() {
        settle();
        sgd.step(stream.next().label(1e9));
        assertRecovers(5000, 1.8);
        assertThat(sgd.progress().loss()).isLessThan(2 * RawStream.BEST_LOSS);
    }

    @ParameterizedTest
    @ValueSource(doubles = {1e-3, 1e3})
    void fromAColumnThatChangesItsUnits(double factor) {
        settle();
        stream.means[2] *= factor;
        stream.spreads[2] *= factor;
        assertRecovers(8000, 1.2);
    }

    @Test
    void fromAColumnThatStandsStillForLong() {
        settle();
        double spread = stream.spreads[4], weight = stream.weights[4];
        stream.spreads[4] = stream.weights[4] = 0;
        stream.feed(sgd, 300_000);
        stream.spreads[4] = spread;
        stream.weights[4] = weight;
        assertRecovers(3000, 1.2);
    }

    @Test
    void fromATimestampThatLeavesSparseRowsForGood() {
        int[] indices = IntStream.range(0, RawStream.FEATURES).toArray();
        stream.weights[0] = 0;
        stream.means[0] = 1.7e9;
        stream.spreads[0] = 1000;
        double sum = 0;
        for (int i = 0; i < 40_000; i++) {
            int first = i < 10_000 ? 0 : 1;
            double score = sgd.predictThenStep(stream.next().sparse(indices, stream.x, first, indices.length - first));
            sum += i < 20_000 ? 0 : Loss.squared().value(stream.label, score);
        }
        assertThat(sum / 20_000).isLessThan(1.2 * RawStream.BEST_LOSS);
    }

    @Test
    void aColumnThatCountsUpForEverDoesNoHarm() {
        stream.weights[0] = stream.spreads[0] = 0;
        double sum = 0;
        for (int i = 0; i < 20_000; i++) {
            stream.means[0] = 1.7e12 + 10 * i;
            sum += stream.feed(sgd, 1) * (i < 10_000 ? 0 : 1);
        }
        assertThat(sum / 10_000).isLessThan(1.08);
    }
}
