package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Literal;
import dev.lockstep.Recipe;
import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Short rows at a constant step have a loop for each length and loss, which reads a row behind and a row ahead. */
class ShortRowsTest {
    /** Some fill their last vector and some do not, for each count of vectors at each width. */
    private static final int[] WIDTHS = {2, 3, 4, 7, 8, 11, 16, 21, 32, 35, 48, 54, 64, 71, 96, 101, 128, 131};

    @ParameterizedTest
    @EnumSource
    void eachLengthAndLossFollowsTheRecursion(Precision precision) {
        SplittableRandom random = new SplittableRandom(1);
        for (int features : WIDTHS) {
            for (String loss : List.of("logistic", "squared", "hinge", "huber")) {
                Recipe recipe = Recipe.random(random, features);
                recipe.loss = loss;
                recipe.decay = 0;
                Table table = Table.random(random, 40, features, recipe).in(precision);
                Rows rows = table.rows(false, precision);
                Sgd sgd = recipe.builder(features, precision).build();
                sgd.train(rows);
                assertFollows(sgd, recipe, table, 0, 40, precision);

                Sgd unweighted = recipe.builder(features, precision).build();
                unweighted.train(
                        precision == Precision.DOUBLE
                                ? Rows.dense(rows.doubleValues(), features, table.labels)
                                : Rows.dense(rows.floatValues(), features, table.labels));
                assertFollows(unweighted, recipe, table.unweighted(), 0, 40, precision);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void rowsOutsideTheRangeMayHoldAnything(Precision precision) {
        for (int features : WIDTHS) {
            Table table = Table.random(new SplittableRandom(2), 30, features)
                    .in(precision)
                    .unweighted();
            Arrays.fill(table.x[10], Double.NaN);
            Arrays.fill(table.x[25], Double.POSITIVE_INFINITY);
            Sgd sgd = new Recipe().builder(features, precision).build();
            Rows rows = table.rows(false, precision);
            sgd.train(rows, 11, 13);
            sgd.train(rows, 13, 25);
            assertFollows(sgd, new Recipe(), table, 11, 25, precision);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRefusedRowLeavesExactlyThoseBeforeItApplied(Precision precision) {
        for (int bad = 1; bad < 14; bad++) {
            for (int fault = 0; fault < 3; fault++) {
                Table table = Table.random(new SplittableRandom(3), 14, 16)
                        .in(precision)
                        .unweighted();
                switch (fault) {
                    case 0 -> table.x[bad][bad] = Double.NaN;
                    case 1 -> table.labels[bad] = 0.5;
                    default -> table.weights[bad] = -1;
                }
                Sgd sgd = new Recipe().builder(16, precision).build();
                assertThatExceptionOfType(RefusedRowException.class)
                        .isThrownBy(() -> sgd.train(table.rows(false, precision)))
                        .extracting(RefusedRowException::row)
                        .isEqualTo(bad);
                assertThat(sgd.steps()).isEqualTo(bad);
                assertFollows(sgd, new Recipe(), table, 0, bad, precision);
            }
        }
    }

    private static void assertFollows(Sgd sgd, Recipe recipe, Table table, int from, int to, Precision precision) {
        Literal literal = new Literal(recipe, table.features);
        IntStream.range(from, to).forEach(i -> literal.step(table.x[i], table.labels[i], table.weights[i]));
        assertThat(Table.flat(sgd.model()))
                .as("%s, d = %d", recipe.loss, table.features)
                .containsExactly(literal.estimate(), within(precision == Precision.DOUBLE ? 1e-11 : 1e-4));
    }
}
