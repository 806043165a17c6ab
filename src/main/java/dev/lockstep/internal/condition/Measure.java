package dev.lockstep.internal.condition;

import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.sgd.Loss;
import java.io.Serializable;

/** Sums over rows at one model: of wℓ, and if asked for, of (wℓ′)² and the gradient. */
public final class Measure implements Serializable {
    private static final long serialVersionUID = 1;

    private final double[] gradient;
    private double slopes, squaredSlopes, losses, weights;
    long rows;

    public Measure(Block block, int from, int to, Model model, Loss loss, boolean withGradient) {
        gradient = new double[withGradient ? model.weights.length : 0];
        rows = (long) to - from;
        RowView row = new RowView();
        for (int i = from; i < to; i++) {
            add(block.load(i, row), model, loss, withGradient);
        }
    }

    private void add(RowView row, Model model, Loss loss, boolean withGradient) {
        double score = model.score(row);
        weights += row.weight;
        losses += row.weight * loss.value(row.label, score);
        if (withGradient) {
            double slope = row.weight * loss.derivative(row.label, score);
            slopes += slope;
            squaredSlopes += slope * slope;
            for (int at = row.from; at < row.to; at++) {
                gradient[row.column(at)] += slope * row.value(at);
            }
        }
    }

    public Measure merge(Measure other) {
        Cholesky.add(1, other.gradient, gradient, 0);
        slopes += other.slopes;
        squaredSlopes += other.squaredSlopes;
        losses += other.losses;
        weights += other.weights;
        rows += other.rows;
        return this;
    }

    /** The weighted mean loss. */
    public double loss() {
        return losses / weights;
    }

    /** What the steps descend: the mean of wℓ, and the penalty. Infinite, not NaN, where that overflows. */
    public double objective(Model model, Penalty penalty) {
        double objective = losses / (double) rows + penalty.of(model);
        return Double.isNaN(objective) ? Double.POSITIVE_INFINITY : objective;
    }

    /** That of all but the L1 penalty. */
    Model gradient(Model model, double l2) {
        double[] mean = new double[gradient.length];
        Cholesky.add(1 / (double) rows, gradient, mean, 0);
        Cholesky.add(l2, model.weights, mean, 0);
        return new Model(mean, slopes / (double) rows);
    }

    /** The variance of a row's slope over its curvature, which is about 1 for a classifier, and twice the loss for squares. */
    double dispersion(double curvature) {
        return squaredSlopes / (weights * curvature);
    }

    double meanWeight() {
        return weights / (double) rows;
    }
}
