package dev.lockstep.internal.train;

import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.condition.Dense;
import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.solve.Prior;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The result of the runs that this one resumes, which is weighted by their number of rows. A new class is constrained
 * only as far as the new rows lack the earlier classes to contrast it with.
 *
 * @param model the earlier model, in scaled coordinates
 * @param stored the saved quadratic model; null for a wide problem, a stream, or a file of an earlier release
 */
record Earlier(Models model, long rows, @Nullable Prior stored) {
    private static final double LEAST_CUT = 0x1p-10;

    /** Converts a logistic model to a softmax with the same probabilities. The sign encodes the first class. */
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
            // The earlier rows had no value larger than its column's divisor.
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
     * Returns a weighted mean of the earlier and the new model, which must be in the same coordinates. If the new rows
     * have only one class, their optimum is at infinity, so the move is halved until their loss is nearly quadratic
     * along it.
     *
     * @param shares the fraction of the new rows that have each feature, which lets rare features move further; null to
     *     treat all features alike
     */
    Models mean(
            Models before,
            Models after,
            Classes classes,
            long newRows,
            @Nullable IntToDoubleFunction shares,
            ToDoubleFunction<Models> loss) {
        double share = (double) newRows / (double) (newRows + rows), first = loss.applyAsDouble(before), cut = 1;
        DoubleUnaryOperator secant =
                part -> (loss.applyAsDouble(interpolate(before, after, j -> share, part, 1)) - first) / part;
        double requiredSlope = secant.applyAsDouble(LEAST_CUT) * (1 - Constants.SECANT_DECLINE * share);
        while (requiredSlope < 0
                && cut > LEAST_CUT
                && after.count() == model.count()
                && secant.applyAsDouble(cut) > requiredSlope) {
            cut /= 2;
        }

        IntToDoubleFunction ofFeature = j -> {
            if (j >= model.features()) {
                return 1;
            }
            if (shares == null || j < 0) {
                return share;
            }
            double count = (double) newRows * shares.applyAsDouble(j);
            return 1 - (1 - share) * count / (share * share * Constants.IMPLICIT_ROWS + count);
        };
        return interpolate(before, after, ofFeature, cut, classes.absentShare(model.count()));
    }

    /**
     * Interpolates each weight by its own fraction, where feature −1 is the intercept. For a new class,
     * {@code newClassPull} scales the coefficient of the earlier model.
     */
    private Models interpolate(Models from, Models to, IntToDoubleFunction shares, double cut, double newClassPull) {
        return new Models(to.count(), c -> {
            Model start = from.get(c), end = to.get(c);
            IntToDoubleFunction kept =
                    j -> (c < model.count() ? 1 : newClassPull) * (1 - cut * shares.applyAsDouble(j));
            double[] weights = new double[to.features()];
            Arrays.setAll(weights, j -> end.weights[j] + kept.applyAsDouble(j) * (start.weights[j] - end.weights[j]));
            return new Model(weights, end.intercept + kept.applyAsDouble(-1) * (start.intercept - end.intercept));
        });
    }
}
