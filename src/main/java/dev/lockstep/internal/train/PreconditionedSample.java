package dev.lockstep.internal.train;

import dev.lockstep.data.Order;
import dev.lockstep.data.Precision;
import dev.lockstep.internal.condition.ConstantModel;
import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.sgd.Loss;
import org.jspecify.annotations.Nullable;

/** The sample under one map of its columns, and the sizes of step that suit it. */
final class PreconditionedSample {
    private static final int WIDEST_EXPONENT = 512;

    final Scaling map;
    final Shard rows;
    final Models start;
    final boolean lifted;

    /** The ℓ″ that a step must allow for. */
    final double curvature;

    /** R², and the same under the scale. */
    final double meanNorm, meanNormUnderScale;

    /** Rows whose w‖x‖² is under the least limit are never weighed down. */
    final double largestStep, leastLimit;

    /** Takes rows that are not scaled, of which so many are trained on. A null map stands for the scale. */
    PreconditionedSample(
            Preparation preparation,
            ColumnStatistics statistics,
            Order order,
            Block sample,
            int kept,
            @Nullable Scaling preconditioner,
            boolean lifted) {

        Options options = preparation.options;
        boolean classify = options.loss.isClassification(), drawnByNorm = order == Order.NORM;
        this.lifted = lifted;
        map = preconditioner == null ? preparation.scale : preconditioner;
        // A short job is done before dense sweeps are compiled, but softmax runs vector code on any row.
        Block mapped = preparation.mapped(sample, map, Precision.DOUBLE, map.features, options.isSoftmax());
        rows = new Shard(mapped, kept, 0, options.intercept);
        Models learnt = preparation.learntUnder(map);
        start = learnt != null
                ? learnt
                : ConstantModel.of(mapped, options.loss, preparation.classes.outputs(), options.intercept);
        curvature = classify
                ? options.isSoftmax() ? 0.5 : 0.25
                : secant(mapped.spaced(Constants.RACE_ROWS), start.only(), options.loss);
        meanNorm = classify && !drawnByNorm ? rows.norms.meanUpTo(rows.norms.outlierLimit()) : rows.norms.mean;
        largestStep = (classify ? Constants.LARGEST_STEP : 1 / curvature) / meanNorm;
        leastLimit = drawnByNorm ? Double.POSITIVE_INFINITY : classify ? Constants.UNDAMPED * meanNorm : 0;

        double underScale = preconditioner == null
                ? 0
                : statistics.meanWeight() * (preparation.scale.meanNorm(statistics) + (options.intercept ? 1 : 0));
        meanNormUnderScale = underScale > 0 && Double.isFinite(underScale) ? underScale : meanNorm;
    }

    /** A secant of ℓ′ serves a loss with a kink, and a user's own. It is as wide as it takes for the slopes to change by their own size. */
    static double secant(Block rows, Model model, Loss loss) {
        double[] scores = new double[rows.size()];
        rows.forEach(row -> scores[row.number] = model.score(row));
        double curvature = 1;
        for (int exponent = 0, move = WIDEST_EXPONENT / 2; move > 0; move /= 2) {
            double width = Math.scalb(1.0, exponent), rise = 0, slopes = 0;
            for (int i = 0; i < scores.length; i++) {
                rise += Math.abs(loss.derivative(rows.labels[i], scores[i] + width)
                        - loss.derivative(rows.labels[i], scores[i] - width));
                slopes += Math.abs(loss.derivative(rows.labels[i], scores[i]));
            }
            curvature = rise > slopes && Double.isFinite(rise) ? rise / (2 * width * scores.length) : curvature;
            exponent += rise <= slopes ? move : -move;
        }
        return curvature;
    }
}
