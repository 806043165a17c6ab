package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Literal;
import dev.lockstep.Recipe;
import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class BankTest {
    @Property(tries = 120, seed = "1")
    void eachChainFollowsItsOwnRecursion(@ForAll long seed, @ForAll Precision precision) {
        SplittableRandom random = new SplittableRandom(seed);
        int features = random.nextInt(20) == 0 ? 4093 + random.nextInt(12) : random.nextInt(40);
        int chains = random.nextInt(1, 17);
        Recipe recipe = Recipe.random(random, features);
        Table table = Table.random(random, features > 100 ? 14 : 80, features, recipe);
        Bank bank = recipe.bank(features, precision, chains);
        double[][] fed = new double[table.x.length][];
        for (int i = 0, end; i < table.x.length; i = end) {
            Rows rows = table.rows(random.nextInt(3) == 0, random.nextBoolean() ? Precision.DOUBLE : Precision.FLOAT);
            end = Math.min(table.x.length, i + random.nextInt(1, 20));
            System.arraycopy(table.in(rows.precision()).x, i, fed, i, end - i);
            bank.step(Table.view(rows, i, new Row()));
            bank.train(rows, i + 1, end);
        }
        double tolerance = precision == Precision.DOUBLE ? 1e-10 : 1e-5;
        double[] scores = new double[chains];
        bank.predictInto(new Row().dense(table.x[0], 0, features), scores);
        for (int k = 0; k < chains; k++) {
            Chain chain = bank.chains().get(k);
            Literal literal = new Literal(recipe, features, chain.stepSize().initial(), chain.l2());
            IntStream.range(0, table.x.length).forEach(i -> literal.step(fed[i], table.labels[i], table.weights[i]));
            assertThat(Table.flat(bank.model(k))).containsExactly(literal.estimate(), within(tolerance));
            assertThat(scores[k]).isCloseTo(Literal.score(literal.estimate(), table.x[0]), within(tolerance));

            Sgd alone = bank.select(k, 1);
            alone.step(table.x[1], 1);
            literal.step(table.x[1], 1, 1);
            assertThat(Table.flat(alone.model())).containsExactly(literal.estimate(), within(10 * tolerance));
        }
    }

    @Property(tries = 60, seed = "1")
    void noBlockDependsOnTheArrayOfTheOneBefore(@ForAll long seed, @ForAll Precision precision) {
        SplittableRandom random = new SplittableRandom(seed);
        int features = random.nextInt(6) == 0 ? 4100 : random.nextInt(1, 40);
        Recipe recipe = Recipe.random(random, features);
        Bank bank = recipe.bank(features, precision, random.nextInt(1, 10));
        Literal literal = new Literal(recipe, features, recipe.step, recipe.l2);
        for (int size : new int[] {20, 1, 9, 2, 13, 3}) {
            Table block = Table.random(random, size, features, recipe);
            bank.train(block.rows(false, precision));
            IntStream.range(0, size).forEach(i -> literal.step(block.x[i], block.labels[i], block.weights[i]));
        }
        assertThat(Table.flat(bank.model(0)))
                .containsExactly(literal.estimate(), within(precision == Precision.DOUBLE ? 1e-10 : 1e-5));
    }

    private static Bank squares(double... steps) {
        return Sgd.builder(19)
                .loss(Loss.squared())
                .buildBank(Arrays.stream(steps)
                        .mapToObj(step -> new Chain(StepSize.constant(step), 0))
                        .toList());
    }

    @Property
    void aChainThatDivergesLeavesTheOthersAlone(@ForAll boolean sparse) {
        Table table = Table.random(new SplittableRandom(2), 1500, 19).unweighted();
        Rows rows = table.rows(sparse, Precision.DOUBLE);
        Bank bank = squares(1e6, 0.01, 50, 0.02, 0.04, 9);
        Bank sound = squares(0.01, 0.02, 0.04);
        bank.train(rows);
        sound.train(rows);
        assertThat(bank.steps()).isEqualTo(1500);
        assertThat(IntStream.range(0, 6).filter(bank::hasDiverged)).containsExactly(0, 2, 5);
        assertThat(Table.flat(bank.model(1))).containsExactly(Table.flat(sound.model(0)), within(1e-12));
        assertThat(Table.flat(bank.select(3, 2).model()))
                .containsExactly(Table.flat(sound.select(1, 2).model()), within(1e-12));
        double[] scores = new double[6];
        bank.predictInto(Table.view(rows, 0, new Row()), scores);
        assertThat(IntStream.range(0, 6).filter(k -> Double.isNaN(scores[k]))).containsExactly(0, 2, 5);
        assertThatExceptionOfType(DivergenceException.class).isThrownBy(() -> bank.model(2));
        assertThatExceptionOfType(DivergenceException.class).isThrownBy(() -> bank.select(4, 2));
        bank.reset();
        assertThat(bank.hasDiverged(0)).isFalse();
    }

    @Example
    void extrapolationEndsWhenItsLargestStepDiverges() {
        Rows rows = Table.random(new SplittableRandom(3), 5000, 19).unweighted().rows(false, Precision.DOUBLE);
        Sgd.Builder builder = Sgd.builder(19).loss(Loss.squared()).stepSize(StepSize.constant(0.25));
        builder.build().train(rows);
        Sgd sgd = builder.richardson(3).build();
        assertThatExceptionOfType(DivergenceException.class).isThrownBy(() -> sgd.train(rows));
        assertThatExceptionOfType(DivergenceException.class).isThrownBy(sgd::model);
    }

    @Property
    void aBadRowChangesNoChain(
            @ForAll @IntRange(max = 9) int bad, @ForAll boolean sparse, @ForAll Precision precision) {
        Table table = Table.random(new SplittableRandom(4), 10, 19).unweighted();
        table.x[bad][17] = Double.POSITIVE_INFINITY;
        Rows rows = table.rows(sparse, precision);
        Bank bank = new Recipe().bank(19, precision, 5);
        Bank clean = new Recipe().bank(19, precision, 5);
        assertThatExceptionOfType(RefusedRowException.class)
                .isThrownBy(() -> bank.train(rows))
                .matches(refusal -> refusal.row() == bad);
        Row outside =
                new Row().sparse(new int[] {1, 19}, new double[] {1, 1}, 0, 2).label(1);
        assertThatExceptionOfType(RefusedRowException.class).isThrownBy(() -> bank.step(outside));
        assertThatExceptionOfType(RefusedRowException.class).isThrownBy(() -> bank.predictInto(outside, new double[5]));
        clean.train(rows, 0, bad);
        for (int k = 0; k < 5; k++) {
            assertThat(Table.flat(bank.model(k))).containsExactly(Table.flat(clean.model(k)), within(1e-7));
        }
    }

    @Example
    void aUsersLossIsNotAskedOfAChainThatHasDiverged() {
        int[] calls = {0};
        Loss counting = new Loss() {
            @Override
            public double value(double label, double score) {
                return Loss.squared().value(label, score);
            }

            @Override
            public double derivative(double label, double score) {
                calls[0]++;
                return score - label;
            }
        };
        Bank bank = Sgd.builder(19)
                .loss(counting)
                .buildBank(List.of(new Chain(StepSize.constant(1e9), 0), new Chain(StepSize.constant(0.01), 0)));
        Rows rows = Table.random(new SplittableRandom(5), 100, 19).unweighted().rows(true, Precision.DOUBLE);
        bank.train(rows);
        calls[0] = 0;
        bank.train(rows);
        assertThat(calls[0]).isEqualTo(100);
    }

    @Example
    void badChainsNameTheRule() {
        Chain constant = new Chain(StepSize.constant(1), 0);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Sgd.builder(1).buildBank(Collections.nCopies(17, constant)))
                .withMessageContaining("from 1 to 16");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Sgd.builder(1).buildBank(List.of(constant, new Chain(StepSize.decaying(1, 1), 0))))
                .withMessageContaining("same decay");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> squares(1, 3).select(0, 2))
                .withMessageContaining("steps that double");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Sgd.builder(1)
                        .stepSize(StepSize.constant(1))
                        .l2(0.3)
                        .richardson(3)
                        .build())
                .withMessageContaining("4.0 * 0.3");
        assertThatIllegalStateException().isThrownBy(() -> Sgd.builder(1).l2(1).buildBank(List.of(constant)));
    }
}
