package dev.lockstep.fit;

import dev.lockstep.data.Rows;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.engine.Predictor;
import dev.lockstep.internal.metrics.Tally;
import dev.lockstep.internal.rows.Labels;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.SoftmaxModel;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How well a model fits some rows. Each figure is a mean weighted by the rows' weights, and NaN if they have none or it
 * is for another kind of loss. Immutable. For two classes it keeps 24 bytes a row, and a sum of many blocks at most 16
 * MB.
 */
public final class Metrics {
    static {
        Internals.NEW_METRICS.share(Metrics::new);
    }

    private final Tally tally;

    Metrics(Tally tally) {
        this.tally = tally;
    }

    /**
     * Scores every row with positive weight, in O(entries). For a classification loss the labels must be −1 and +1;
     * {@link Fit#evaluate} takes a data set's own labels.
     *
     * @throws IllegalArgumentException if a row is invalid
     */
    public static Metrics of(LinearModel model, Loss loss, Rows rows) {
        return new Metrics(Tally.of(
                List.of(Internals.of(model)), Require.given("loss", loss), Internals.of(rows), label -> label));
    }

    /** The same for softmax, where the labels must be the classes' numbers. */
    public static Metrics of(SoftmaxModel model, Rows rows) {
        List<Predictor> each = IntStream.range(0, Require.given("model", model).classes())
                .mapToObj(c -> Internals.of(model.model(c)))
                .toList();
        Labels labels = new Labels(false, each.size());
        Internals.of(rows).forEach(row -> RowCheck.labelAndWeight(row, labels));
        return new Metrics(Tally.of(each, Loss.softmax(), Internals.of(rows), label -> label));
    }

    /** Returns the metrics of these rows and the other's together, for data that comes in blocks. */
    public Metrics plus(Metrics other) {
        return new Metrics(tally.plus(Require.given("other", other).tally));
    }

    /** Returns the mean loss, without the penalty. */
    public double loss() {
        return tally.loss();
    }

    /**
     * Returns, for classification, the share of rows classified correctly, where a score above 0 means the positive
     * class, and under softmax the highest wins.
     */
    public double accuracy() {
        return tally.accuracy();
    }

    /**
     * Returns the accuracy on each class's rows, or NaN where there are none: for softmax in ascending order of label,
     * and for other classifiers the negative class's and then the positive's. It is empty for regression.
     */
    public double[] classAccuracies() {
        return tally.classAccuracies();
    }

    /**
     * Returns, for two classes, the area under the ROC curve: the share of pairs of a positive and a negative row in
     * which the positive one scores higher. A pair weighs the product of its weights, and a tie counts half. It is NaN
     * unless both classes have rows. Takes O(n log n). It is exact, except that {@link #plus} ties near neighbours once
     * it holds over 262,144 distinct scores, which moves the area by less than 10⁻⁴.
     */
    public double auc() {
        return tally.auc();
    }

    /** Returns, for regression, the root of the mean squared difference between score and label. */
    public double rmse() {
        return tally.rmse();
    }

    /**
     * Returns, for regression, the share of the labels' variance that the model explains; NaN if they are all alike.
     */
    public double r2() {
        return tally.r2();
    }

    @Override
    public String toString() {
        if (!tally.classifies) {
            return "Metrics[loss " + loss() + ", rmse " + rmse() + ", r2 " + r2() + "]";
        }
        return "Metrics[loss " + loss() + ", accuracy " + accuracy()
                + (classAccuracies().length > 2 ? "" : ", auc " + auc()) + "]";
    }
}
