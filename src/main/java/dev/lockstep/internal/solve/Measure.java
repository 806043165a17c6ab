package dev.lockstep.internal.solve;

import static java.util.Objects.requireNonNull;

import dev.lockstep.internal.condition.Dense;
import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.Scores;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Feeder;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.rows.Stage;
import dev.lockstep.sgd.Loss;
import java.io.Serializable;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sums over rows at one model: of wℓ, and if asked for, of its gradient and its Hessian. */
public final class Measure implements Serializable {
    private static final long serialVersionUID = 1;

    /** Softmax computes this many scores at a time, class by class, so that one class's weights stay in cache. */
    private static final int BATCH_SCORES = 1 << 16;

    /** The gradient for each output's weights. {@code derivativeSums} holds that for its intercept. */
    final double[][] gradients;

    final double[] derivativeSums;
    final @Nullable Hessian hessian;
    double losses, weights, squaredLabels;

    /** Σ (wℓ′)² and Σ wℓ′². Under softmax, ℓ′ is that of the row's own class. */
    double squaredDerivatives, squaredErrors;

    long rows, misses;

    /** Measures the ranges of rows that are handed to a sink. */
    public Measure(Consumer<Feeder.Sink> ranges, Models models, Loss loss, boolean intercept, Detail detail) {
        gradients = new double[models.count()][detail.gradient() ? models.features() : 0];
        derivativeSums = new double[models.count()];
        hessian = detail.hessianShare() > 0 ? new Hessian(models, loss, intercept, detail) : null;
        ranges.accept((block, from, to) -> Stage.inBatches(
                block, from, to, (batch, first, end) -> add(batch, first, end, models, loss, detail.gradient())));
        if (hessian != null) {
            hessian.sums.flush();
        }
    }

    /** The loss alone, on a range of rows. */
    public static Measure of(Block rows, int from, int to, Models models, Loss loss) {
        return new Measure(sink -> sink.accept(rows, from, to), models, loss, true, Detail.LOSS);
    }

    private void add(Block block, int from, int to, Models models, Loss loss, boolean withGradient) {
        double[] curvatures = new double[hessian == null ? 0 : to - from];
        rows += to - from;
        if (models.count() > 1) {
            addClasses(block, from, to, models, withGradient, curvatures);
        }
        RowView row = new RowView();
        for (int i = from; i < to && models.count() == 1; i++) {
            add(block.load(i, row), models.get(0), loss, withGradient, curvatures, i - from);
        }
        if (hessian != null) {
            hessian.add(block, from, curvatures);
        }
    }

    private void add(RowView row, Model model, Loss loss, boolean withGradient, double[] curvatures, int at) {
        double score = model.score(row), value = loss.value(row.label, score);
        weights += row.weight;
        losses += row.weight * value;
        if (withGradient) {
            double derivative = loss.derivative(row.label, score);
            addGradient(row, 0, row.weight * derivative);
            addSquares(row.weight, derivative);
            squaredLabels += row.weight * row.label * row.label;
            misses += row.label * score > 0 ? 0 : 1;
            if (hessian != null) {
                curvatures[at] = row.weight * hessian.curvature(row.label, score, value, derivative);
            }
        }
    }

    /** The curvatures serve only to sample rows for the Hessian, so they give rare classes more weight. */
    private void addClasses(Block block, int from, int to, Models models, boolean withGradient, double[] curvatures) {
        int classes = models.count(), batch = Math.min(to - from, BATCH_SCORES / classes);
        double[] p = new double[batch * classes], counts = new double[classes];
        Arrays.stream(block.labels, from, from + curvatures.length).forEach(label -> counts[(int) label]++);
        RowView row = new RowView();
        for (int start = from, end; start < to; start = end) {
            end = start + Math.min(to - start, batch);
            Scores.ofClasses(models.list(), block, start, end, p);
            for (int i = start; i < end; i++) {
                int at = (i - start) * classes, label = (int) block.labels[i];
                weights += block.weight(i);
                losses += block.weight(i) * SoftmaxLoss.normalise(p, at, classes, label);
                misses += withGradient && SoftmaxLoss.top(p, at, classes) == label ? 0 : 1;
                for (int c = 0; c < classes && hessian != null; c++) {
                    curvatures[i - from] += block.weight(i) * p[at + c] * (1 - p[at + c]) / (1 + counts[c]);
                }
                p[at + label] -= 1;
                addSquares(block.weight(i), p[at + label]);
            }
            for (int c = 0; c < classes && withGradient; c++) {
                for (int i = start; i < end; i++) {
                    addGradient(block.load(i, row), c, block.weight(i) * p[(i - start) * classes + c]);
                }
            }
        }
    }

    private void addSquares(double weight, double derivative) {
        squaredDerivatives += weight * derivative * weight * derivative;
        squaredErrors += weight * derivative * derivative;
    }

    private void addGradient(RowView row, int output, double derivative) {
        double[] gradient = gradients[output];
        derivativeSums[output] += derivative;
        for (int at = row.from; at < row.to; at++) {
            gradient[row.column(at)] += derivative * row.value(at);
        }
    }

    public Measure merge(Measure other) {
        for (int output = 0; output < gradients.length; output++) {
            Dense.add(1, other.gradients[output], gradients[output]);
        }
        Dense.add(1, other.derivativeSums, derivativeSums);
        if (hessian != null) {
            hessian.merge(requireNonNull(other.hessian));
        }
        losses += other.losses;
        weights += other.weights;
        squaredLabels += other.squaredLabels;
        squaredDerivatives += other.squaredDerivatives;
        squaredErrors += other.squaredErrors;
        rows += other.rows;
        misses += other.misses;
        return this;
    }

    /** The weighted mean loss. */
    public double loss() {
        return losses / weights;
    }

    /** Returns the mean of wℓ plus the penalty. An overflow gives infinity, and never NaN. */
    public double objective(Models model, Penalty penalty) {
        double objective = losses / (double) rows + (penalty.isNone() ? 0 : penalty.of(model));
        return Double.isNaN(objective) ? Double.POSITIVE_INFINITY : objective;
    }
}
