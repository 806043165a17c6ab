package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.lockstep.Held;
import dev.lockstep.Literal;
import dev.lockstep.Recipe;
import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ScoringTest {
    /** Around a vector, the longest unrolled row, and a tile, at each width of vector. */
    private static final int[] WIDTHS = {
        0, 1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 32, 33, 54, 64, 65, 128, 129, 4096, 4099, 4111
    };

    private static List<Rows> forms(Table table, Precision precision) {
        Rows flat = table.rows(false, precision), sparse = table.rows(true, precision);
        return List.of(flat, sparse, Held.inArrays(flat), Held.inBuffers(flat), Held.inBuffers(sparse));
    }

    private static double[] literalScores(double[] weights, Table table) {
        return Arrays.stream(table.x)
                .mapToDouble(x -> Literal.score(weights, x))
                .toArray();
    }

    @ParameterizedTest
    @EnumSource
    void aModelScoresEveryFormAndRangeAsTheSumDoes(Precision precision) {
        SplittableRandom random = new SplittableRandom(1);
        for (int features : WIDTHS) {
            int size = features == 3 ? 4200 : random.nextInt(1, 14), from = random.nextInt(size + 1);
            Table table = Table.random(random, size, features).in(precision);
            LinearModel model = LinearModel.of(random.doubles(features, -1, 1).toArray(), 0.3);
            double[] expected = literalScores(Table.flat(model), table);
            for (Rows rows : forms(table, precision)) {
                double[] all = new double[size], some = new double[size - from + 3];
                model.predictInto(rows, all);
                assertThat(all).as("d = %d", features).containsExactly(expected, within(1e-11));
                assertThat(model.predict(rows, size - 1)).isCloseTo(expected[size - 1], within(1e-11));

                // A row's bits do not depend on its place, and nothing else in the buffer is written.
                double[] padded = new double[some.length];
                System.arraycopy(all, from, padded, 2, size - from);
                model.predictInto(rows, from, size, some, 2);
                assertThat(some).containsExactly(padded);
            }
        }
    }

    /** Few rows go one by one, and many by the estimate worked out once. */
    @ParameterizedTest
    @EnumSource
    void optimizersScoreByTheirEstimatesAndDoNotChange(Precision precision) {
        SplittableRandom random = new SplittableRandom(2);
        for (int size : new int[] {5, 70}) {
            for (int features : new int[] {1, 21, 140}) {
                Recipe recipe = Recipe.random(random, features);
                Table table = Table.random(random, size, features, recipe).in(precision);
                Sgd lone = recipe.builder(features, precision).build();
                Sgd two = recipe.builder(features, precision).richardson(2).build();
                Bank bank = recipe.bank(features, precision, 11);
                List.of(lone, two, bank).forEach(optimizer -> optimizer.train(table.rows(false, precision)));
                double tolerance = precision == Precision.DOUBLE ? 1e-10 : 1e-4;
                double[] scores = new double[size];
                for (Rows rows : forms(table, precision)) {
                    for (Sgd sgd : List.of(lone, two)) {
                        byte[] before = sgd.toBytes();
                        sgd.predictInto(rows, scores);
                        assertThat(scores)
                                .containsExactly(literalScores(Table.flat(sgd.model()), table), within(tolerance));
                        assertThat(sgd.toBytes()).isEqualTo(before);
                    }
                    bank.predictInto(9, rows, 0, size, scores, 0);
                    assertThat(scores).containsExactly(literalScores(Table.flat(bank.model(9)), table), within(1e-10));
                }
            }
        }
    }

    @Test
    void probabilitiesAreTheLogisticFunctionIntoBothTails() {
        double[] scores = {-800, -700, -33, -5.3, 0, 0.2, 31.99, 40, 800};
        Rows rows = Rows.dense(scores, 1, new double[scores.length]);
        LinearModel model = LinearModel.of(new double[] {1}, 0);
        Sgd sgd = new Recipe().builder(1, Precision.DOUBLE).start(model).build();
        double[] ofModel = new double[scores.length], ofSgd = new double[scores.length + 1];
        model.probabilitiesInto(rows, ofModel);
        sgd.probabilitiesInto(rows, 1, scores.length, ofSgd, 2);
        assertThat(ofSgd).startsWith(0, 0).endsWith(Arrays.copyOfRange(ofModel, 1, scores.length));
        for (int i = 0; i < scores.length; i++) {
            Row row = new Row().dense(scores, i, 1);
            assertThat(ofModel[i])
                    .isCloseTo(1 / (1 + Math.exp(-scores[i])), withinPercentage(1e-12))
                    .isEqualTo(model.probability(row))
                    .isEqualTo(sgd.probability(row));
        }
        Sgd hinge = new Recipe().builder(1, Precision.DOUBLE).loss(Loss.hinge()).build();
        assertThatIllegalStateException()
                .isThrownBy(() -> hinge.probabilitiesInto(rows, ofModel))
                .withMessage("probabilities need the logistic loss; this optimizer has hinge");
    }

    @ParameterizedTest
    @EnumSource
    void aValueThatIsNotFiniteIsRefusedWhereverItLiesEvenAtAZeroWeight(Precision precision) {
        LinearModel model = LinearModel.of(new double[27], 1);
        for (int j = 0; j < 27; j++) {
            Table table = Table.random(new SplittableRandom(3), 9, 27);
            int bad = j % 9;
            table.x[bad][j] = j % 2 == 0 ? Double.NaN : Double.NEGATIVE_INFINITY;
            double[] scores = new double[9];
            assertThatExceptionOfType(RefusedRowException.class)
                    .isThrownBy(() -> model.predictInto(table.rows(false, precision), scores))
                    .withMessageContaining("feature " + j)
                    .extracting(RefusedRowException::row)
                    .isEqualTo(bad);
            assertThat(IntStream.range(0, bad)).allMatch(i -> scores[i] == 1);
            assertThatExceptionOfType(RefusedRowException.class)
                    .isThrownBy(() -> model.probabilitiesInto(table.rows(false, precision), scores));
            assertThat(IntStream.range(0, bad)).allMatch(i -> Math.abs(scores[i] - 1 / (1 + Math.exp(-1))) < 1e-15);
        }
    }

    @Test
    void badRangesAndDivergedChainsAreRefused() {
        Table table = Table.random(new SplittableRandom(4), 400, 5).unweighted();
        Rows rows = table.rows(false, Precision.DOUBLE);
        LinearModel model = LinearModel.of(new double[5], 0);
        double[] scores = new double[400];
        assertThatIndexOutOfBoundsException().isThrownBy(() -> model.predictInto(rows, new double[399]));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> model.predictInto(rows, 0, 401, new double[401], 0));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> model.predictInto(rows, 1, 400, scores, 2));
        assertThatExceptionOfType(RefusedRowException.class)
                .isThrownBy(() -> LinearModel.of(new double[4], 0).predictInto(rows, scores))
                .withMessageContaining("has 5 values; it must have 4");

        Bank bank = Sgd.builder(5)
                .loss(Loss.squared())
                .buildBank(List.of(new Chain(StepSize.constant(0.01), 0), new Chain(StepSize.constant(1e6), 0)));
        bank.train(rows);
        bank.predictInto(0, rows, 0, 400, scores, 0);
        assertThat(scores).containsExactly(literalScores(Table.flat(bank.model(0)), table), within(1e-12));
        assertThatExceptionOfType(DivergenceException.class)
                .isThrownBy(() -> bank.predictInto(1, rows, 0, 400, scores, 0));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> bank.predictInto(2, rows, 0, 400, scores, 0));
    }
}
