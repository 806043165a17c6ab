package dev.lockstep.internal.condition;

import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.Scores;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.rows.Stage;
import dev.lockstep.sgd.Loss;
import java.io.Serializable;

/** Sums over rows at one model: of wℓ, and if asked for, of (wℓ′)² and the gradient. */
public final class Measure implements Serializable {
    private static final long serialVersionUID = 1;

    /** Softmax takes so many scores at a time, class by class, so that one class's weights stay in cache. */
    private static final int BATCH_SCORES = 1 << 16;

    /** For each output. */
    private final double[][] gradients;

    private final double[] slopes;
    private double squaredSlopes, losses, weights;
    long rows;

    public Measure(Block block, int from, int to, Models models, Loss loss, boolean withGradient) {
        gradients = new double[models.count()][withGradient ? models.features() : 0];
        slopes = new double[models.count()];
        rows = (long) to - from;
        Stage.inBatches(block, from, to, (batch, first, end) -> add(batch, first, end, models, loss, withGradient));
    }

    private void add(Block block, int from, int to, Models models, Loss loss, boolean withGradient) {
        if (models.count() > 1) {
            addClasses(block, from, to, models, withGradient);
            return;
        }
        RowView row = new RowView();
        for (int i = from; i < to; i++) {
            add(block.load(i, row), models.get(0), loss, withGradient);
        }
    }

    private void add(RowView row, Model model, Loss loss, boolean withGradient) {
        double score = model.score(row);
        weights += row.weight;
        losses += row.weight * loss.value(row.label, score);
        if (withGradient) {
            addSlope(row, 0, row.weight * loss.derivative(row.label, score));
        }
    }

    private void addClasses(Block block, int from, int to, Models models, boolean withGradient) {
        int classes = models.count(), batch = Math.min(to - from, BATCH_SCORES / classes);
        double[] p = new double[batch * classes];
        RowView row = new RowView();
        for (int end; from < to; from = end) {
            end = from + Math.min(to - from, batch);
            Scores.ofClasses(models.list(), block, from, end, p);
            for (int i = from; i < end; i++) {
                int at = (i - from) * classes, label = (int) block.labels[i];
                weights += block.weight(i);
                losses += block.weight(i) * SoftmaxLoss.normalise(p, at, classes, label);
                p[at + label] -= 1;
            }
            for (int c = 0; c < classes && withGradient; c++) {
                for (int i = from; i < end; i++) {
                    addSlope(block.load(i, row), c, block.weight(i) * p[(i - from) * classes + c]);
                }
            }
        }
    }

    private void addSlope(RowView row, int output, double slope) {
        double[] gradient = gradients[output];
        slopes[output] += slope;
        squaredSlopes += slope * slope;
        for (int at = row.from; at < row.to; at++) {
            gradient[row.column(at)] += slope * row.value(at);
        }
    }

    public Measure merge(Measure other) {
        for (int output = 0; output < gradients.length; output++) {
            Cholesky.add(1, other.gradients[output], gradients[output], 0);
        }
        Cholesky.add(1, other.slopes, slopes, 0);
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
    public double objective(Models model, Penalty penalty) {
        double objective = losses / (double) rows + penalty.of(model);
        return Double.isNaN(objective) ? Double.POSITIVE_INFINITY : objective;
    }

    /** That of all but the L1 penalty. */
    Models gradient(Models models, double l2) {
        return new Models(gradients.length, output -> {
            double[] mean = new double[gradients[output].length];
            Cholesky.add(1 / (double) rows, gradients[output], mean, 0);
            Cholesky.add(l2, models.get(output).weights, mean, 0);
            return new Model(mean, slopes[output] / (double) rows);
        });
    }

    /** The variance of a row's slope over its curvature, which is about 1 for a classifier, and twice the loss for squares. */
    double dispersion(double curvature) {
        return squaredSlopes / (weights * curvature * Math.max(1, slopes.length - 1));
    }

    double meanWeight() {
        return weights / (double) rows;
    }
}
