package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Held;
import dev.lockstep.LiteralDual;
import dev.lockstep.Recipe;
import dev.lockstep.ReferenceCase;
import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;

class DualAveragingTest {
    private static final Offset<Double> ROUNDING = within(1e-10);

    /** Around the vector widths, and past one tile and two. */
    private static final int[] WIDTHS = {0, 1, 3, 8, 13, 64, 256, 257, 700};

    private static final class Problem {
        final SplittableRandom random;
        final int features;
        final Recipe recipe;
        final List<Rows> forms;

        Problem(long seed) {
            random = new SplittableRandom(seed);
            features = WIDTHS[random.nextInt(WIDTHS.length)];
            recipe = Recipe.randomDual(random, features);
            Table table = Table.random(random, 24, features, recipe);
            forms = List.of(
                    table.rows(false, Precision.DOUBLE),
                    table.rows(false, Precision.FLOAT),
                    table.rows(true, Precision.DOUBLE),
                    table.rows(true, Precision.FLOAT),
                    table.ones());
        }

        Rows anyRows() {
            return forms.get(random.nextInt(forms.size()));
        }

        Sgd sgd() {
            return recipe.builder(features, random.nextBoolean() ? Precision.DOUBLE : Precision.FLOAT)
                    .build();
        }
    }

    private static double[] iterate(Sgd sgd) {
        double[] weights = new double[sgd.features()];
        return Table.flat(weights, sgd.copyIterateInto(weights));
    }

    private static double score(double[] flat, Rows rows, int row) {
        return LinearModel.of(Arrays.copyOf(flat, flat.length - 1), flat[flat.length - 1])
                .predict(rows, row);
    }

    @Property(tries = 200, seed = "1")
    void anyMixOfCallsFollowsTheRecursion(@ForAll long seed) throws IOException {
        Problem problem = new Problem(seed);
        Sgd sgd = problem.sgd();
        LiteralDual literal = new LiteralDual(problem.recipe, problem.features);
        Row row = new Row();
        for (int call = 0; call < 60; call++) {
            Rows rows = problem.anyRows();
            int i = problem.random.nextInt(rows.size() - 5);
            double served = score(literal.estimate(), rows, i);
            Table.view(rows, i, row);
            switch (problem.random.nextInt(14)) {
                case 0 -> sgd.fold();
                case 1 -> sgd = Sgd.fromBytes(sgd.toBytes(), problem.recipe.libraryLoss());
                case 2 -> sgd = sgd.fork();
                case 3, 4 -> assertThat(sgd.predict(row)).isCloseTo(served, ROUNDING);
                case 5, 6 -> {
                    assertThat(sgd.predictThenStep(row)).isCloseTo(served, ROUNDING);
                    literal.step(rows, i);
                }
                case 7, 8 -> assertThat(sgd.step(row)).isCloseTo(literal.step(rows, i), ROUNDING);
                case 9, 10 -> assertThat(Table.flat(sgd.model())).containsExactly(literal.estimate(), ROUNDING);
                default -> {
                    sgd.train(call % 2 == 0 || problem.features == 0 ? rows : Held.inBuffers(rows), i, i + 5);
                    for (int taken = 0; taken < 5; taken++) {
                        literal.step(rows, i + taken);
                    }
                }
            }
            if (call == 40 && sgd.steps() >= problem.recipe.averageFrom) {
                sgd.restartAverage();
                literal.restartAverage();
            }
        }
        assertThat(iterate(sgd)).containsExactly(literal.iterate(), ROUNDING);
        assertThat(Table.flat(sgd.model())).containsExactly(literal.estimate(), ROUNDING);
    }

    @Property(tries = 60, seed = "1")
    void eachChainOfABankFollowsTheRecursion(@ForAll long seed) throws IOException {
        Problem problem = new Problem(seed);
        Bank bank = problem.recipe.bank(problem.features, Precision.DOUBLE, problem.random.nextInt(1, 17));
        Rows first = problem.anyRows(), second = problem.anyRows();
        bank.train(first);
        bank = Bank.fromBytes(bank.toBytes(), problem.recipe.libraryLoss());
        Bank halfway = bank.fork();
        bank.train(second);
        double[] scores = new double[bank.chains().size()];
        bank.predictInto(Table.view(first, 0, new Row()), scores);
        for (int k = 0; k < scores.length; k++) {
            Chain chain = bank.chains().get(k);
            LiteralDual literal = new LiteralDual(
                    problem.recipe, problem.features, chain.stepSize().initial(), chain.l2());
            for (Rows rows : List.of(first, second)) {
                for (int i = 0; i < rows.size(); i++) {
                    literal.step(rows, i);
                }
            }
            Sgd alone = halfway.select(k, 1);
            alone.train(second);
            assertThat(Table.flat(bank.model(k))).containsExactly(literal.estimate(), ROUNDING);
            assertThat(Table.flat(alone.model())).containsExactly(literal.estimate(), ROUNDING);
            assertThat(scores[k]).isCloseTo(score(literal.estimate(), first, 0), ROUNDING);
        }
    }

    @Test
    void aBankMatchesTheReferenceCases() throws IOException {
        ReferenceCase.of("rules.json", "dual", 22).forEach(expected -> {
            Recipe recipe = expected.recipe();
            Table table = expected.table(recipe.libraryLoss().isClassification() ? "classes" : "targets");
            Bank bank = recipe.bank(table.features, Precision.DOUBLE, 3);
            for (int pass = 0; pass < expected.number("passes"); pass++) {
                bank.train(table.ascending(Precision.DOUBLE));
            }
            assertThat(Table.flat(bank.model(0)))
                    .as(expected.name())
                    .containsExactly(expected.answer("estimate"), ROUNDING);
        });
    }

    @Property(tries = 40, seed = "1")
    void aCheckpointAWideningAndAResetKeepTheBits(@ForAll long seed) throws IOException {
        Problem problem = new Problem(seed);
        Rows rows = problem.forms.get(2);
        Sgd sgd = problem.sgd();
        sgd.train(rows);
        Sgd loaded = Sgd.fromBytes(sgd.toBytes(), problem.recipe.libraryLoss());
        loaded.widen(problem.features + 3);
        sgd.train(rows);
        loaded.train(rows);
        assertThat(loaded.model().weights()).isEqualTo(Arrays.copyOf(sgd.model().weights(), problem.features + 3));
        LinearModel before = sgd.model();
        sgd.reset();
        sgd.train(rows);
        sgd.train(rows);
        assertThat(sgd.model()).isEqualTo(before);
    }

    @Property(tries = 40, seed = "1")
    void mergesOfAnyGroupingAgreeAndEqualShardsChangeNothing(@ForAll long seed) {
        Problem problem = new Problem(seed);
        Sgd[] shards = new Sgd[3];
        for (int i = 0; i < shards.length; i++) {
            shards[i] = problem.sgd();
            shards[i].train(problem.forms.get(2 * i));
        }
        UnaryOperator<Sgd> copy = sgd -> {
            Sgd empty = problem.sgd();
            empty.merge(sgd);
            return empty;
        };
        Sgd twice = copy.apply(shards[0]), left = copy.apply(shards[0]), right = copy.apply(shards[2]);
        twice.merge(shards[0]);
        left.merge(shards[1]);
        left.merge(shards[2]);
        right.merge(shards[1]);
        right.merge(shards[0]);
        assertThat(Table.flat(left.model())).containsExactly(Table.flat(right.model()), ROUNDING);
        twice.train(problem.forms.get(0));
        shards[0].train(problem.forms.get(0));
        assertThat(Table.flat(twice.model())).containsExactly(Table.flat(shards[0].model()), ROUNDING);
    }

    @Test
    void aMergeZeroesWhatOnlyOneShardLetThrough() {
        Sgd one = builder().intercept(false).l1(0.3).build(), other = one.fork();
        one.step(new double[] {1, 1}, 1);
        other.step(new double[] {1, 0}, 1);
        assertThat(iterate(one)).containsExactly(new double[] {0.2, 0.2, 0}, ROUNDING);
        one.merge(other);
        assertThat(iterate(one)).containsExactly(new double[] {0.2, 0, 0}, ROUNDING);
        assertThat(one.model().nonZeroFeatures()).containsExactly(0);
    }

    private static Sgd.Builder builder() {
        return Sgd.builder(2).stepSize(StepSize.constant(1));
    }

    @Test
    void whatDoesNotGoWithItIsRefusedByName() {
        for (String option : List.of("l1", "adaptive")) {
            UnaryOperator<Sgd.Builder> dual = it -> option.equals("l1") ? it.l1(0.1) : it.adaptive(true);
            assertRefused(dual.apply(builder().stepSize(StepSize.decaying(1, 0.5))), "decay", option);
            assertRefused(dual.apply(builder().richardson(2)), "richardson", option);
            assertRefused(dual.apply(builder().start(LinearModel.of(new double[] {0, 1}, 0))), "start", option);
            assertRefused(dual.apply(builder().start(LinearModel.of(new double[0], 1))), "start", option);
            assertRefused(dual.apply(builder().startStep(5)), "startStep", option);
            Bank bank = dual.apply(Sgd.builder(2))
                    .buildBank(List.of(new Chain(StepSize.constant(1), 0), new Chain(StepSize.constant(2), 0)));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> bank.select(0, 2))
                    .withMessageContainingAll("richardson", option);
            assertThatIllegalArgumentException()
                    .isThrownBy(
                            () -> builder().build().merge(dual.apply(builder()).build()))
                    .withMessageContaining("other options");
        }
        assertThatIllegalArgumentException().isThrownBy(() -> builder().l1(-1)).withMessageContaining("l1");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder().l1(Double.NaN))
                .withMessageContaining("l1");
        assertRefused(Sgd.builder((1 << 28) + 1).stepSize(StepSize.constant(1)).l1(1), "features", "268435456");
    }

    private static void assertRefused(Sgd.Builder builder, String... words) {
        assertThatIllegalArgumentException().isThrownBy(builder::build).withMessageContainingAll(words);
    }

    @Test
    void anyL2IsStable() {
        Sgd sgd = builder().adaptive(true).l2(1000).intercept(false).build();
        sgd.step(new double[] {1, 0}, 1);
        assertThat(iterate(sgd)).containsExactly(new double[] {0.5 / (1.5 + 1000), 0, 0}, ROUNDING);
    }

    @Test
    void aRefusedRowChangesNothingHoweverLateItsFault() {
        int[] indices = new int[600];
        double[] values = new double[600];
        Arrays.fill(values, 0.01);
        Recipe recipe = new Recipe();
        recipe.adaptive = true;
        for (Optimizer optimizer :
                List.of(recipe.builder(2, Precision.DOUBLE).build(), recipe.bank(2, Precision.DOUBLE, 3))) {
            Rows rows = Rows.sparse(new int[] {0, 600}, indices, values, 2, new double[] {1});
            optimizer.train(rows);
            byte[] before = optimizer.toBytes();
            for (int at : new int[] {0, 599}) {
                for (int fault = 0; fault < 4; fault++) {
                    indices[at] = new int[] {-1, 2, 1, 1}[fault];
                    values[at] = new double[] {1, 0, Double.NaN, Double.POSITIVE_INFINITY}[fault];
                    assertThatExceptionOfType(RefusedRowException.class).isThrownBy(() -> optimizer.train(rows));
                    assertThat(optimizer.toBytes()).isEqualTo(before);
                }
                indices[at] = 0;
                values[at] = 0.01;
            }
        }
    }

    @Test
    void divergenceEndsAnOptimizerUntilItIsResetAndOnlyOneChainOfABank() {
        Rows rows = Table.random(new SplittableRandom(1), 2000, 9).rows(false, Precision.DOUBLE);
        Sgd.Builder builder = Sgd.builder(9).loss(Loss.squared()).l1(1e-3);
        Bank bank =
                builder.buildBank(List.of(new Chain(StepSize.constant(100), 0), new Chain(StepSize.constant(0.01), 0)));
        Sgd wild = builder.stepSize(StepSize.constant(100)).build(), fresh = wild.fork();
        Sgd calm = builder.stepSize(StepSize.constant(0.01)).build();
        bank.train(rows);
        calm.train(rows);
        assertThat(bank.hasDiverged(0)).isTrue();
        assertThat(Table.flat(bank.model(1))).containsExactly(Table.flat(calm.model()), ROUNDING);
        assertThatExceptionOfType(DivergenceException.class).isThrownBy(() -> wild.train(rows));
        assertThatExceptionOfType(DivergenceException.class).isThrownBy(wild::model);
        wild.reset();
        wild.train(rows, 0, 3);
        fresh.train(rows, 0, 3);
        assertThat(wild.model()).isEqualTo(fresh.model());
    }

    @Test
    void aSquaredGradientThatOverflowsIsNeverServed() {
        Sgd sgd = builder().adaptive(true).build();
        sgd.step(new double[] {1e200, 0}, 1);
        assertThatExceptionOfType(DivergenceException.class).isThrownBy(sgd::model);
    }
}
