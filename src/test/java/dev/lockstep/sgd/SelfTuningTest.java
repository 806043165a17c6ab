package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SelfTuningTest {
    private static double progressive(Loss loss, double scale, double shift, double labelScale, double labelShift) {
        RawStream stream = new RawStream(2);
        Sgd sgd = Sgd.builder(RawStream.FEATURES).loss(loss).build();
        double sum = 0;
        for (int i = 0; i < 6000; i++) {
            Row row = stream.next();
            // One column has only two values, and one is constant.
            stream.x[0] = stream.x[0] > stream.means[0] + 2 * stream.spreads[0] ? 1 : 0;
            stream.x[1] = 3;
            Arrays.setAll(stream.x, j -> j < 4 ? scale * stream.x[j] + shift : stream.x[j]);
            double label =
                    loss.isClassification() ? (stream.label > 100 ? 1 : -1) : labelScale * stream.label + labelShift;
            double score = sgd.predictThenStep(row.label(label));
            sum += i == 0 ? 0 : loss.value(label, score);
        }
        return sum / (labelScale * labelScale);
    }

    @Test
    void theUnitsOfColumnsAndLabelsDoNotMatter() {
        for (Loss loss : List.of(Loss.squared(), Loss.logistic())) {
            double plain = progressive(loss, 1, 0, 1, 0);
            assertThat(progressive(loss, 1e-9, 0, 1, 0)).isCloseTo(plain, withinPercentage(0.1));
            assertThat(progressive(loss, -1e100, 0, 1, 0)).isCloseTo(plain, withinPercentage(0.1));
            assertThat(progressive(loss, 1, 1e6, 1, 0)).isCloseTo(plain, withinPercentage(0.1));
        }
        assertThat(progressive(Loss.squared(), 1, 0, 1e-6, 1e3))
                .isCloseTo(progressive(Loss.squared(), 1, 0, 1, 0), withinPercentage(0.1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"squared", "huber(0.01)", "logistic", "hinge"})
    void everyLossComesNearTheBestFixedStepOnScaledRows(String name) {
        Loss loss = Loss.named(name);
        List<Sgd> fixed = IntStream.range(0, 24)
                .mapToObj(k -> Sgd.builder(RawStream.FEATURES)
                        .loss(loss)
                        .stepSize(StepSize.constant(Math.scalb(8.0, -k / 2)))
                        .average(k % 2 == 0 ? Average.none() : Average.linear())
                        .build())
                .toList();
        Sgd tuned = Sgd.builder(RawStream.FEATURES).loss(loss).build();
        RawStream stream = new RawStream(3);
        double[] sums = new double[fixed.size()], z = new double[RawStream.FEATURES];
        double ours = 0;
        for (int i = 0; i < 4000; i++) {
            Row row = stream.next();
            double label = loss.isClassification() ? (stream.label + Math.sin(i) > 100 ? 1 : -1) : stream.label - 100;
            ours += loss.value(label, tuned.predictThenStep(row.label(label))) * (i < 20 ? 0 : 1);
            Arrays.setAll(z, j -> (stream.x[j] - stream.means[j]) / stream.spreads[j]);
            for (int k = 0; k < sums.length; k++) {
                try {
                    sums[k] += sums[k] > 1e9
                            ? 0
                            : loss.value(label, fixed.get(k).predictThenStep(row.dense(z, 0, z.length)))
                                    * (i < 20 ? 0 : 1);
                } catch (DivergenceException e) {
                    sums[k] = Double.POSITIVE_INFINITY;
                }
            }
        }
        assertThat(ours).isLessThan(1.2 * Arrays.stream(sums).min().orElseThrow());
    }

    @Test
    void softmaxLearnsRawColumnsAndANewClass() {
        RawStream stream = new RawStream(4);
        Softmax softmax = Sgd.builder(RawStream.FEATURES).buildSoftmax(2);
        int right = 0;
        for (int i = 0; i < 9000; i++) {
            Row row = stream.next();
            if (i == 2000) {
                softmax.widenClasses(5);
            }
            int label =
                    i < 2000 ? (stream.label > 100 ? 1 : 0) : (int) Math.max(0, Math.min(4, (stream.label - 95) / 2));
            right += i >= 8000 && softmax.predictClass(row) == label ? 1 : 0;
            softmax.step(row.label(label));
        }
        assertThat(right).isGreaterThan(780);
        assertThat(softmax.progress().loss()).isLessThan(softmax.progress().constantLoss() / 2);
        double[] own = new double[5], served = new double[5];
        Row row = stream.next();
        softmax.scoresInto(row, own);
        softmax.model().scoresInto(row, served);
        assertThat(served).containsExactly(own, within(1e-9));
    }

    @Test
    void itReportsTheLossThatAUserWouldCount() {
        for (Loss loss : List.of(Loss.logistic(), Loss.hinge(), Loss.squared(), Loss.huber(0.3))) {
            Sgd sgd = Sgd.builder(RawStream.FEATURES).loss(loss).build();
            assertThat(sgd.progress().loss()).isNaN();
            RawStream stream = new RawStream(5);
            double sum = 0, positives = 0;
            for (int i = 0; i < 120; i++) {
                Row row = stream.next().weight(1 + i % 2);
                double label = loss.isClassification() ? (i % 3 == 0 ? 1 : -1) : stream.label - 100;
                sum += (1 + i % 2) * loss.value(label, sgd.predictThenStep(row.label(label)));
                positives += label > 0 ? 1 + i % 2 : 0;
            }
            // The first label has set a regression's intercept by the time that it is counted.
            double first = loss.isClassification() ? 0 : loss.value(firstLabel(), 0);
            assertThat(sgd.progress().loss()).isCloseTo((sum - first) / 180, within(1e-6));
            if (loss.isClassification()) {
                double p = positives / 180, best = loss.equals(Loss.hinge()) ? -1 : Math.log(p / (1 - p));
                assertThat(sgd.progress().constantLoss())
                        .isCloseTo(p * loss.value(1, best) + (1 - p) * loss.value(-1, best), within(1e-12));
            }
        }
        Sgd sgd = RawStream.learner().build();
        RawStream stream = new RawStream(5);
        stream.feed(sgd, 20_000);
        assertThat(sgd.progress().constantLoss())
                .isCloseTo(Arrays.stream(stream.weights).map(w -> w * w / 2).sum(), withinPercentage(15));
    }

    private static double firstLabel() {
        RawStream stream = new RawStream(5);
        stream.next();
        return stream.label - 100;
    }

    @Test
    void modelsAreInTheRowsOwnUnitsAndClampAsTheOptimizerDoes() {
        RawStream stream = new RawStream(6);
        Sgd sgd = RawStream.learner().build();
        stream.feed(sgd, 10_000);
        LinearModel model = sgd.model();
        for (int j = 0; j < RawStream.FEATURES; j++) {
            assertThat(model.weight(j) * stream.spreads[j]).isCloseTo(stream.weights[j], within(0.03));
        }
        Row row = stream.next();
        double score = sgd.predict(row);
        assertThat(model.predict(row)).isCloseTo(score, within(1e-10));
        stream.x[0] += 1e6 * stream.spreads[0];
        assertThat(model.predict(row)).isCloseTo(sgd.predict(row), within(1e-9));
        assertThat(LinearModel.of(model.weights(), model.intercept()).predict(row) - score)
                .isCloseTo(1e6 * stream.weights[0], withinPercentage(10));
        assertThat((sgd.predict(row) - score) / stream.weights[0]).isBetween(11.0, 15.0);
    }

    @Test
    void missingValuesCountAsTheCentreEverywhere() throws IOException {
        RawStream stream = new RawStream(7);
        Sgd sgd = RawStream.learner().missingValues(true).build();
        Publisher publisher = sgd.publisher();
        for (int i = 0; i < 8000; i++) {
            Row row = stream.next();
            stream.x[5] = i % 3 == 0 ? Double.NaN : stream.x[5];
            stream.x[6] = i < 100 ? Double.NaN : stream.x[6];
            sgd.step(row);
        }
        publisher.refresh();
        publisher.finishRefresh();
        Row row = stream.next();
        stream.x[5] = stream.means[5];
        double atMean = sgd.predict(row);
        stream.x[5] = Double.NaN;
        double score = sgd.predict(row);
        assertThat(score).isCloseTo(atMean, within(0.1));
        assertThat(sgd.model().weight(6) * stream.spreads[6]).isCloseTo(stream.weights[6], within(0.1));

        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        sgd.model().save(bytes);
        sgd.save(bytes);
        InputStream in = new ByteArrayInputStream(bytes.toByteArray());
        double[] scores = new double[2];
        Rows block = Rows.dense(new double[][] {stream.means, stream.x}, new double[2]);
        for (LinearModel model : List.of(sgd.model(), publisher.model(), LinearModel.load(in), LinearModel.load(in))) {
            assertThat(model).isEqualTo(sgd.model());
            model.predictInto(block, scores);
            assertThat(scores[1]).isCloseTo(score, within(1e-10));
        }
        assertThat(publisher.predict(row)).isCloseTo(score, within(1e-10));
        assertThat(RawStream.learner()
                        .missingValues(true)
                        .start(sgd.model())
                        .build()
                        .predict(row))
                .isCloseTo(score, within(1e-10));

        assertThatExceptionOfType(RefusedRowException.class)
                .isThrownBy(() -> RawStream.learner().build().step(row));
        assertThatExceptionOfType(RefusedRowException.class)
                .isThrownBy(() -> sgd.step(new int[] {5}, new double[] {Double.NaN}, 1));
        stream.x[7] = Double.POSITIVE_INFINITY;
        assertThatExceptionOfType(RefusedRowException.class)
                .isThrownBy(() -> sgd.step(row))
                .withMessageContaining("feature 7");
        assertThatExceptionOfType(RefusedRowException.class)
                .isThrownBy(() -> publisher.predict(row))
                .withMessageContaining("feature 7");
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 1e-6})
    void aSparseRowThatLacksATimestampIsServedAsTheOptimizerScoresIt(double l1) throws IOException {
        Hashing hashing = new Hashing(1 << 14, 0);
        Sgd sgd = Sgd.builder(hashing).l1(l1).build();
        Hasher hasher = new Hasher(hashing);
        Random random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            double x = random.nextGaussian();
            hasher.clear();
            hasher.addNumber("x", x);
            hasher.addNumber("time", 1.7e9 + i);
            hasher.addId("shop", i % 7);
            sgd.step(hasher.row().label(x + random.nextGaussian() > 0 ? 1 : -1));
        }
        hasher.clear();
        hasher.addNumber("x", 0.5);
        hasher.mark();
        hasher.addNumber("shop=3", 1e9);
        Row row = hasher.row();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        sgd.model().save(bytes);
        LinearModel loaded = LinearModel.load(new ByteArrayInputStream(bytes.toByteArray()));
        double[] served = {sgd.publisher().predict(row), loaded.predict(row), 0}, ranked = new double[1];
        double score = sgd.predict(row);
        hasher.addCandidate();
        sgd.publisher().predictInto(hasher.candidates(), ranked);
        served[2] = ranked[0];
        assertThat(score).isBetween(-20.0, 20.0);
        assertThat(served).containsOnly(new double[] {score}, within(1e-8));
        assertThat(loaded).isEqualTo(sgd.model());
        assertThat(bytes.size()).isLessThan(500);
    }

    @Test
    void wildLabelsDoNotMakeHuberLookBetterThanAConstant() {
        Sgd sgd = Sgd.builder(1).loss(Loss.huber(1)).build();
        Random random = new Random(1);
        for (int i = 1; i <= 20_000; i++) {
            sgd.step(new double[] {random.nextGaussian()}, i % 500 == 0 ? 1e4 : random.nextGaussian());
        }
        assertThat(sgd.progress().loss()).isCloseTo(sgd.progress().constantLoss(), withinPercentage(1));
    }

    @Test
    void anIndexThatRepeatsCountsAsTheSumOfItsValues() {
        Sgd whole = Sgd.builder(50).loss(Loss.squared()).build(), split = whole.fork();
        Random random = new Random(8);
        for (int i = 0; i < 3000; i++) {
            int j = 1 + random.nextInt(49);
            double x = random.nextInt(1, 9), label = x * j % 7;
            whole.step(new int[] {0, j}, new double[] {i % 5, x}, label);
            split.step(new int[] {0, j, j, 0, j}, new double[] {i % 5 + 1, x / 2, x / 4, -1, x / 4}, label);
        }
        assertThat(split.model().weights()).containsExactly(whole.model().weights(), within(1e-9));
    }

    @Test
    void sparseRowsOfRawColumnsDoAsWellAsDenseOnes() {
        RawStream stream = new RawStream(9);
        Sgd sgd = Sgd.builder(1 << 20).loss(Loss.squared()).l2(1e-7).build();
        int[] indices =
                IntStream.range(0, RawStream.FEATURES).map(j -> 77_777 * j).toArray();
        double sum = 0;
        for (int i = 0; i < 30_000; i++) {
            // The first rows are empty, so each column has to become frequent.
            double score =
                    sgd.predictThenStep(stream.next().sparse(indices, stream.x, 0, i < 1000 ? 0 : indices.length));
            sum += i < 20_000 ? 0 : Loss.squared().value(stream.label, score);
        }
        assertThat(sum / 10_000).isLessThan(1.1 * RawStream.BEST_LOSS);
        assertThat(sgd.stepsUntilFold()).isGreaterThan(1L << 60);
    }

    @Test
    void whatCannotGoWithItIsRefusedByName() {
        Map<String, UnaryOperator<Sgd.Builder>> options = Map.of(
                "average",
                it -> it.average(Average.linear()),
                "richardson",
                it -> it.richardson(2),
                "adaptive",
                it -> it.adaptive(true),
                "acceleration",
                it -> it.accelerated(true),
                "momentumStep",
                it -> it.momentumStep(1),
                "precision",
                it -> it.precision(Precision.FLOAT),
                "missingValues",
                it -> it.missingValues(true).stepSize(StepSize.constant(1)));
        options.forEach((name, option) -> {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> option.apply(Sgd.builder(2)).build())
                    .withMessageContaining(name);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> option.apply(Sgd.builder(2)).buildSoftmax(3))
                    .withMessageContaining(name);
        });
        Loss own = new Loss() {
            @Override
            public double value(double label, double score) {
                return 0;
            }

            @Override
            public double derivative(double label, double score) {
                return 0;
            }
        };
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Sgd.builder(2).loss(own).build())
                .withMessageContaining("the loss");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Sgd.builder(1 << 26).build())
                .withMessageContaining("features");
        Sgd tuned = Sgd.builder(2).build(),
                fixed = Sgd.builder(2).stepSize(StepSize.constant(1)).build();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> tuned.merge(tuned.fork()))
                .withMessageContaining("tunes itself");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> fixed.merge(tuned))
                .withMessageContaining("self-tuning");
        assertThatIllegalStateException().isThrownBy(() -> tuned.setStepSize(StepSize.constant(1)));
        assertThatIllegalStateException().isThrownBy(fixed::progress);
    }
}
