package dev.lockstep.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Recipe;
import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.sgd.DivergenceException;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.RefusedRowException;
import dev.lockstep.sgd.Sgd;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a kernel refuses changes nothing, and what goes wrong in one model stays there. */
class StepKernelFaultsTest {
    private static final int D = 13;

    private final StepKernel dense = StepKernel.builder(D).stepSize(0.1).buildDense(),
            sparse = StepKernel.builder(D).stepSize(0.1).buildSparse();
    private final int size = dense.stateSize();
    private final double[] state = new double[3 * size],
            x = new SplittableRandom(1).doubles(D).toArray();

    private void assertRefused(Class<? extends Throwable> type, String words, ThrowingCallable call) {
        double[] before = state.clone();
        assertThatExceptionOfType(type).isThrownBy(call).withMessageContaining(words);
        assertThat(state).isEqualTo(before);
    }

    @Test
    void badDenseRowsAndRanges() {
        assertRefused(IllegalStateException.class, "call reset", () -> dense.step(state, size, x, 0, 1));
        assertRefused(IllegalStateException.class, "call reset", () -> dense.predict(state, size, x, 0));
        for (int at = 0; at < state.length; at += size) {
            dense.reset(state, at);
            dense.step(state, at, x, 0, 1);
        }
        for (int at : new int[] {-1, 2 * size + 1, Integer.MAX_VALUE, Integer.MIN_VALUE}) {
            assertRefused(IndexOutOfBoundsException.class, "at is " + at, () -> dense.reset(state, at));
            assertRefused(IndexOutOfBoundsException.class, "at is " + at, () -> dense.step(state, at, x, 0, 1));
            assertRefused(
                    IndexOutOfBoundsException.class, "at is " + at, () -> dense.step(state, at, new float[D], 0, 1));
            assertRefused(IndexOutOfBoundsException.class, "offset is " + at, () -> dense.step(state, size, x, at, 1));
        }
        for (double bad : new double[] {Double.NaN, Double.POSITIVE_INFINITY}) {
            assertRefused(RefusedRowException.class, "the label is", () -> dense.step(state, size, x, 0, bad));
            for (int j = 0; j < D; j++) {
                double[] spoilt = x.clone();
                spoilt[j] = bad;
                assertRefused(RefusedRowException.class, "feature " + j, () -> dense.step(state, size, spoilt, 0, 1));
                assertRefused(
                        RefusedRowException.class,
                        "feature " + j,
                        () -> dense.step(state, size, Table.floats(spoilt), 0, 1));
                assertRefused(RefusedRowException.class, "feature " + j, () -> dense.predict(state, size, spoilt, 0));
            }
        }
        assertRefused(RefusedRowException.class, "-1 or +1", () -> dense.step(state, size, x, 0, 0));
        assertRefused(IllegalArgumentException.class, "overlaps", () -> dense.step(state, size, state, size - 1, 1));
        assertRefused(
                IllegalArgumentException.class, "buildSparse", () -> dense.step(state, size, new int[1], 0, 1, 1));
        assertRefused(
                RefusedRowException.class,
                "must have 13",
                () -> dense.train(state, size, Rows.dense(new double[1], 1, new double[] {1}), 0, 1));
        assertRefused(
                IllegalArgumentException.class, "buffer", () -> dense.estimateInto(state, size, new double[D + 1]));
    }

    /** Most of these indices would land in a neighbour, or doubled would wrap round to the model itself. */
    @ParameterizedTest
    @ValueSource(ints = {-1, -20, D, 2 * D, Integer.MIN_VALUE + 1, Integer.MAX_VALUE})
    void badIndices(int bad) {
        sparse.reset(state, size);
        int[] indices = {0, 1, bad};
        assertRefused(
                RefusedRowException.class, "an index is " + bad, () -> sparse.step(state, size, indices, x, 0, 3, 1));
        assertRefused(
                RefusedRowException.class, "an index is " + bad, () -> sparse.step(state, size, indices, 0, 3, 1));
        assertRefused(
                RefusedRowException.class,
                "an index is " + bad,
                () -> sparse.predict(state, size, indices, new float[3], 0, 3));
        assertRefused(
                IndexOutOfBoundsException.class, "offset is 1", () -> sparse.step(state, size, indices, x, 1, bad, 1));
        assertRefused(IllegalArgumentException.class, "buildDense", () -> sparse.step(state, size, x, 0, 1));
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 13, 200})
    void aBlockKeepsTheRowsBeforeARefusedOneOrALossThatThrows(int features) {
        Loss fussy = new Loss() {
            @Override
            public double value(double label, double score) {
                return Loss.squared().value(label, score);
            }

            @Override
            public double derivative(double label, double score) {
                return label == 7 ? Loss.named("none").derivative(label, score) : score - label;
            }
        };
        for (int bad = 0; bad < 12; bad++) {
            Table table = Table.random(new SplittableRandom(bad), 12, features).unweighted();
            boolean own = bad % 4 < 2;
            table.labels[bad] = 7;
            table.x[bad][features - 1] = own ? 0 : Double.NaN;
            Rows rows = table.rows(false, Precision.DOUBLE);
            StepKernel kernel = StepKernel.builder(features)
                    .loss(own ? fussy : Loss.squared())
                    .stepSize(0.005)
                    .buildDense();
            double[] stopped = new double[kernel.stateSize()];
            kernel.reset(stopped, 0);
            double[] whole = stopped.clone();
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> kernel.train(stopped, 0, rows, 0, 12))
                    .withMessageContaining(own ? "'none'" : "row " + bad);
            kernel.train(whole, 0, rows, 0, bad);
            assertThat(Table.flat(kernel, stopped, 0)).containsExactly(Table.flat(kernel, whole, 0), within(1e-14));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBlowUpEndsOnlyItsOwnModelAndAtTheStepAtWhichAnSgdEnds(boolean inBlocks) {
        Recipe recipe = new Recipe();
        recipe.loss = "squared";
        recipe.step = 0.8;
        Rows rows = Table.random(new SplittableRandom(2), 3000, D).unweighted().rows(false, Precision.DOUBLE);
        StepKernel kernel = recipe.kernel(D, false);
        IntStream.range(0, 3).forEach(model -> kernel.reset(state, model * size));
        double[] fresh = state.clone();
        long step = catchThrowableOfType(DivergenceException.class, () -> {
                    kernel.train(state, size, rows, 0, inBlocks ? 3000 : 0);
                    IntStream.range(0, 3000).forEach(i -> Table.step(kernel, state, size, rows, i));
                })
                .step();
        Sgd sgd = recipe.builder(D, Precision.DOUBLE).build();
        assertThat(step)
                .isLessThan(500)
                .isEqualTo(catchThrowableOfType(DivergenceException.class, () -> sgd.train(rows))
                        .step());
        double[] weights = new double[D];
        assertRefused(DivergenceException.class, "step " + step, () -> kernel.step(state, size, x, 0, 1));
        assertRefused(DivergenceException.class, "step " + step, () -> kernel.train(state, size, rows, 0, 9));
        assertRefused(DivergenceException.class, "step " + step, () -> kernel.predict(state, size, x, 0));
        assertRefused(DivergenceException.class, "step " + step, () -> kernel.estimateInto(state, size, weights));
        assertThat(weights).containsOnly(0);
        kernel.reset(state, size);
        assertThat(state).isEqualTo(fresh);
    }

    @Test
    @Tag("once")
    void badOptions() {
        assertThatIllegalStateException()
                .isThrownBy(() -> StepKernel.builder(1).buildDense())
                .withMessageContaining("step size");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> StepKernel.builder(-1))
                .withMessageContaining("features");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> StepKernel.builder(1).stepSize(Double.NaN))
                .withMessageContaining("stepSize");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> StepKernel.builder(1).stepSize(2).l2(0.5).buildSparse())
                .withMessageContaining("below 1");
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        StepKernel.builder(1).stepSize(1).loss(Loss.softmax()).buildDense())
                .withMessageContaining("softmax");
    }
}
