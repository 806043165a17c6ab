package dev.lockstep.internal.solve;

import static java.util.Objects.requireNonNull;

import dev.lockstep.internal.condition.Dense;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.sgd.Loss;
import java.util.BitSet;
import java.util.function.BiFunction;
import java.util.function.DoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * What is minimised: the mean of wℓ over this run's rows and any earlier ones, and the penalties on the scaled weights.
 */
public final class Objective {
    /** Rounding leaves a perfect fit with a loss of about this fraction of its mean squared label. */
    private static final double ROUNDING = 1e-24;

    private static final int MOST_TRIALS = 40;

    final Coordinates coordinates;
    final boolean intercept;
    final Loss loss;
    final double l1;
    double l2;

    /** The unit of the ridge that is chosen, so that a common factor on all row weights changes nothing. */
    double meanWeight = 1;

    /** The number of all rows, and this run's share of them. */
    final double rows, share;

    /** From the solver's coordinates to the scaled ones; null where they are the same. */
    final @Nullable Basis basis;

    /**
     * The indices of a block at which the ridge is relaxed: it applies in the solver's units, and not the scaled ones.
     */
    final BitSet relaxed = new BitSet();

    Prior.@Nullable Quadratic earlier;

    /** The number of times that the rows have been read. */
    int passes;

    private final BiFunction<Models, Detail, Measure> source;

    public Objective(
            BiFunction<Models, Detail, Measure> source,
            Coordinates coordinates,
            @Nullable Basis basis,
            Loss loss,
            boolean intercept,
            Penalty penalty,
            long newRows,
            long earlierRows) {
        this.source = source;
        this.coordinates = coordinates;
        this.basis = basis;
        this.loss = loss;
        this.intercept = intercept;
        l1 = penalty.l1();
        l2 = penalty.l2();
        rows = (double) newRows + (double) earlierRows;
        share = (double) newRows / rows;
    }

    /** Adds the quadratic model of the earlier rows. Call this before the first pass. */
    public void add(Prior prior, Basis fromScale) {
        earlier = new Prior.Quadratic(prior, coordinates, requireNonNull(basis), fromScale);
    }

    /** The rows' sums at one model. The penalties are added on demand, as they may change. */
    final class Point {
        final double[] x;
        final Measure measure;

        /** These two leave out the penalties. */
        final double meanLoss;

        final double[] lossGradient;

        Point(double[] x, Detail detail) {
            this.x = x;
            passes++;
            measure = source.apply(coordinates.models(x), detail);
            double unit = share / (double) measure.rows;
            lossGradient = Dense.times(
                    unit, coordinates.join(c -> intercept ? measure.derivativeSums[c] : 0, c -> measure.gradients[c]));
            meanLoss = unit * measure.losses + (earlier == null ? 0 : earlier.addGradient(x, 1 - share, lossGradient));
        }

        double value() {
            double value = meanLoss + penalty(x);
            return Double.isNaN(value) ? Double.POSITIVE_INFINITY : value;
        }

        /** Returns the gradient of the smooth part, which is all but the L1 penalty. */
        double[] gradient() {
            return l2 == 0 ? lossGradient : Dense.plus(lossGradient, l2, ridge(x));
        }

        /** Returns this fraction of the objective, plus an allowance for rounding error. */
        double part(double relative) {
            return relative * Math.abs(value()) + ROUNDING * measure.squaredLabels / (double) measure.rows;
        }

        /** The change of a score that changes a row's loss by about its own size. */
        double unit() {
            return loss.isClassification() ? 1 : Math.sqrt(2 * part(1) * (double) measure.rows / measure.weights);
        }
    }

    boolean isWeight(int index) {
        return index % coordinates.width() != 0;
    }

    double penalty(double[] x) {
        double lasso = 0;
        for (int i = 0; i < x.length && l1 > 0; i++) {
            lasso += isWeight(i) ? Math.abs(x[i]) : 0;
        }
        return l1 * lasso + (l2 == 0 ? 0 : l2 / 2 * Dense.dot(x, ridge(x)));
    }

    /** The gradient of ½‖θ‖², which is linear in x. */
    double[] ridge(double[] x) {
        int width = coordinates.width();
        double[] centred = x.clone(), mean = coordinates.mean(x);
        for (int i = 0; i < x.length && coordinates.referenced(); i++) {
            centred[i] -= mean[i % width];
        }
        double[] y = relaxed.isEmpty() ? centred : centred.clone();
        copyRelaxed(y, new double[relaxed.isEmpty() ? 0 : x.length]);
        y = basis == null ? y : basis.times(y, false);
        for (int at = 0; at < x.length; at += width) {
            y[at] = 0;
        }
        return copyRelaxed(basis == null ? y : basis.times(y, true), centred);
    }

    /** Copies the entries at the relaxed indices to y, and returns it. */
    private double[] copyRelaxed(double[] y, double[] from) {
        for (int i = 0; i < y.length && !relaxed.isEmpty(); i++) {
            y[i] = relaxed.get(i % coordinates.width()) ? from[i] : y[i];
        }
        return y;
    }

    /**
     * Returns the lowest point found along a line. The search ends at the first decrease that meets the strong Wolfe
     * curvature condition, or under an L1 penalty at any decrease.
     *
     * @param path the point at each step length, which follows the direction except where it is projected
     */
    Point search(Point from, double[] direction, DoubleFunction<double[]> path, double wolfeCurvature, Detail detail) {
        Point best = from;
        double first = Dense.dot(from.gradient(), direction), length = 1;
        double low = 0,
                lowValue = from.value(),
                lowSlope = first,
                high = Double.POSITIVE_INFINITY,
                highValue = 0,
                highSlope = 0;
        for (int trial = 0; trial < MOST_TRIALS && Math.abs(lowSlope) * (high - low) > from.part(1e-14); trial++) {
            Point at = new Point(path.apply(length), detail);
            double value = at.value(), slope = l1 > 0 ? Double.NaN : Dense.dot(at.gradient(), direction);
            best = value < best.value() ? at : best;
            if (value < from.value() && !(Math.abs(slope) > -wolfeCurvature * first)) {
                break;
            }
            if (slope < 0 && value <= lowValue) {
                low = length;
                lowValue = value;
                lowSlope = slope;
            } else {
                high = length;
                highValue = value;
                highSlope = slope;
            }
            // The two tangents meet in the middle of a parabola, and right at the kink that an outlier makes.
            double meeting = (highValue - lowValue - highSlope * high + lowSlope * low) / (lowSlope - highSlope);
            length = Double.isInfinite(high)
                    ? 3 * low
                    : meeting > low && meeting < high ? meeting : low + (high - low) / 4;
        }
        return best;
    }
}
