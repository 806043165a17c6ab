package dev.lockstep.internal.train;

import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.condition.Dense;
import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.solve.Prior;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * What the runs before a resumed one have learnt, and how that counts by their rows. Nothing holds a new class back, unless the new rows lack earlier
 * classes to tell it from.
 *
 * @param model under the scale
 * @param stored null for a wide problem, a stream, or a file of an earlier release
 */
record Earlier(Models model, long rows, @Nullable Prior stored) {
    /** A logistic model as a softmax with the same probabilities. The sign is that which it had for the first class. */
    static Models asTwoClasses(Models logistic, double sign) {
        return new Models(2, c -> logistic.only().times(c == 0 ? sign / 2 : -sign / 2));
    }

    Earlier asTwoClasses(double sign) {
        return new Earlier(asTwoClasses(model, sign), rows, stored != null && sign > 0 ? stored.negated() : stored);
    }

    Prior prior(Options options, Classes classes, Scaling scale, ColumnStatistics statistics, long newRows) {
        double[] curvatures = new double[scale.features + 1];
        Arrays.fill(curvatures, options.usualCurvature());
        for (int j = 0; j < scale.features; j++) {
            double square = Math.max(1.0 / (double) statistics.rows, scale.meanSquare(j, statistics));
            // No earlier column was larger than its scale.
            curvatures[j + 1] *= scale.centre[j] != 0 ? 1 : options.scale ? Math.min(1, square) : square;
        }
        int known = Math.min(model.features(), scale.features);
        Prior prior = stored != null
                ? stored
                : Prior.guess(
                        model.map(one -> new Model(Arrays.copyOf(one.weights, known), one.intercept)),
                        options.penalty(),
                        curvatures);
        return prior.withClasses(
                classes.outputs(),
                Math.log((double) newRows / (double) (newRows + rows)),
                Dense.times(classes.absentShare(model.count()), curvatures));
    }

    /**
     * The mean of this model and that of the new rows, under one map.
     *
     * @param shares the share of the new rows that has each feature, by which rare ones learn more; null to weigh all alike
     */
    Models mean(Models before, Models after, Classes classes, long newRows, @Nullable IntToDoubleFunction shares) {
        double ratio = (double) rows / (double) newRows,
                usual = ratio / (1 + ratio),
                absent = classes.absentShare(model.count());
        double[] kept = new double[after.features()];
        for (int j = 0; j < Math.min(kept.length, model.features()); j++) {
            double count = shares == null ? 0 : (double) newRows * shares.applyAsDouble(j);
            kept[j] = shares == null
                    ? usual
                    : ratio * count / ((1 - usual) * Constants.IMPLICIT_ROWS + count + ratio * count);
        }
        return new Models(after.count(), c -> {
            Model ours = after.get(c), theirs = before.get(c);
            double hold = c < model.count() ? 1 : absent;
            double[] weights = new double[kept.length];
            Arrays.setAll(weights, j -> ours.weights[j] + hold * kept[j] * (theirs.weights[j] - ours.weights[j]));
            return new Model(weights, ours.intercept + hold * usual * (theirs.intercept - ours.intercept));
        });
    }
}
