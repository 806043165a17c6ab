package dev.lockstep.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Held;
import dev.lockstep.Literal;
import dev.lockstep.Recipe;
import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** A kernel's answers, on a model that lies between two others in one array. */
class StepKernelTest {
    private static final int[] WIDTHS = {0, 1, 2, 3, 4, 7, 8, 13, 16, 32, 54, 64, 65, 131, 300};
    private static final double GUARD = 12_345;

    private static double[] guarded(StepKernel kernel, int at) {
        double[] state = new double[2 * at + kernel.stateSize()];
        Arrays.fill(state, GUARD);
        kernel.reset(state, at);
        return state;
    }

    private static void assertGuarded(double[] state, int at) {
        assertThat(Arrays.copyOf(state, at)).containsOnly(GUARD);
        assertThat(Arrays.copyOfRange(state, state.length - at, state.length)).containsOnly(GUARD);
    }

    @Property(tries = 6, seed = "1")
    void stepsAndPredictionsAreTheLiteralOnesAndHaveTheBitsOfAnSgd(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        for (int features : WIDTHS) {
            Recipe recipe = Recipe.randomKernel(random, features);
            Precision precision = random.nextBoolean() ? Precision.DOUBLE : Precision.FLOAT;
            Table table =
                    Table.random(random, 60, features, recipe).unweighted().in(precision);
            Rows rows = table.rows(random.nextBoolean(), precision);
            StepKernel kernel = recipe.kernel(features, rows.isSparse());
            int at = random.nextInt(1, 20);
            double[] state = guarded(kernel, at);
            Literal literal = new Literal(recipe, features);
            Sgd sgd = recipe.builder(features, Precision.DOUBLE).build();
            Row row = new Row();
            for (int i = 0; i < rows.size(); i++) {
                double[] before = state.clone();
                assertThat(Table.predict(kernel, state, at, rows, i))
                        .isCloseTo(Literal.score(literal.estimate(), table.x[i]), within(1e-11));
                assertThat(state).isEqualTo(before);
                assertThat(Table.step(kernel, state, at, rows, i))
                        .isCloseTo(literal.step(table.x[i], table.labels[i], 1), within(1e-11))
                        .isEqualTo(sgd.step(Table.view(rows, i, row)));
            }
            assertThat(Table.flat(kernel, state, at))
                    .containsExactly(literal.estimate(), within(1e-11))
                    .containsExactly(Table.flat(sgd.model()), within(0.0));
            assertGuarded(state, at);
        }
    }

    @Property(tries = 4, seed = "2")
    void blocksInAnyStorageAreTheLiteralSteps(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        for (int features :
                IntStream.concat(IntStream.of(WIDTHS), IntStream.of(4097, 4113)).toArray()) {
            Recipe recipe = Recipe.randomKernel(random, features);
            Precision precision = random.nextBoolean() ? Precision.DOUBLE : Precision.FLOAT;
            Table table = Table.random(random, features > 20 ? 11 : 300, features, recipe)
                    .in(precision);
            table = random.nextBoolean() ? table : table.unweighted();
            Literal literal = new Literal(recipe, features);
            for (int i = 0; i < table.x.length; i++) {
                literal.step(table.x[i], table.labels[i], table.weights[i]);
            }
            Rows dense = table.rows(false, precision), sparse = table.rows(true, precision);
            for (Rows rows :
                    List.of(dense, sparse, Held.inArrays(dense), Held.inBuffers(dense), Held.inBuffers(sparse))) {
                StepKernel kernel = recipe.kernel(features, rows.isSparse());
                int at = random.nextInt(1, 20), cut = random.nextInt(rows.size());
                double[] state = guarded(kernel, at);
                kernel.train(state, at, rows, 0, cut);
                kernel.train(state, at, rows, cut, rows.size());
                assertThat(Table.flat(kernel, state, at)).containsExactly(literal.estimate(), within(1e-11));
                assertGuarded(state, at);
            }
        }
    }

    @Example
    void onesAreValuesOfOne() {
        Rows ones = Table.random(new SplittableRandom(3), 40, 30).unweighted().ones();
        int[] offsets = IntStream.rangeClosed(0, 40).map(ones::offset).toArray();
        Rows values = Rows.sparse(
                offsets,
                ones.indices(),
                DoubleStream.generate(() -> 1).limit(offsets[40]).toArray(),
                30,
                IntStream.range(0, 40).mapToDouble(ones::label).toArray());
        StepKernel kernel = new Recipe().kernel(30, true);
        double[] state = guarded(kernel, 1), other = state.clone();
        kernel.train(state, 1, ones, 0, 20);
        kernel.train(other, 1, values, 0, 20);
        for (int i = 20; i < 40; i++) {
            assertThat(Table.step(kernel, state, 1, ones, i))
                    .isNotZero()
                    .isEqualTo(Table.step(kernel, other, 1, values, i));
            assertThat(Table.predict(kernel, state, 1, ones, i)).isEqualTo(Table.predict(kernel, other, 1, values, i));
        }
    }

    /** It passes folds and two of the monitor's windows. */
    @Example
    void aCopyGoesOnWithTheSameBitsUnderAnotherKernelOnAnotherThread() {
        Recipe recipe = new Recipe();
        recipe.loss = "squared";
        recipe.l2 = 0.1;
        recipe.average = "exponential";
        Rows rows = Table.random(new SplittableRandom(4), 1000, 9, recipe).rows(false, Precision.DOUBLE);
        StepKernel first = recipe.kernel(9, false), second = recipe.kernel(9, false);
        int size = first.stateSize();
        double[] state = new double[8 * size];
        first.reset(state, 0);
        first.train(state, 0, rows, 0, 777);
        IntStream.range(1, 8).forEach(model -> System.arraycopy(state, 0, state, model * size, size));
        IntStream.range(0, 8).parallel().forEach(model -> {
            for (int pass = 0; pass < 5; pass++) {
                (model == 0 ? first : second).train(state, model * size, rows, 0, 1000);
                IntStream.range(0, 1000).forEach(i -> Table.step(first, state, model * size, rows, i));
            }
        });
        for (int model = 1; model < 8; model++) {
            assertThat(Arrays.copyOfRange(state, model * size, (model + 1) * size))
                    .isEqualTo(Arrays.copyOf(state, size));
        }
        assertThat(Arrays.stream(state)).allMatch(Double::isFinite);
    }

    @Example
    void rowsOfExtremeSizeAreTheLiteralSteps() {
        for (double size : new double[] {1e-290, 1e200, 1e290}) {
            for (boolean sparse : new boolean[] {false, true}) {
                Recipe recipe = new Recipe();
                recipe.loss = "squared";
                recipe.average = "exponential";
                recipe.forget = 0.1;
                Table table =
                        Table.random(new SplittableRandom(5), 200, 11, recipe).unweighted();
                Arrays.setAll(table.labels, i -> size * table.labels[i]);
                StepKernel kernel = recipe.kernel(11, sparse);
                double[] state = guarded(kernel, 1);
                Literal literal = new Literal(recipe, 11);
                IntStream.range(0, 200).forEach(i -> literal.step(table.x[i], table.labels[i], 1));
                Rows rows = table.rows(sparse, Precision.DOUBLE);
                kernel.train(state, 1, rows, 0, 100);
                IntStream.range(100, 200).forEach(i -> Table.step(kernel, state, 1, rows, i));
                assertThat(Table.flat(kernel, state, 1)).containsExactly(literal.estimate(), within(1e-11 * size));
                assertThat(Table.predict(kernel, state, 1, rows, 0))
                        .isCloseTo(Literal.score(literal.estimate(), table.x[0]), within(1e-11 * size));
            }
        }
    }

    @Example
    void aStateTakesThreeDoublesAFeatureAndSixteenMore() {
        int lanes = Math.max(1, Backend.current().bits() / Double.SIZE);
        for (int features : WIDTHS) {
            assertThat(List.of(new Recipe().kernel(features, false), new Recipe().kernel(features, true)))
                    .allSatisfy(kernel -> assertThat(kernel.stateSize())
                            .isBetween(3 * features, 3 * ((features + lanes - 1) / lanes * lanes) + 16));
        }
    }

    @Example
    void aNewOptimizerOfEightFeaturesTakesUnderTwoKilobytes() {
        Sgd[] kept = new Sgd[5000];
        long before = liveBytes();
        Arrays.setAll(
                kept,
                i -> Sgd.builder(8)
                        .loss(Loss.squared())
                        .stepSize(StepSize.constant(0.1))
                        .build());
        assertThat((liveBytes() - before) / kept.length).isBetween(24L * 8, 2000L);
        assertThat(kept[0].steps()).isZero();
    }

    private static long liveBytes() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
