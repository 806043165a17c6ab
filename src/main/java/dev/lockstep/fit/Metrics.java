package dev.lockstep.fit;

import dev.lockstep.data.Rows;
import dev.lockstep.prepare.Entries;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.RefusedRowException;
import java.util.function.DoubleUnaryOperator;

/** How well a model fits some rows. Each figure is a mean weighted by the rows' weights, and NaN if they have none. Immutable. */
public final class Metrics {
    private final double weights;
    private final double losses;
    private final double hits;
    private final double squares;

    private Metrics(double weights, double losses, double hits, double squares) {
        this.weights = weights;
        this.losses = losses;
        this.hits = hits;
        this.squares = squares;
    }

    /**
     * Scores every row, in O(entries). For a classification loss the labels must be −1 and +1; {@link Fit#evaluate}
     * takes a data set's own labels.
     *
     * @throws IllegalArgumentException if a row is unsound
     */
    public static Metrics of(LinearModel model, Loss loss, Rows rows) {
        return of(model, loss, rows, label -> label);
    }

    static Metrics of(LinearModel model, Loss loss, Rows rows, DoubleUnaryOperator relabel) {
        double weights = 0;
        double losses = 0;
        double hits = 0;
        double squares = 0;
        for (int row = 0; row < rows.size(); row++) {
            Entries.checkLabelAndWeight(rows, row);
            double label = relabel.applyAsDouble(rows.label(row));
            if (loss.isClassification() && Math.abs(label) != 1) {
                throw new RefusedRowException(row, "the label is " + label + "; it must be -1 or +1");
            }
            double weight = rows.weight(row);
            double score = model.predict(rows, row);
            weights += weight;
            losses += weight * loss.value(label, score);
            hits += (score > 0) == (label > 0) ? weight : 0;
            squares += weight * (score - label) * (score - label);
        }
        return new Metrics(weights, losses, hits, squares);
    }

    /** Returns the metrics of these rows and the other's together, for data that comes in blocks. */
    public Metrics plus(Metrics other) {
        return new Metrics(weights + other.weights, losses + other.losses, hits + other.hits, squares + other.squares);
    }

    /** Returns the mean loss, without the penalty. */
    public double loss() {
        return losses / weights;
    }

    /** Returns, for classification, the share of rows classed rightly, where a score above 0 means the positive class. */
    public double accuracy() {
        return hits / weights;
    }

    /** Returns, for regression, the root of the mean squared difference between score and label. */
    public double rmse() {
        return Math.sqrt(squares / weights);
    }

    @Override
    public String toString() {
        return "Metrics[loss " + loss() + ", accuracy " + accuracy() + ", rmse " + rmse() + "]";
    }
}
