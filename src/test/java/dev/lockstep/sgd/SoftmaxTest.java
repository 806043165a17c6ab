package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Held;
import dev.lockstep.Literal;
import dev.lockstep.LiteralSoftmax;
import dev.lockstep.Recipe;
import dev.lockstep.ReferenceCase;
import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SoftmaxTest {
    static Stream<ReferenceCase> cases() throws IOException {
        return ReferenceCase.of("rules.json", "softmax", 6);
    }

    @ParameterizedTest
    @MethodSource("cases")
    void theReferenceCasesHoldInEveryLayout(ReferenceCase expected) {
        Table given = expected.table("kinds");
        // Columns of zeros change no answer, and bring in the layout for long dense rows.
        for (int features : new int[] {given.features, 131}) {
            Table table = new Table(
                    Arrays.stream(given.x).map(x -> Arrays.copyOf(x, features)).toArray(double[][]::new),
                    given.labels,
                    given.weights);
            for (int way = 0; way < 4; way++) {
                Rows rows = table.rows(way < 2, Precision.DOUBLE);
                Softmax softmax = expected.recipe()
                        .builder(features, Precision.DOUBLE)
                        .richardson((int) expected.number("richardson"))
                        .buildSoftmax(5);
                for (int pass = 0; pass < expected.number("passes"); pass++) {
                    feed(softmax, rows, 0, rows.size(), way % 2 == 0);
                }
                double[] buffer = new double[features];
                for (int c = 0; c < 5; c++) {
                    double bias = softmax.copyEstimateInto(c, buffer);
                    assertThat(Table.flat(Arrays.copyOf(buffer, given.features), bias))
                            .containsExactly(expected.answer("estimate", c), within(1e-10));
                    bias = softmax.copyIterateInto(c, buffer);
                    assertThat(Table.flat(Arrays.copyOf(buffer, given.features), bias))
                            .containsExactly(expected.answer("last", c), within(1e-10));
                }
            }
        }
    }

    private static void feed(Softmax softmax, Rows rows, int from, int to, boolean singly) {
        Row row = new Row();
        for (int i = from; i < to && singly; i++) {
            softmax.step(Table.view(rows, i, row));
        }
        softmax.train(rows, singly ? to : from, to);
    }

    private static void assertLike(Softmax softmax, LiteralSoftmax literal, String what) {
        SoftmaxModel model = softmax.model();
        for (int c = 0; c < softmax.classes(); c++) {
            assertThat(Table.flat(model.model(c))).as(what).containsExactly(literal.estimate(c), within(1e-10));
        }
    }

    @Test
    void anyMixOfCallsFollowsTheLiteralRecursion() {
        for (int seed = 0; seed < 60; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            int features = seed % 2 == 0 ? random.nextInt(1, 20) : random.nextInt(128, seed % 4 == 1 ? 150 : 600);
            int classes = random.nextInt(2, seed % 3 == 0 ? 6 : 30), chains = random.nextInt(1, 4);
            Recipe recipe = Recipe.randomSoftmax(random, features);
            Table table = Table.random(random, 70, features).roundedToFloat().withClasses(random, classes);
            Rows dense = table.rows(false, Precision.DOUBLE);
            List<Rows> forms = List.of(
                    dense,
                    dense,
                    table.rows(false, Precision.FLOAT),
                    table.rows(true, Precision.DOUBLE),
                    table.rows(true, Precision.FLOAT));
            Softmax softmax = recipe.builder(features, Precision.DOUBLE)
                    .richardson(chains)
                    .buildSoftmax(classes);
            LiteralSoftmax literal = new LiteralSoftmax(recipe, features, classes, chains);
            for (int from = 0, to; from < dense.size(); from = to) {
                to = Math.min(dense.size(), from + random.nextInt(1, 20));
                Rows rows = forms.get(random.nextInt(forms.size()));
                if (random.nextInt(6) == 0) {
                    softmax.train(rows.isSparse() ? Held.inBuffers(rows) : Held.inArrays(rows), from, to);
                } else {
                    feed(softmax, rows, from, to, random.nextBoolean());
                }
                IntStream.range(from, to).forEach(i -> literal.step(table.x[i], table.labels[i], table.weights[i]));
                if (random.nextInt(3) == 0) {
                    double[] scores = new double[classes], wanted = new double[classes];
                    Arrays.setAll(wanted, c -> Literal.score(literal.estimate(c), table.x[0]));
                    softmax.scoresInto(Table.view(rows, 0, new Row()), scores);
                    assertThat(scores).as("seed %d", seed).containsExactly(wanted, within(1e-10));
                }
            }
            assertLike(softmax, literal, "seed " + seed);
        }
    }

    @Test
    void rowsOfOnesAndAModelBeyondTheCachesFollowItToo() {
        SplittableRandom random = new SplittableRandom(1);
        Recipe recipe = new Recipe();
        Table table = Table.random(random, 30, 12).withClasses(random, 20);
        Rows ones = table.ones();
        Softmax softmax = recipe.builder(30_000, Precision.DOUBLE).buildSoftmax(20);
        LiteralSoftmax literal = new LiteralSoftmax(recipe, 12, 20, 1);
        for (int i = 0; i < ones.size(); i++) {
            double[] x = new double[12];
            IntStream.range(ones.offset(i), ones.offset(i + 1)).forEach(at -> x[ones.indices()[at]]++);
            literal.step(x, table.labels[i], table.weights[i]);
        }
        softmax.train(ones);
        SoftmaxModel model = softmax.model();
        for (int c = 0; c < 20; c++) {
            assertThat(Table.flat(
                            Arrays.copyOf(model.model(c).weights(), 12),
                            model.model(c).intercept()))
                    .containsExactly(literal.estimate(c), within(1e-12));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 140})
    void readingSavingAndRefusedRowsChangeNoBit(int features) throws IOException {
        SplittableRandom random = new SplittableRandom(features);
        Rows rows = Table.random(random, 23, features).withClasses(random, 11).rows(false, Precision.DOUBLE);
        Sgd.Builder builder = new Recipe().builder(features, Precision.DOUBLE).l2(0.1);
        Softmax quiet = builder.buildSoftmax(11), disturbed = builder.buildSoftmax(11);
        double[] spoilt = new double[features];
        spoilt[features - 1] = Double.NaN;
        Row row = new Row();
        for (int i = 0; i < rows.size(); i++) {
            quiet.step(Table.view(rows, i, row));
            Softmax now = disturbed;
            now.step(row);
            if (i % 3 == 0) {
                assertThatThrownBy(() -> now.step(spoilt, 0)).isInstanceOf(RefusedRowException.class);
                assertThatThrownBy(() -> now.step(new double[features], 11)).hasMessageContaining("label is 11");
                assertThatThrownBy(() -> now.step(new int[] {features}, new double[] {1}, 0))
                        .hasMessageContaining("index");
            }
            if (i % 5 == 0) {
                assertThat(now.predictClass(row)).isEqualTo(now.model().predictClass(row));
            }
            disturbed = i % 7 == 2 ? Softmax.fromBytes(now.toBytes()) : now;
        }
        assertThat(disturbed.toBytes()).isEqualTo(quiet.toBytes());
    }

    @Test
    void aBlockStopsAtItsRefusedRowWithThoseBeforeItApplied() {
        SplittableRandom random = new SplittableRandom(3);
        for (int bad = 0; bad < 12; bad++) {
            Table table = Table.random(random, 20, 130).unweighted().withClasses(random, 3);
            table.x[bad][129] = Double.POSITIVE_INFINITY;
            Softmax softmax = new Recipe().builder(130, Precision.DOUBLE).buildSoftmax(3);
            assertThatThrownBy(() -> softmax.train(table.rows(false, Precision.DOUBLE)))
                    .hasMessageStartingWith("row " + bad + ":");
            LiteralSoftmax literal = new LiteralSoftmax(new Recipe(), 130, 3, 1);
            IntStream.range(0, bad).forEach(i -> literal.step(table.x[i], table.labels[i], 1));
            assertLike(softmax, literal, "row " + bad);
        }
    }

    @Test
    void theExponentialIsExactToRoundingOverItsWholeRange() {
        for (double gap = 0; gap < 2000; gap = 1.07 * gap + 0.01) {
            LinearModel zero = LinearModel.of(new double[1], 0), low = LinearModel.of(new double[1], -gap);
            Softmax softmax = Sgd.builder(1)
                    .stepSize(StepSize.constant(1))
                    .buildSoftmax(SoftmaxModel.of(List.of(zero, low, zero)));
            softmax.step(new double[] {1}, 0);
            double[] weight = new double[1];
            softmax.copyIterateInto(1, weight);
            double p = Math.exp(-gap) / (2 + Math.exp(-gap));
            assertThat(-weight[0]).as("gap %s", gap).isCloseTo(p, within(8 * Math.ulp(p) + Double.MIN_NORMAL));
        }
    }

    @Test
    void aLateClassAndLateFeaturesStartAtZero() {
        SplittableRandom random = new SplittableRandom(4);
        Rows rows = Table.random(random, 40, 6).withClasses(random, 7).rows(true, Precision.DOUBLE);
        Softmax softmax =
                new Recipe().builder(6, Precision.DOUBLE).l2(0.3).richardson(2).buildSoftmax(7);
        softmax.train(rows);
        SoftmaxModel before = softmax.model();
        softmax.widenClasses(9);
        assertThat(IntStream.range(0, 7).mapToObj(softmax.model()::model))
                .containsExactlyElementsOf(
                        IntStream.range(0, 7).mapToObj(before::model).toList());
        assertThat(Table.flat(softmax.model().model(8))).containsOnly(0);
        softmax.widen(8);
        softmax.restartAverage();
        for (int i = 0; i < 200; i++) {
            softmax.step(new int[] {7}, new double[] {1}, 8);
        }
        assertThat(softmax.predictClass(new Row().ones(new int[] {7}, 0, 1))).isEqualTo(8);
        softmax.reset();
        assertThat(Table.flat(softmax.model().model(8))).containsOnly(0);
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 129})
    void aMergeIsTheMeanOfItsShards(int features) {
        SplittableRandom random = new SplittableRandom(5);
        Rows rows = Table.random(random, 30, features)
                .unweighted()
                .withClasses(random, 10)
                .rows(false, Precision.DOUBLE);
        Softmax one = new Recipe().builder(features, Precision.DOUBLE).buildSoftmax(10), other = one.fork();
        feed(one, rows, 0, 15, true);
        feed(other, rows, 15, 30, true);
        double[] first = Table.flat(one.model().model(9)),
                second = Table.flat(other.model().model(9));
        one.merge(other);
        Arrays.setAll(first, j -> (first[j] + second[j]) / 2);
        assertThat(Table.flat(one.model().model(9))).containsExactly(first, within(1e-14));
    }

    @Test
    void aModelScoresBlocksAsRowsAndSurvivesItsFile(@TempDir Path folder) throws IOException {
        SplittableRandom random = new SplittableRandom(6);
        Table table = Table.random(random, 50, 9).withClasses(random, 4);
        Softmax softmax = new Recipe().builder(9, Precision.DOUBLE).buildSoftmax(4);
        softmax.train(table.rows(false, Precision.DOUBLE));
        SoftmaxModel model = softmax.model();
        double[] all = new double[200], own = new double[4];
        for (boolean sparse : new boolean[] {false, true}) {
            Rows rows = table.rows(sparse, Precision.DOUBLE);
            model.probabilitiesInto(rows, all);
            for (int i = 0; i < 50; i++) {
                double[] x = table.x[i];
                double[] p = LiteralSoftmax.softmax(IntStream.range(0, 4)
                        .mapToDouble(c -> Literal.score(Table.flat(model.model(c)), x))
                        .toArray());
                assertThat(Arrays.copyOfRange(all, 4 * i, 4 * i + 4)).containsExactly(p, within(1e-14));
                softmax.probabilitiesInto(Table.view(rows, i, new Row()), own);
                assertThat(own).containsExactly(p, within(1e-14));
            }
        }
        Path file = folder.resolve("model");
        model.save(file);
        assertThat(SoftmaxModel.load(file)).isEqualTo(model).hasSameHashCodeAs(model);
        softmax.checkpoint().save(file);
        assertThat(SoftmaxModel.load(file)).isEqualTo(model);
        assertThat(Softmax.load(file).toBytes()).isEqualTo(softmax.toBytes());
        assertThatThrownBy(() -> LinearModel.load(file)).hasMessageContaining("SoftmaxModel");
        assertThatThrownBy(() -> Sgd.load(file)).hasMessageContaining("holds a Softmax, not an Sgd");
    }

    @Test
    void whatItCannotDoIsRefusedByName() {
        Supplier<Sgd.Builder> builder = () -> Sgd.builder(3).stepSize(StepSize.constant(0.1));
        assertThat(builder.get().buildSoftmax(10_000).classes()).isEqualTo(10_000);
        assertThatThrownBy(() -> builder.get().buildSoftmax(10_001)).hasMessageContaining("from 2 to 10000");
        assertThatThrownBy(() -> builder.get().buildSoftmax(1)).hasMessageContaining("from 2 to 10000");
        assertThatThrownBy(() -> builder.get().l1(0.1).buildSoftmax(3)).hasMessageContaining("l1");
        assertThatThrownBy(() -> builder.get().loss(Loss.hinge()).buildSoftmax(3))
                .hasMessageContaining("hinge");
        assertThatThrownBy(() -> builder.get().loss(Loss.softmax()).build()).hasMessageContaining("buildSoftmax");
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        Sgd.builder(1 << 24).stepSize(StepSize.constant(0.1)).buildSoftmax(10_000))
                .withMessageMatching(".* needs 3,8\\d\\d,\\d{3} MiB, and the heap has .*");
    }
}
