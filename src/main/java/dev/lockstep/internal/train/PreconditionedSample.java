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

/** The sample under one preconditioner, and the range of step sizes that suits it. */
final class PreconditionedSample {
    private static final int WIDEST_EXPONENT = 512;

    final Scaling map;
    final Shard rows;
    final Models start;
    final boolean scalesRareUp;

    /** The ℓ″ that a step must allow for. */
    final double curvature;

    /** R² in the preconditioned coordinates, and in the scaled ones. */
    final double meanNorm, scaledMeanNorm;

    /** A row whose w‖x‖² is below {@code leastLimit} is never down-weighted. */
    final double largestStep, leastLimit;

    /** Takes unscaled rows, of which the first {@code kept} are for training. A null preconditioner only scales. */
    PreconditionedSample(
            Preparation preparation,
            ColumnStatistics statistics,
            Order order,
            Block sample,
            int kept,
            @Nullable Scaling preconditioner,
            boolean scalesRareUp) {

        Options options = preparation.options;
        boolean classify = options.loss.isClassification(), drawnByNorm = order == Order.NORM;
        this.scalesRareUp = scalesRareUp;
        map = preconditioner == null ? preparation.scale : preconditioner;
        // A short run ends before the dense sweeps are compiled, but softmax runs vector code on any row.
        Block mapped = preparation.mapped(sample, map, Precision.DOUBLE, map.features, options.isSoftmax());
        rows = new Shard(mapped, kept, 0, options.intercept);
        Models warmStart = preparation.warmStartIn(map);
        start = warmStart != null
                ? warmStart
                : ConstantModel.of(mapped, options.loss, preparation.classes.outputs(), options.intercept);
        curvature = classify
                ? options.isSoftmax() ? 0.5 : 0.25
                : secant(mapped.spaced(Constants.RACE_ROWS), start.only(), options.loss);
        meanNorm = classify && !drawnByNorm ? rows.norms.meanUpTo(rows.norms.outlierLimit()) : rows.norms.mean;
        largestStep = (classify ? Constants.LARGEST_STEP : 1 / curvature) / meanNorm;
        leastLimit = drawnByNorm ? Double.POSITIVE_INFINITY : classify ? Constants.UNDAMPED * meanNorm : 0;

        double scaledNorm = preconditioner == null
                ? 0
                : statistics.meanWeight() * (preparation.scale.meanNorm(statistics) + (options.intercept ? 1 : 0));
        scaledMeanNorm = scaledNorm > 0 && Double.isFinite(scaledNorm) ? scaledNorm : meanNorm;
    }

    /**
     * Estimates ℓ″ by a secant of ℓ′, which also works for a non-smooth or user-defined loss. The secant is just wide
     * enough for the derivatives to change by their own magnitude.
     */
    static double secant(Block rows, Model model, Loss loss) {
        double[] scores = new double[rows.size()];
        rows.forEach(row -> scores[row.number] = model.score(row));
        double curvature = 1;
        for (int exponent = 0, move = WIDEST_EXPONENT / 2; move > 0; move /= 2) {
            double width = Math.scalb(1.0, exponent), rise = 0, derivatives = 0;
            for (int i = 0; i < scores.length; i++) {
                rise += Math.abs(loss.derivative(rows.labels[i], scores[i] + width)
                        - loss.derivative(rows.labels[i], scores[i] - width));
                derivatives += Math.abs(loss.derivative(rows.labels[i], scores[i]));
            }
            curvature = rise > derivatives && Double.isFinite(rise) ? rise / (2 * width * scores.length) : curvature;
            exponent += rise <= derivatives ? move : -move;
        }
        return curvature;
    }
}
