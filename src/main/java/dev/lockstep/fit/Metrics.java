package dev.lockstep.fit;

import dev.lockstep.data.Rows;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.bridge.Inside;
import dev.lockstep.internal.train.Tally;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;

/** How well a model fits some rows. Each figure is a mean weighted by the rows' weights, and NaN if they have none. Immutable. */
public final class Metrics {
    private final Tally tally;

    Metrics(Tally tally) {
        this.tally = tally;
    }

    /**
     * Scores every row that has weight, in O(entries). For a classification loss the labels must be −1 and +1; {@link Fit#evaluate}
     * takes a data set's own labels.
     *
     * @throws IllegalArgumentException if a row is unsound
     */
    public static Metrics of(LinearModel model, Loss loss, Rows rows) {
        return new Metrics(Tally.of(Inside.of(model), Require.given("loss", loss), Inside.of(rows), label -> label));
    }

    /** Returns the metrics of these rows and the other's together, for data that comes in blocks. */
    public Metrics plus(Metrics other) {
        return new Metrics(tally.plus(Require.given("other", other).tally));
    }

    /** Returns the mean loss, without the penalty. */
    public double loss() {
        return tally.loss();
    }

    /** Returns, for classification, the share of rows classed rightly, where a score above 0 means the positive class. */
    public double accuracy() {
        return tally.hits() / tally.weights();
    }

    /** Returns, for regression, the root of the mean squared difference between score and label. */
    public double rmse() {
        return Math.sqrt(tally.squares() / tally.weights());
    }

    @Override
    public String toString() {
        return "Metrics[loss " + loss() + ", accuracy " + accuracy() + ", rmse " + rmse() + "]";
    }
}
