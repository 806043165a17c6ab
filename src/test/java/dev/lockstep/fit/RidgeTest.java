package dev.lockstep.fit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.sgd.Loss;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The penalty that is chosen for a narrow table. */
@Tag("once")
class RidgeTest {
    @Test
    void aSeparableTableGetsARidgeOrHasItsSeparationNamed() throws IOException {
        Fit fit = Trainer.logistic().train(Seeded.stored("separable"));
        assertThat(fit.evaluate(Seeded.stored("separable.t")).loss()).isLessThan(0.13);
        assertThat(fit.l2()).isPositive();
        assertThat(fit.converged()).isTrue();
        assertThat(fit.warnings()).isEmpty();
        Fit plain = Trainer.logistic().l2(0).train(Seeded.stored("separable"));
        assertThat(plain.converged()).isFalse();
        assertThat(plain.warnings()).singleElement().asString().contains("separable");
    }

    @Test
    void oneSeparableClassIsNamedToo() {
        Table table = new Seeded(1, 3, 2, 1).draw(200);
        Arrays.setAll(table.labels, i -> table.x[i][0] > 1 ? 2 : table.labels[i]);
        Fit fit = Trainer.softmax().l2(0).train(table.rows(false, Precision.DOUBLE));
        assertThat(fit.warnings()).singleElement().asString().contains("some rows are separable");
    }

    /** The best of these penalties is picked on the test rows, which no cross-validation could beat. */
    @ParameterizedTest
    @CsvSource({
        "32, 3, 2, 1, 0",
        "200, 16, 2, 6, 0",
        "100, 60, 2, 1, 0",
        "150, 4, 3, 3, 0",
        "400, 8, 10, 2, 0",
        "5000, 5, 2, 1, 6",
        "30, 40, 1, 3, 0"
    })
    void theTestLossIsNearTheBestRidgesAndIgnoresTheSeed(
            int rows, int columns, int classes, double signal, double rarity) {
        for (int seed = 0; seed < 3; seed++) {
            Seeded tables = new Seeded(seed, columns, classes, signal).rare(rarity);
            Rows train = tables.rows(rows), test = tables.rows(rarity > 0 ? 30_000 : 2000);
            Supplier<Trainer> trainer = () -> classes == 1 ? Trainer.of(Loss.squared()) : Trainer.classifier();
            Fit fit = trainer.get().train(train);
            double loss = fit.evaluate(test).loss();
            double best = DoubleStream.of(0.03, 0.3, 3, 30)
                    .map(alpha -> trainer.get()
                            .l2(alpha / rows)
                            .train(train)
                            .evaluate(test)
                            .loss())
                    .min()
                    .orElseThrow();
            assertThat(loss).as("seed %d", seed).isLessThan(1.3 * best);
            assertThat(fit.converged()).isTrue();
            assertThat(trainer.get().seed(7).train(train).evaluate(test).loss()).isCloseTo(loss, withinPercentage(0.1));
            assertThat(trainer.get().l2(fit.l2()).train(train).evaluate(test).loss())
                    .isCloseTo(loss, withinPercentage(0.01));
        }
    }

    @Test
    void twentyPositivesAmongManyRowsEndAtOneOptimum() {
        Rows rows = new Seeded(3, 5, 2, 1.5).rare(11).rows(100_000);
        assertThat(IntStream.range(0, rows.size())
                        .filter(i -> rows.label(i) == 0)
                        .count())
                .isBetween(5L, 60L);
        double first = Trainer.logistic().train(rows).evaluate(rows).loss();
        for (int seed = 1; seed < 4; seed++) {
            assertThat(Trainer.logistic().seed(seed).train(rows).evaluate(rows).loss())
                    .isCloseTo(first, withinPercentage(0.1));
        }
        assertThat(first)
                .isCloseTo(Trainer.logistic().l2(0).train(rows).evaluate(rows).loss(), withinPercentage(0.5));
    }

    @Test
    void balancedWeightsOnFewRowsBeatAConstant() throws IOException {
        for (Rows rows : List.of(
                Seeded.stored("balanced-small"),
                new Seeded(1, 20, 2, 1).rare(2).rows(100),
                new Seeded(2, 20, 2, 0).rare(2).rows(100))) {
            Rows balanced = rows.withWeights(IntStream.range(0, 100)
                    .mapToDouble(i -> 50.0
                            / IntStream.range(0, 100)
                                    .filter(k -> rows.label(k) == rows.label(i))
                                    .count())
                    .toArray());
            Fit fit = Trainer.logistic().train(balanced);
            assertThat(fit.evaluate(balanced).loss()).isLessThan(Math.log(2) + 1e-9);
            assertThat(fit.converged()).isTrue();
        }
    }

    @Test
    void aRegressionWithOverTwoRowsForEachColumnGetsNone() {
        assertThat(Trainer.of(Loss.squared())
                        .train(new Seeded(1, 10, 1, 1).rows(21))
                        .l2())
                .isZero();
        assertThat(Trainer.of(Loss.squared())
                        .train(new Seeded(1, 10, 1, 1).rows(20))
                        .l2())
                .isPositive();
    }

    @Test
    void neitherOneHeavyRowNorTheUnitOfTheWeightsSetsThePenalty() {
        for (int seed = 0; seed < 3; seed++) {
            Seeded tables = new Seeded(seed, 10, 2, 2);
            Rows rows = tables.rows(200), test = tables.rows(2000);
            double[] weights = DoubleStream.generate(() -> 1e10).limit(200).toArray();
            assertThat(Trainer.logistic().train(rows.withWeights(weights)).l2())
                    .isCloseTo(1e10 * Trainer.logistic().train(rows).l2(), withinPercentage(0.5));
            weights[0] *= 1e4;
            Rows heavy = rows.withWeights(weights);
            assertThat(Trainer.logistic().train(heavy).evaluate(test).loss())
                    .isLessThan(1.15
                            * Trainer.logistic()
                                    .l2(0)
                                    .train(heavy)
                                    .evaluate(test)
                                    .loss());
        }
    }

    @Test
    void theSeedDoesNotChooseAmongFixedPoints() {
        for (int seed = 0; seed < 6; seed++) {
            Rows small = new Seeded(seed, 30, 1, 300).rows(6 + 8 * seed);
            double l2 = Trainer.of(Loss.huber(1)).train(small).l2();
            assertThat(Trainer.of(Loss.huber(1)).seed(1).train(small).l2()).isCloseTo(l2, withinPercentage(1));
        }
    }

    @Test
    void aSmallHingeFitIsNoWorseThanAConstant() {
        for (int seed = 0; seed < 100; seed++) {
            Rows rows = new Seeded(seed, 5, 2, 0.1).rows(150);
            assertThat(Trainer.of(Loss.hinge()).train(rows).evaluate(rows).loss())
                    .as("seed %d", seed)
                    .isLessThan(1.001);
        }
    }
}
