package dev.lockstep.internal.train;

import dev.lockstep.data.Order;
import dev.lockstep.data.Precision;
import dev.lockstep.internal.condition.Curvature;
import dev.lockstep.internal.condition.Preconditioner;
import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.rows.Norms;

/** The sample under one preconditioner, and the sizes of step that suit it. */
final class Track {
    /** The largest γR² to try for a classifier. Least squares diverges past 1; a bounded gradient may go further. */
    private static final double TOP = 32, TOP_FOR_THE_OPTIMUM = 8;

    /** A classifier's rows count in full up to so many times R², whatever the step. */
    private static final double UNDAMPED = 8;

    final Scaling map;
    final Shard sample;
    final Models start;

    /** The ℓ″ that a step must allow for. */
    final double stiffness;

    final double topStep, stepUnderScale;
    final boolean lifted;
    private final double leastLimit;

    /** A penalty applies to the scaled weights, and so leaves no choice of map. */
    Track(Preparation preparation, ColumnStatistics statistics, Order order, Block rows, int kept, boolean lifted) {
        Options options = preparation.options;
        Scaling scale = preparation.scale;
        this.lifted = lifted;
        boolean classify = options.loss.isClassification(), penalised = options.l2 > 0;
        map = penalised
                ? scale
                : Preconditioner.of(scale, statistics, rows, options.intercept, classify, lifted, options.isSoftmax());
        // A short job is done before dense sweeps are compiled, but softmax runs vector code on any row.
        sample = new Shard(
                map.apply(rows, rows, Precision.DOUBLE, map.features, options.isSoftmax()), kept, 0, options.intercept);
        start = preparation.start(map, sample.rows);
        stiffness = classify ? Curvature.mostOf(options.loss) : new Curvature(sample.rows, start, options.loss).mean;
        Norms norms = sample.norms;
        double meanNorm = classify && order != Order.NORM ? norms.meanUpTo(norms.farOut()) : norms.mean;
        double top = !classify ? 1 / stiffness : kept < rows.size() || penalised ? TOP : TOP_FOR_THE_OPTIMUM;
        topStep = Math.min(top / meanNorm, 0.5 / options.l2);
        double underScale = statistics.meanWeight() * (scale.meanNorm(statistics) + (options.intercept ? 1 : 0));
        stepUnderScale = penalised || !(underScale > 0 && Double.isFinite(underScale)) ? 1 : meanNorm / underScale;
        // The norm order bounds all rows by itself.
        leastLimit = order == Order.NORM ? Double.POSITIVE_INFINITY : classify ? UNDAMPED * meanNorm : 0;
    }

    /** The w‖x‖² past which a row would overshoot at this step. */
    double limit(double step) {
        return Math.max(leastLimit, 1 / (step * stiffness));
    }
}
