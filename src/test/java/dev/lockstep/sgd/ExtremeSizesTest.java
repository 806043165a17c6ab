package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Literal;
import dev.lockstep.Recipe;
import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.assertj.core.data.Offset;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Numbers near the ends of their type's range give the recursion's answer, or an overflow that is named. */
class ExtremeSizesTest {
    private static final int FEATURES = 19;

    /** Rows times 2^a and labels times 2^b, at a step of 2^−2a, give the weights of the plain problem times 2^(b − a). */
    @ParameterizedTest
    @CsvSource({
        "DOUBLE, -400, 0",
        "DOUBLE, 400, 0",
        "DOUBLE, -505, 0",
        "DOUBLE, 0, 830",
        "DOUBLE, 100, 900",
        "DOUBLE, 0, -900",
        "FLOAT, 70, 0",
        "FLOAT, -70, 0",
        "FLOAT, -45, 0",
        "FLOAT, 48, 0",
        "FLOAT, 30, -70",
        "FLOAT, 100, -40",
        "FLOAT, 0, 110",
        "FLOAT, -100, 40"
    })
    void scalingByPowersOfTwoScalesTheWeights(Precision precision, int a, int b) throws IOException {
        Table plain = Table.random(new SplittableRandom(1), 2500, FEATURES)
                .withRealLabels()
                .roundedToFloat();
        Table table = new Table(
                Arrays.stream(plain.x).map(row -> scaled(row, a)).toArray(double[][]::new),
                scaled(plain.labels, b),
                plain.weights);
        for (String average : List.of("uniform", "linear", "exponential")) {
            Recipe recipe = new Recipe();
            recipe.loss = "squared";
            recipe.intercept = false;
            recipe.average = average;
            Literal literal = new Literal(recipe, FEATURES);
            IntStream.range(0, plain.x.length)
                    .forEach(i -> literal.step(plain.x[i], plain.labels[i], plain.weights[i]));
            recipe.step = Math.scalb(recipe.step, -2 * a);
            Offset<Double> tolerance = within(precision == Precision.DOUBLE ? 1e-10 : 1e-5);
            for (boolean sparse : new boolean[] {false, true}) {
                Rows rows = table.rows(sparse, precision);
                Sgd blocks = recipe.builder(FEATURES, precision).build();
                blocks.train(rows, 0, 1000);
                blocks = Sgd.fromBytes(blocks.toBytes(), Loss.squared());
                blocks.train(rows, 1000, rows.size());
                Sgd single = recipe.builder(FEATURES, precision).build();
                IntStream.range(0, rows.size()).forEach(i -> single.predictThenStep(Table.view(rows, i, new Row())));
                Sgd merged = recipe.builder(FEATURES, precision).build();
                merged.merge(blocks);
                Bank bank = recipe.bank(FEATURES, precision, 3);
                bank.train(rows);
                for (LinearModel model : List.of(blocks.model(), single.model(), merged.model(), bank.model(0))) {
                    assertThat(scaled(Table.flat(model), a - b))
                            .as(average)
                            .containsExactly(literal.estimate(), tolerance);
                }
                assertThat(Math.scalb(single.predict(Table.view(rows, 0, new Row())), -b))
                        .isCloseTo(Literal.score(literal.estimate(), plain.x[0]), tolerance);
            }
        }
    }

    private static double[] scaled(double[] values, int power) {
        return Arrays.stream(values).map(value -> Math.scalb(value, power)).toArray();
    }

    @Property
    void aRowOfWeightZeroIsSkippedWhateverItHolds(
            @ForAll boolean sparse, @ForAll Precision precision, @ForAll @IntRange(max = 5) int place) {
        Table table = Table.random(new SplittableRandom(2), 30, FEATURES).unweighted();
        Recipe recipe = new Recipe();
        recipe.start =
                LinearModel.of(DoubleStream.generate(() -> 3).limit(FEATURES).toArray(), 0);
        Arrays.fill(table.x[place], 1e308);
        table.weights[place] = 0;
        Literal literal = new Literal(recipe, FEATURES);
        IntStream.range(0, 30).forEach(i -> literal.step(table.x[i], table.labels[i], table.weights[i]));
        Rows rows = table.rows(sparse, Precision.DOUBLE);
        Row skipped = Table.view(rows, place, new Row());

        Sgd sgd = recipe.builder(FEATURES, precision).build();
        sgd.train(rows);
        assertThat(sgd.step(skipped)).isInfinite();
        assertThat(sgd.predictThenStep(skipped)).isNotFinite();
        Bank bank = recipe.bank(FEATURES, precision, 5);
        bank.train(rows);
        bank.step(skipped);
        assertThat(List.of(sgd.steps(), bank.steps())).containsOnly(29L);
        for (LinearModel model : List.of(sgd.model(), bank.model(0))) {
            assertThat(Table.flat(model)).containsExactly(literal.estimate(), within(1e-5));
        }
    }

    @Property
    void noOverflowIsPassedOn(@ForAll boolean sparse, @ForAll @IntRange(min = 1, max = 2) int richardson) {
        Sgd.Builder builder = Sgd.builder(2)
                .loss(Loss.squared())
                .stepSize(StepSize.constant(0.1))
                .richardson(richardson);
        Sgd sound = builder.build();
        sound.step(new double[] {1, 2}, 1);
        LinearModel before = sound.model();
        Sgd shard = builder.build();
        shard.train(overflowing(sparse, 1e200));
        List<ThrowingCallable> uses = List.of(
                () -> sound.merge(shard), () -> shard.merge(sound), shard::fork, () -> shard.widen(3), shard::toBytes);
        uses.forEach(use -> assertThatExceptionOfType(DivergenceException.class).isThrownBy(use));
        assertThat(sound.model()).isEqualTo(before);
    }

    @Property
    void aBankLeavesOutTheChainThatOverflowedUnseen(@ForAll boolean sparse) throws IOException {
        Bank shard = Sgd.builder(2)
                .loss(Loss.squared())
                .buildBank(List.of(new Chain(StepSize.constant(1e-100), 0), new Chain(StepSize.constant(1e10), 0)));
        Bank merged = shard.fork();
        shard.train(overflowing(sparse, 1e150));
        merged.merge(shard);
        for (Bank bank : List.of(merged, shard.fork(), Bank.fromBytes(shard.toBytes(), Loss.squared()))) {
            assertThat(IntStream.range(0, 2).filter(bank::hasDiverged)).containsExactly(1);
            assertThat(bank.model(0).weight(0)).isCloseTo(0.5e200, within(1e186));
        }
        assertThatExceptionOfType(DivergenceException.class).isThrownBy(() -> shard.select(1, 1));
    }

    @Example
    void anInterceptThatOverflowsAloneIsNotMerged() {
        Sgd.Builder builder = Sgd.builder(0).loss(Loss.squared()).stepSize(StepSize.constant(4));
        Sgd shard = builder.build();
        shard.step(new double[0], 1e308);
        assertThatExceptionOfType(DivergenceException.class)
                .isThrownBy(() -> builder.build().merge(shard));
    }

    @Example
    void aFloatOptimizerMergesWeightsThatFloatCannotHold() {
        Sgd.Builder builder = Sgd.builder(1)
                .loss(Loss.squared())
                .stepSize(StepSize.constant(1))
                .average(Average.none());
        Sgd wide = builder.build(), narrow = builder.precision(Precision.FLOAT).build();
        wide.step(new double[] {1}, 1e50);
        narrow.step(new double[] {1}, 1);
        narrow.merge(wide);
        assertThat(narrow.model().weight(0)).isEqualTo(0.5e50);
    }

    /** One row whose own score is 0, so that only its update overflows. */
    private static Rows overflowing(boolean sparse, double size) {
        return new Table(new double[][] {{size, 0}}, new double[] {size}, new double[] {1})
                .rows(sparse, Precision.DOUBLE);
    }
}
