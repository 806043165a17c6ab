package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Recipe;
import dev.lockstep.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

class FaultsTest {
    private static final int FEATURES = 19;

    private static Sgd.Builder builder(Precision precision) {
        Recipe recipe = new Recipe();
        recipe.l2 = 0.1;
        return recipe.builder(FEATURES, precision);
    }

    @Property
    void aBadRowStopsABlockAndChangesNothing(
            @ForAll @IntRange(max = 6) int bad,
            @ForAll @IntRange(max = 6) int fault,
            @ForAll Precision precision,
            @ForAll boolean sparse) {
        Table table = Table.random(new SplittableRandom(bad), 7, FEATURES).unweighted();
        switch (fault) {
            case 0 -> table.x[bad][0] = Double.NaN;
            case 1 -> table.x[bad][FEATURES - 3] = Double.NEGATIVE_INFINITY;
            case 2 -> table.labels[bad] = 0;
            case 3 -> table.labels[bad] = Double.NaN;
            case 4 -> table.weights[bad] = -1;
            case 5 -> table.weights[bad] = Double.NaN;
            default -> table.weights[bad] = Double.POSITIVE_INFINITY;
        }
        Rows rows = table.rows(sparse, precision);
        Sgd sgd = builder(precision).build();
        assertThatExceptionOfType(RefusedRowException.class)
                .isThrownBy(() -> sgd.train(rows))
                .matches(refusal -> refusal.row() == bad)
                .withMessageContaining(fault < 2 ? "feature" : fault < 4 ? "label" : "weight");
        assertThat(sgd.steps()).isEqualTo(bad);

        LinearModel before = sgd.model();
        for (boolean kind : new boolean[] {false, true}) {
            Row row = Table.view(table.rows(kind, precision), bad, new Row());
            assertThatExceptionOfType(RefusedRowException.class).isThrownBy(() -> sgd.step(row));
            assertThatExceptionOfType(RefusedRowException.class).isThrownBy(() -> sgd.predictThenStep(row));
        }
        assertThat(sgd.model()).isEqualTo(before);

        Sgd clean = builder(precision).build();
        clean.train(rows, 0, bad);
        clean.train(rows, bad + 1, 7);
        sgd.train(rows, bad + 1, 7);
        assertThat(Table.flat(sgd.model())).containsExactly(Table.flat(clean.model()), within(1e-7));
    }

    @Property
    void aBadRowStopsEveryKindOfBlock(
            @ForAll @IntRange(max = 9) int bad, @ForAll Precision precision, @ForAll boolean longRows) {
        int features = longRows ? 1503 : 203;
        Table table = Table.random(new SplittableRandom(bad), 10, features).unweighted();
        table.x[bad][features - 2] = Double.NaN;
        Rows rows = table.streamed(precision);
        Sgd sgd = new Recipe().builder(features, precision).build();
        assertThatExceptionOfType(RefusedRowException.class)
                .isThrownBy(() -> sgd.train(rows))
                .matches(refusal -> refusal.row() == bad);
        Sgd clean = new Recipe().builder(features, precision).build();
        clean.train(rows, 0, bad);
        assertThat(Table.flat(sgd.model())).containsExactly(Table.flat(clean.model()), within(1e-7));
    }

    @Example
    void badShapesAreRefusedByName() {
        Sgd sgd = builder(Precision.FLOAT).build();
        sgd.step(new int[] {1}, new double[] {1}, 1);
        LinearModel before = sgd.model();
        assertRefused(() -> sgd.step(new double[3], 1), "has 3 values; it must have 19");
        assertRefused(() -> sgd.predict(new double[20]), "has 20 values");
        assertRefused(() -> before.predict(new double[20]), "has 20 values");
        assertRefused(() -> sgd.train(Rows.dense(new double[4], 2, new double[] {1, 1})), "row 0: the row has 2");
        assertRefused(() -> sgd.step(new int[2], new double[3], 1), "2 indices and 3 values");
        assertRefused(() -> sgd.step(new Row().dense(new float[FEATURES], 0, FEATURES)), "label is NaN");
        assertRefused(() -> before.predict(new int[] {-1}, new double[] {1}), "index is -1");
        for (int index : new int[] {-1, FEATURES, Integer.MIN_VALUE + 1, Integer.MAX_VALUE}) {
            assertRefused(() -> sgd.step(new int[] {0, index}, new double[] {1, 1}, 1), "index is " + index);
            assertRefused(() -> sgd.predict(new int[] {0, index}, new double[] {1, 1}), "index is " + index);
        }
        double[] huge = new double[FEATURES];
        huge[4] = 1e300;
        assertRefused(() -> sgd.step(huge, 1), "must fit a float");
        Sgd dense = builder(Precision.FLOAT).build();
        dense.step(new double[FEATURES], 1);
        assertRefused(
                () -> dense.predictThenStep(new Row().dense(huge, 0, FEATURES).label(1)), "must fit a float");
        int[] offsets = {0, 1};
        Rows refilled = Rows.sparse(offsets, new int[1], new double[1], FEATURES, new double[] {1});
        offsets[1] = 2;
        assertRefused(() -> sgd.train(refilled), "offsets are 0 and 2");
        assertThat(sgd.model()).isEqualTo(before);
    }

    @Example
    void aRegressionLabelMustBeFinite() {
        Sgd sgd = builder(Precision.DOUBLE).loss(Loss.squared()).build();
        assertRefused(() -> sgd.step(new double[FEATURES], Double.NEGATIVE_INFINITY), "label is -Infinity");
    }

    @Example
    void noCallKeepsTheCallersArrays() {
        List<BiConsumer<Sgd, double[]>> calls = List.of(
                (sgd, x) -> sgd.step(x, 1),
                (sgd, x) -> sgd.predict(x),
                (sgd, x) -> sgd.step(new int[FEATURES], x, 1),
                (sgd, x) -> sgd.train(Rows.dense(x, FEATURES, new double[] {1})),
                (sgd, x) -> assertRefused(() -> sgd.train(Rows.dense(x, FEATURES, new double[] {7})), "label"));
        for (BiConsumer<Sgd, double[]> call : calls) {
            Sgd sgd = builder(Precision.DOUBLE).build();
            WeakReference<double[]> lent = lend(x -> call.accept(sgd, x));
            System.gc();
            assertThat(lent.get()).isNull();
            assertThat(sgd.features()).isEqualTo(FEATURES);
        }
    }

    private static WeakReference<double[]> lend(Consumer<double[]> borrower) {
        double[] x = new double[FEATURES];
        borrower.accept(x);
        return new WeakReference<>(x);
    }

    private static void assertRefused(ThrowingCallable call, String cause) {
        assertThatExceptionOfType(RefusedRowException.class).isThrownBy(call).withMessageContaining(cause);
    }

    @Property
    void divergenceSticksUntilReset(@ForAll Precision precision, @ForAll boolean sparse) {
        Table table = Table.random(new SplittableRandom(1), 2000, FEATURES).unweighted();
        Rows rows = table.rows(sparse, precision);
        Sgd sgd = builder(precision)
                .loss(Loss.squared())
                .l2(0)
                .stepSize(StepSize.constant(50))
                .build();
        assertThatExceptionOfType(DivergenceException.class)
                .isThrownBy(() -> sgd.train(rows))
                .matches(divergence -> divergence.step() == sgd.steps() && sgd.steps() < 20)
                .withMessageContaining("smaller step");
        List<Consumer<Sgd>> uses =
                List.of(Sgd::model, s -> s.train(rows), s -> s.step(table.x[0], 1), s -> s.predict(table.x[0]));
        uses.forEach(use -> assertThatExceptionOfType(DivergenceException.class).isThrownBy(() -> use.accept(sgd)));
        sgd.reset();
        assertThat(sgd.step(table.x[0], 1)).isZero();
    }

    @Example
    void anOverflowInTheLastStepGivesNoModel() {
        Sgd sgd = Sgd.builder(1)
                .loss(Loss.squared())
                .stepSize(StepSize.constant(1))
                .build();
        sgd.step(new double[] {1e200}, 1e200);
        assertThatExceptionOfType(DivergenceException.class).isThrownBy(sgd::model);
    }

    @Property
    void aLossThatThrowsLeavesWholeSteps(@ForAll @IntRange(max = 5) int bad, @ForAll boolean sparse) {
        Loss picky = new Loss() {
            @Override
            public double value(double label, double score) {
                return Loss.squared().value(label, score);
            }

            @Override
            public double derivative(double label, double score) {
                if (label == 7) {
                    throw new ArithmeticException();
                }
                return score - label;
            }
        };
        Table table = Table.random(new SplittableRandom(2), 6, FEATURES).unweighted();
        table.labels[bad] = 7;
        Rows rows = table.rows(sparse, Precision.DOUBLE);
        Sgd sgd = builder(Precision.DOUBLE).loss(picky).build();
        assertThatExceptionOfType(ArithmeticException.class).isThrownBy(() -> sgd.train(rows));
        Sgd clean = builder(Precision.DOUBLE).loss(Loss.squared()).build();
        clean.train(rows, 0, bad);
        assertThat(Table.flat(sgd.model())).containsExactly(Table.flat(clean.model()), within(1e-14));
    }

    @Example
    void badOptionsNameTheRule() {
        assertBad(() -> StepSize.constant(0), "step size is 0.0");
        assertBad(() -> StepSize.decaying(1, 1.5), "decay is 1.5");
        assertBad(() -> Average.exponential(0), "forget is 0.0");
        assertBad(() -> Average.uniform().from(-1), "is -1");
        assertBad(() -> Loss.huber(Double.NaN), "delta is NaN");
        assertBad(() -> Sgd.builder(-1), "features is -1");
        assertBad(() -> Sgd.builder(1).l2(2).stepSize(StepSize.constant(0.5)).build(), "below 1");
        assertBad(() -> Sgd.builder(1).start(LinearModel.of(new double[2], 0)), "at most 1");
        assertBad(() -> LinearModel.of(new double[] {0, Double.NaN}, 0), "weights[1] is NaN");
        assertBad(() -> builder(Precision.DOUBLE).build().widen(3), "features is 3");
        assertBad(() -> builder(Precision.DOUBLE).build().copyEstimateInto(new double[3]), "length is 3");
        assertBad(() -> Rows.dense(new double[5], 2, new double[2]), "it needs 4");
        assertBad(() -> Rows.sparse(new int[] {1, 0}, new int[1], new float[1], 1, new double[1]), "offsets[1] is 0");
    }

    private static void assertBad(ThrowingCallable call, String words) {
        assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(words);
    }
}
