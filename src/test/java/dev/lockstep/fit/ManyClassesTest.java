package dev.lockstep.fit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.LiteralSoftmax;
import dev.lockstep.Recipe;
import dev.lockstep.Table;
import dev.lockstep.data.LibSvm;
import dev.lockstep.data.Precision;
import dev.lockstep.data.RowSource;
import dev.lockstep.data.Rows;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.RefusedRowException;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.SoftmaxModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ForkJoinPool;
import java.util.function.BiFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("once")
class ManyClassesTest {
    private static final double[] LABELS = {40, -3, 7, 12};
    private static final int FEATURES = 6;

    /** Rows of a planted softmax, with columns of unlike sizes, and the loss of the planted model on them. */
    private record Sampled(Table table, double plantedLoss) {
        Rows rows() {
            return table.rows(false, Precision.DOUBLE);
        }

        Rows part(int from, int to) {
            return Rows.dense(Arrays.copyOfRange(table.x, from, to), Arrays.copyOfRange(table.labels, from, to));
        }

        RowSource inBlocks() {
            return sink -> IntStream.range(0, table.x.length / 1000)
                    .forEach(i -> sink.accept(part(1000 * i, 1000 * i + 1000)));
        }
    }

    /** Row i is of one of the first so many classes. */
    private static Sampled planted(int size, long seed, IntUnaryOperator classesAt) {
        SplittableRandom random = new SplittableRandom(seed);
        double[][] x = new double[size][];
        double[] labels = new double[size], ones = new double[size];
        double loss = 0;
        for (int i = 0; i < size; i++) {
            double[] plain =
                    DoubleStream.generate(random::nextGaussian).limit(FEATURES).toArray();
            double[] p = LiteralSoftmax.softmax(IntStream.range(0, LABELS.length)
                    .mapToDouble(c -> 2 * plain[c] - plain[c + 1] - 0.3 * c)
                    .toArray());
            int label = 0;
            for (double left = random.nextDouble() - p[0]; left > 0 && label < p.length - 1; left -= p[label]) {
                label++;
            }
            if (label >= classesAt.applyAsInt(i)) {
                i--;
                continue;
            }
            x[i] = IntStream.range(0, FEATURES)
                    .mapToDouble(j -> 5 + Math.pow(10, j - 2) * (plain[j] + 2 * plain[0]))
                    .toArray();
            labels[i] = LABELS[label];
            ones[i] = 1;
            loss -= Math.log(p[label]) / size;
        }
        return new Sampled(new Table(x, labels, ones), loss);
    }

    private static final Sampled DATA = planted(20_000, 1, i -> 4);

    private static void assertNearThePlantedLoss(Fit fit, double share) {
        assertThat(fit.labels()).containsExactly(-3.0, 7.0, 12.0, 40.0);
        assertThat(fit.evaluate(DATA.rows()).loss())
                .isBetween(0.995 * DATA.plantedLoss, (1 + share) * DATA.plantedLoss);
    }

    /** Each row has four of its class's hundred words, and eight of any. */
    private static Rows documents(int size, long seed) {
        int classes = 20, words = 12_000, length = 12;
        SplittableRandom random = new SplittableRandom(seed);
        int[] indices = new int[size * length];
        Arrays.setAll(
                indices,
                at -> at % length < 4 ? at / length % classes * 100 + random.nextInt(100) : random.nextInt(words));
        int[] offsets = IntStream.rangeClosed(0, size).map(i -> i * length).toArray();
        return Rows.ones(
                offsets,
                indices,
                words,
                IntStream.range(0, size).mapToDouble(i -> i % classes).toArray());
    }

    /** The search reuses its models' memory, which must show neither in the result nor between threads. */
    @ParameterizedTest
    @ValueSource(doubles = {0, 1e-4})
    @Tag("slow")
    void manyWeightsGetFourTrialsAndTheSameModelOnAnyExecutor(double l2) {
        Rows rows = documents(3000, 1);
        Fit fit = Trainer.softmax().l2(l2).threads(2, Runnable::run).train(rows);
        assertThat(fit.trials()).hasSize(4);
        assertThat(fit.trials().get(1).step()).isCloseTo(4 * fit.trials().get(0).step(), within(1e-12));
        assertThat(fit.evaluate(documents(1000, 2)).accuracy()).isGreaterThan(0.97);
        assertThat(Trainer.softmax()
                        .l2(l2)
                        .threads(2, ForkJoinPool.commonPool())
                        .train(rows)
                        .softmaxModel())
                .isEqualTo(fit.softmaxModel());
    }

    @Test
    void withNoOptionsItReachesTheOptimumAndSaysWhenItHasNot() {
        Fit fit = Trainer.classifier().train(DATA.rows());
        assertNearThePlantedLoss(fit, 0.003);
        assertThat(fit.loss()).isEqualTo(Loss.softmax());
        assertThat(fit.converged()).isTrue();
        assertNearThePlantedLoss(
                Trainer.softmax().threads(3, ForkJoinPool.commonPool()).train(DATA.table.rows(true, Precision.DOUBLE)),
                0.003);
        Fit stalled = Trainer.softmax().step(1e-5).passes(1).train(DATA.rows());
        assertThat(stalled.converged()).isFalse();
        assertThat(stalled.warnings().toString()).contains("has not converged");
    }

    @Test
    void aGivenStepIsTheLiteralRecursion() {
        SplittableRandom random = new SplittableRandom(2);
        Table table = Table.random(random, 200, 5).withClasses(random, 4);
        Recipe recipe = new Recipe();
        recipe.l2 = 0.02;
        LiteralSoftmax literal = new LiteralSoftmax(recipe, 5, 4, 2);
        IntStream.range(0, 200).forEach(i -> literal.step(table.x[i], table.labels[i], table.weights[i]));
        Fit fit = Trainer.softmax()
                .step(recipe.step)
                .l2(0.02)
                .richardson(2)
                .passes(1)
                .scale(false)
                .order(dev.lockstep.data.Order.GIVEN)
                .average(Average.uniform())
                .train(table.rows(true, Precision.DOUBLE));
        for (int c = 0; c < 4; c++) {
            assertThat(Table.flat(fit.softmaxModel().model(c))).containsExactly(literal.estimate(c), within(1e-12));
        }
    }

    @Test
    void aPenaltyEndsWhereItsGradientVanishes() {
        SplittableRandom random = new SplittableRandom(3);
        Table table = Table.random(random, 2000, 4).unweighted();
        Arrays.setAll(table.labels, i -> table.x[i][0] > 0.2 ? 2 : table.x[i][1] > 0 ? 1 : 0);
        Fit fit = Trainer.softmax().l2(0.05).scale(false).train(table.rows(false, Precision.DOUBLE));
        for (int c = 0; c < 3; c++) {
            double slope = 0.05 * fit.softmaxModel().model(c).weight(0);
            for (int i = 0; i < 2000; i++) {
                slope += (fit.probabilities(table.x[i])[c] - (table.labels[i] == c ? 1 : 0)) * table.x[i][0] / 2000;
            }
            assertThat(slope).isCloseTo(0, within(3e-3));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    @Tag("slow")
    void aStreamTakesClassesThatComeLate(int atFirst) throws IOException {
        Sampled late = planted(60_000, 4, i -> i < 6000 ? atFirst : i < 12_000 ? 3 : 4);
        for (Trainer trainer : List.of(
                Trainer.classifier(),
                Trainer.softmax().threads(2, Runnable::run),
                Trainer.classifier().step(0.05).passes(2))) {
            Fit fit = trainer.stream(late.inBlocks());
            assertNearThePlantedLoss(fit, 0.05);
            // The held-out rows keep their classes through the change.
            assertThat(fit.heldOut().orElseThrow().classAccuracies())
                    .containsExactly(fit.evaluate(late.rows()).classAccuracies(), within(0.07));
        }
    }

    @Test
    void aSavedFitGoesOnWithANewClass(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("fit");
        Fit first = Trainer.softmax().train(planted(3000, 5, i -> 3).rows());
        first.save(file);
        Fit loaded = Fit.load(file);
        assertThat(loaded.softmaxModel()).isEqualTo(first.softmaxModel()).isEqualTo(SoftmaxModel.load(file));
        assertThat(loaded.classNames()).containsExactly("-3", "7", "40");
        Metrics partly = loaded.evaluate(DATA.rows());
        assertThat(partly.loss()).isFinite();
        assertThat(partly.accuracy())
                .isLessThan(Arrays.stream(partly.classAccuracies()).min().orElseThrow());
        assertNearThePlantedLoss(Trainer.resuming(loaded).train(DATA.rows()), 0.006);
        assertNearThePlantedLoss(Trainer.resuming(loaded).stream(DATA.inBlocks()), 0.05);
    }

    @Test
    void aFitPredictsItsOwnLabels() {
        Rows rows = DATA.part(0, 2000);
        for (Trainer trainer :
                List.of(Trainer.classifier(), Trainer.classifier().positiveLabel(7))) {
            Fit fit = trainer.train(rows);
            boolean many = fit.loss().equals(Loss.softmax());
            List<Double> classes = many ? fit.labels() : List.of(Double.NaN, 7.0);
            assertThat(fit.classNames()).isEqualTo(many ? List.of("-3", "7", "12", "40") : List.of("other", "7"));
            double[] labels = fit.predictLabels(rows);
            double[][] p = fit.probabilities(rows);
            double loss = 0;
            for (int i = 0; i < rows.size(); i++) {
                assertThat(fit.predictLabel(DATA.table.x[i])).isEqualTo(Double.valueOf(labels[i]));
                assertThat(fit.probabilities(DATA.table.x[i])).containsExactly(p[i], within(1e-9));
                assertThat(p[i][classes.indexOf(labels[i])])
                        .isEqualTo(Arrays.stream(p[i]).max().orElseThrow());
                loss -= Math.log(p[i][Math.max(0, classes.indexOf(rows.label(i)))]) / rows.size();
            }
            assertThat(loss).isCloseTo(fit.evaluate(rows).loss(), within(1e-9));
        }
    }

    @Test
    void theSmallerOfTwoLabelsMayBeThePositiveOne() {
        Rows rows = Rows.dense(new double[] {-1, -2, 1, 2}, 1, new double[] {3, 3, 8, 8});
        Fit fit = Trainer.logistic().positiveLabel(3).train(rows);
        assertThat(fit.predictLabels(rows)).containsExactly(3, 3, 8, 8);
        assertThat(fit.probabilities(new double[] {2})[1]).isGreaterThan(0.5);
        Fit values = Trainer.of(Loss.squared()).train(rows);
        assertThat(values.predictLabel(new double[] {1}))
                .isEqualTo(values.model().predict(new double[] {1}));
        assertThatIllegalStateException()
                .isThrownBy(() -> values.probabilities(rows))
                .withMessageContaining("squared");
        assertThatIllegalStateException().isThrownBy(values::softmaxModel).withMessageContaining("not softmax");
    }

    @Test
    void aOneBasedModelTakesDenseRowsWithoutColumnZero(@TempDir Path folder) throws IOException {
        for (String text : List.of("1 1:1 2:3\n2 1:-1 2:1\n", "1 1:1 2:3\n2 1:-1 2:1\n3 2:-2\n")) {
            Path file = Files.writeString(folder.resolve("rows"), text.repeat(5));
            Trainer.classifier().train(LibSvm.read(file)).save(file);
            Fit fit = Fit.load(file).withDenseRows(1, 2);
            double[] wanted = fit.probabilities(new Row().sparse(new int[] {1, 2}, new double[] {0.5, 2}, 0, 2));
            assertThat(fit.probabilities(new double[] {0.5, 2})).containsExactly(wanted, within(1e-14));
            assertThat(fit.withDenseRows(0, 3).probabilities(new double[] {0, 0.5, 2}))
                    .containsExactly(wanted, within(1e-14));
            Rows block = Rows.dense(new double[] {0.5, 2, 1, 1}, 2, new double[] {1, 1})
                    .withWeights(new double[] {1, 0});
            assertThat(fit.probabilities(block)[0]).containsExactly(wanted, within(1e-14));
            assertThat(fit.evaluate(block).loss()).isCloseTo(-Math.log(wanted[0]), within(1e-12));
            assertThatThrownBy(() -> fit.predictLabel(new double[1])).isInstanceOf(RefusedRowException.class);
        }
        // A short row is still a fault where column 0 was there, even if it held only zeros or has no weight.
        Rows dense = Rows.dense(new double[] {0, 1, 0, -1}, 2, new double[] {1, 2});
        Rows zeroBased = Rows.sparse(
                new int[] {0, 2, 4}, new int[] {0, 1, 0, 1}, new double[] {1, 1, 1, -1}, 2, new double[] {1, 2});
        for (Rows rows : List.of(dense, zeroBased)) {
            LinearModel model = Trainer.logistic().l1(0.1).train(rows).model();
            assertThat(model.weight(0)).isZero();
            assertThatThrownBy(() -> model.predict(new double[1])).hasMessageContaining("must have 2");
        }
    }

    @Test
    void measurementsAndWhatTheHeapCannotHoldAreRefused() {
        BiFunction<Integer, IntToDoubleFunction, Rows> labelled = (size, label) -> Rows.ones(
                IntStream.rangeClosed(0, size).toArray(),
                IntStream.range(0, size).toArray(),
                size,
                IntStream.range(0, size).mapToDouble(label).toArray());
        assertThatThrownBy(() -> Trainer.classifier().train(labelled.apply(30, i -> i % 3 / 2.0)))
                .isInstanceOf(RefusedLabelException.class)
                .hasMessageContainingAll("0.5 is a fraction", "squared");
        assertThatThrownBy(() ->
                        Trainer.softmax().stream(sink -> sink.accept(labelled.apply(30, i -> Math.min(i, 20)))))
                .hasMessageContainingAll("20 of the 21 labels occur only once", "squared");
        assertThatThrownBy(() -> Trainer.softmax().train(labelled.apply(30_000, i -> i % 10_001)))
                .hasMessageContaining("more than the 10000 classes");
        assertThatThrownBy(() -> Trainer.softmax().train(labelled.apply(500_000, i -> i % 10_000)))
                .hasMessageMatching("training 10000 classes on 500000 features needs [\\d,]+ MiB, and the heap has .*");
        assertThatThrownBy(() -> Trainer.softmax().threads(1024, Runnable::run).stream(
                        sink -> sink.accept(labelled.apply(20_000, i -> i % 50))))
                .hasMessageMatching("training 50 classes on 20000 features needs [\\d,]+ MiB, and the heap has .*");
        assertThatThrownBy(() -> Trainer.classifier().l1(0.1).train(labelled.apply(30, i -> i % 3)))
                .hasMessageContainingAll("3 classes", "l1");
        assertThatThrownBy(() -> Trainer.softmax().positiveLabel(1).train(DATA.rows()))
                .hasMessageContaining("positive label");
    }

    @Test
    @Tag("slow")
    void aThousandClassesAreToldApart() {
        int[] columns = IntStream.range(0, 3000).map(i -> i % 1000).toArray();
        Rows rows = Rows.ones(
                IntStream.rangeClosed(0, 3000).toArray(),
                columns,
                1000,
                Arrays.stream(columns).asDoubleStream().toArray());
        assertThat(Trainer.softmax()
                        .step(0.5)
                        .passes(2)
                        .intercept(false)
                        .train(rows)
                        .evaluate(rows)
                        .accuracy())
                .isEqualTo(1);
    }
}
