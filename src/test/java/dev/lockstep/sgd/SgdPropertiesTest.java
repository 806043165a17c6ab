package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Literal;
import dev.lockstep.Recipe;
import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.assertj.core.data.Offset;

/** Every fast path against the literal recursion. */
class SgdPropertiesTest {
    private static Offset<Double> tolerance(Precision precision) {
        return within(precision == Precision.DOUBLE ? 1e-10 : 1e-4);
    }

    @Property(tries = 3, seed = "1")
    void everyWidthFollowsTheRecursion(@ForAll long seed, @ForAll Precision precision) {
        atEveryWidth(seed, precision, Recipe::random);
    }

    @Example
    void soDoesAccelerationAtEveryWidth() {
        atEveryWidth(8, Precision.DOUBLE, Recipe::randomAccelerated);
    }

    private static void atEveryWidth(
            long seed, Precision precision, BiFunction<SplittableRandom, Integer, Recipe> recipes) {
        SplittableRandom random = new SplittableRandom(seed);
        IntStream.concat(IntStream.rangeClosed(0, 70), IntStream.of(4096, 4097, 8203))
                .forEach(features -> {
                    Recipe recipe = recipes.apply(random, features);
                    Table table = Table.random(random, features > 100 ? 12 : 150, features, recipe)
                            .in(precision);
                    Literal literal = new Literal(recipe, features);
                    for (int i = 0; i < table.x.length; i++) {
                        literal.step(table.x[i], table.labels[i], table.weights[i]);
                    }
                    for (int form = 0; form < 4; form++) {
                        Precision type = form % 2 == 0 ? Precision.DOUBLE : Precision.FLOAT;
                        Sgd sgd = recipe.builder(features, type).build();
                        Rows rows = table.rows(form >= 2, form >= 2 ? precision : type);
                        sgd.train(rows);
                        assertSame(sgd, literal, type);
                        assertThat(sgd.predict(Table.view(rows, 1, new Row())))
                                .isCloseTo(Literal.score(literal.estimate(), table.x[1]), tolerance(type));
                    }
                });
    }

    /** Rows in a large array take other paths. Weights of 0 break the blocks at every place. */
    @Property(tries = 2, seed = "7")
    void streamedRowsFollowTheRecursion(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        for (int features : new int[] {20, 203, 1501, 4101}) {
            Recipe recipe = Recipe.random(random, features);
            Table table = Table.random(random, 100, features, recipe);
            Literal literal = new Literal(recipe, features);
            IntStream.range(0, 100).forEach(i -> literal.step(table.x[i], table.labels[i], table.weights[i]));
            for (Precision precision : Precision.values()) {
                Sgd sgd = recipe.builder(features, precision).build();
                sgd.train(table.streamed(precision), 0, 100);
                assertSame(sgd, literal, precision);
            }
        }
    }

    @Property(tries = 200, seed = "2")
    void anyMixOfCallsFollowsTheRecursion(@ForAll long seed, @ForAll Precision precision) {
        mixCalls(seed, precision, Recipe::random);
    }

    @Property(tries = 60, seed = "9")
    void soDoesAnyMixOfAcceleratedCalls(@ForAll long seed) {
        mixCalls(seed, Precision.DOUBLE, Recipe::randomAccelerated);
    }

    private static void mixCalls(
            long seed, Precision precision, BiFunction<SplittableRandom, Integer, Recipe> recipes) {
        SplittableRandom random = new SplittableRandom(seed);
        int features = random.nextInt(1, 40);
        Recipe recipe = recipes.apply(random, features);
        Table table = Table.random(random, 200, features, recipe);
        Rows[] forms = IntStream.range(0, 4)
                .mapToObj(form -> table.rows(form >= 2, form % 2 == 0 ? Precision.DOUBLE : Precision.FLOAT))
                .toArray(Rows[]::new);
        Literal literal = new Literal(recipe, features);
        Sgd sgd = recipe.builder(features, precision).build();
        double[][] rounded = table.roundedToFloat().x;
        Rows rows = forms[0];
        for (int i = 0; i < table.x.length; ) {
            rows = random.nextInt(4) == 0 ? forms[random.nextInt(4)] : rows;
            double[][] x = rows.precision() == Precision.FLOAT ? rounded : table.x;
            Row row = Table.view(rows, i, new Row());
            double served = Literal.score(literal.estimate(), x[i]);
            assertThat(sgd.predict(row)).isCloseTo(served, tolerance(precision));
            assertThat(sgd.model().predict(row)).isCloseTo(served, tolerance(precision));
            int call = random.nextInt(3);
            int end = call == 0 ? Math.min(table.x.length, i + random.nextInt(1, 9)) : i + 1;
            double score = 0;
            for (int k = i; k < end; k++) {
                score = literal.step(x[k], table.labels[k], table.weights[k]);
            }
            switch (call) {
                case 0 -> sgd.train(rows, i, end);
                case 1 -> assertThat(sgd.step(row)).isCloseTo(score, tolerance(precision));
                default -> assertThat(sgd.predictThenStep(row)).isCloseTo(served, tolerance(precision));
            }
            i = end;
            if (random.nextInt(20) == 0) {
                sgd.fold();
            }
            if (random.nextInt(40) == 0 && sgd.steps() >= recipe.averageFrom) {
                sgd.restartAverage();
                literal.restartAverage();
            }
        }
        assertSame(sgd, literal, precision);
    }

    @Property(tries = 50, seed = "3")
    void predictingAndResettingLeaveNoTrace(@ForAll long seed, @ForAll Precision precision, @ForAll boolean sparse) {
        SplittableRandom random = new SplittableRandom(seed);
        Table table = Table.random(random, 60, 21);
        Rows rows = table.rows(sparse, precision);
        Sgd sgd = Recipe.random(random, 21).builder(21, precision).build();
        Row row = new Row();
        IntStream.range(0, 60).forEach(i -> sgd.step(Table.view(rows, i, row)));
        LinearModel undisturbed = sgd.model();
        sgd.reset();
        for (int i = 0; i < 60; i++) {
            sgd.predict(table.x[i]);
            sgd.predict(new int[] {3}, new double[] {1});
            sgd.model();
            sgd.step(Table.view(rows, i, row));
        }
        assertThat(sgd.model()).isEqualTo(undisturbed);
    }

    @Property(tries = 50, seed = "4")
    void wideningEqualsStartingWide(@ForAll long seed, @ForAll Precision precision, @ForAll boolean sparse) {
        SplittableRandom random = new SplittableRandom(seed);
        Recipe recipe = Recipe.random(random, 9);
        Table narrow = Table.random(random, 50, 9);
        Table wide = Table.random(random, 50, 14);
        Sgd sgd = recipe.builder(9, precision).build();
        sgd.train(narrow.rows(sparse, precision));
        sgd.widen(14);
        sgd.train(wide.rows(sparse, precision));
        Literal literal = new Literal(recipe, 14);
        for (Table table : new Table[] {narrow, wide}) {
            for (int i = 0; i < 50; i++) {
                literal.step(Arrays.copyOf(table.x[i], 14), table.labels[i], table.weights[i]);
            }
        }
        assertSame(sgd, literal, precision);
    }

    @Property(tries = 30, seed = "5")
    void stepCountsPassTwoToThe31(@ForAll long seed, @ForAll Precision precision, @ForAll boolean sparse) {
        SplittableRandom random = new SplittableRandom(seed);
        Recipe recipe = Recipe.random(random, 10);
        recipe.startStep = (1L << 31) - 50;
        recipe.decayScale = 1e9;
        recipe.averageFrom = random.nextBoolean() ? 0 : (1L << 31) + 10;
        Table table = Table.random(random, 100, 10).unweighted();
        Sgd sgd = recipe.builder(10, precision).build();
        sgd.train(table.rows(sparse, precision));
        Literal literal = new Literal(recipe, 10);
        IntStream.range(0, 100).forEach(i -> literal.step(table.x[i], table.labels[i], 1));
        assertThat(sgd.steps()).isEqualTo((1L << 31) + 50);
        assertSame(sgd, literal, precision);
    }

    @Example
    void eachReasonToFoldComesWhenAnnounced() {
        Table table = Table.random(new SplittableRandom(6), 9000, 5).unweighted();
        Recipe shrinking = new Recipe();
        shrinking.l2 = 0.2;
        Recipe forgetting = new Recipe();
        forgetting.average = "exponential";
        assertFoldsEvery(827, shrinking, table, Precision.DOUBLE);
        assertFoldsEvery(137, shrinking, table, Precision.FLOAT);
        assertFoldsEvery(1684, forgetting, table, Precision.DOUBLE);
        assertFoldsEvery(4096, new Recipe(), table, Precision.FLOAT);

        Sgd sparse = new Recipe().builder(5, Precision.FLOAT).build();
        sparse.train(table.rows(true, Precision.FLOAT));
        assertThat(sparse.stepsUntilFold()).isGreaterThan(1L << 62);
    }

    private static void assertFoldsEvery(int period, Recipe recipe, Table table, Precision precision) {
        Sgd sgd = recipe.builder(5, precision).build();
        Literal literal = new Literal(recipe, 5);
        Rows rows = table.rows(false, precision);
        for (int i = 0; i < rows.size(); i++) {
            assertThat(sgd.stepsUntilFold()).isEqualTo(period - 1 - i % period);
            sgd.train(rows, i, i + 1);
            literal.step(table.x[i], table.labels[i], 1);
        }
        assertSame(sgd, literal, precision);
        sgd.fold();
        assertThat(sgd.stepsUntilFold()).isEqualTo(period - 1);
    }

    @Example
    void weightsThatOnlyDecayNeverTurnSubnormal() {
        Recipe recipe = new Recipe();
        recipe.l2 = 10;
        recipe.start = LinearModel.of(new double[] {1}, 0);
        Sgd sgd = recipe.builder(1, Precision.DOUBLE).build();
        double[] weight = new double[1];
        for (int i = 0; i < 1030; i++) {
            sgd.step(new int[0], new double[0], 1);
        }
        sgd.fold();
        sgd.copyIterateInto(weight);
        assertThat(weight).containsExactly(0);
    }

    @Example
    void floatWeightsThatOnlyDecayNeverTurnSubnormal() {
        Recipe recipe = new Recipe();
        recipe.l2 = 10;
        recipe.start = LinearModel.of(new double[] {1}, 0);
        Sgd sgd = recipe.builder(1, Precision.FLOAT).build();
        double[] weight = new double[1];
        for (int i = 0; i < 135; i++) {
            sgd.step(new double[1], 1);
        }
        sgd.fold();
        sgd.copyIterateInto(weight);
        assertThat(weight).containsExactly(0);
    }

    private static void assertSame(Sgd sgd, Literal literal, Precision precision) {
        double[] last = new double[sgd.features()];
        double intercept = sgd.copyIterateInto(last);
        assertThat(Table.flat(last, intercept)).containsExactly(literal.iterate(), tolerance(precision));
        assertThat(Table.flat(sgd.model())).containsExactly(literal.estimate(), tolerance(precision));
    }
}
