package dev.lockstep.sgd;

import static dev.lockstep.internal.ChainSteps.STEPS;
import static dev.lockstep.internal.Scalars.DOTS;
import static dev.lockstep.internal.Scalars.MASS;
import static dev.lockstep.internal.Scalars.ROOM;
import static dev.lockstep.internal.Scalars.SCORE;
import static dev.lockstep.internal.Scalars.SIGMA;
import static dev.lockstep.internal.Scalars.SLOPE;

import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.DoubleDenseQuad;
import dev.lockstep.internal.DoubleLanes;
import dev.lockstep.internal.FloatLanes;
import dev.lockstep.internal.Groups;
import dev.lockstep.internal.Scalars;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Several chains side by side in the vector lanes. One layout, in double, serves every kind of row. */
final class LanesEngine extends Engine {
    final Groups layout;
    final double[][] groups;

    /** The products between the rows of a block; see {@link #tryStep}. */
    final double[] products = new double[DoubleDenseQuad.PRODUCTS];

    private final boolean logistic;
    private final double interceptFeature;
    private final DoubleDenseBankRun doubleRun = new DoubleDenseBankRun();
    private final FloatDenseBankRun floatRun = new FloatDenseBankRun();

    LanesEngine(Settings settings, int features) {
        super(settings, features, Scalars.LENGTH);
        layout = Groups.of(chains);
        groups = layout.allocate(chains, features);
        logistic = settings.loss().equals(Loss.logistic());
        interceptFeature = settings.intercept() ? 1 : 0;
        Arrays.fill(scalars, SIGMA, SIGMA + ROOM, 1);
    }

    /**
     * The step between the sweeps, for one row of a block, whose products with the later rows start at {@code at}. Returns
     * false, and changes no chain, unless the row is ordinary.
     */
    boolean tryStep(int slot, int at, double label, double weight) {
        if (!(RowRules.isOrdinary(label, weight, classes) && STEPS.score(scalars, chains))) {
            return false;
        }
        if (!logistic) {
            for (int k = 0; k < chains; k++) {
                scalars[SLOPE + k] = retiredAt[k] == 0 ? settings.loss().derivative(label, scalars[SCORE + k]) : 0;
            }
        }
        double decay = schedule.stepFactor();
        STEPS.advance(
                scalars,
                chains,
                slot,
                logistic ? label : 0,
                decay,
                weight,
                interceptFeature,
                schedule.advance(),
                products,
                at);
        return true;
    }

    @Override
    double stepChecked(
            int row, int @Nullable [] indices, Object values, int from, int to, double label, double weight) {
        if (!(dots(indices, values, from, to) && STEPS.score(scalars, chains))) {
            checkEntries(row, indices, values, from, to);
            for (int k = 0; k < chains; k++) {
                if (!Double.isFinite(scalars[SCORE + k])) {
                    diverge(k, schedule.steps + 1);
                    scalars[DOTS + k] = 0;
                }
            }
            requireLive();
        }
        if (tryStep(0, 0, label, weight)) {
            update(indices, values, from, to);
        }
        return scalars[SCORE];
    }

    @Override
    int run(Rows rows, int from, int to) {
        Object values = RowRules.values(rows);
        if (!rows.isSparse()) {
            // The products between float rows are taken in float, which only a float optimizer may afford.
            boolean blocks = values instanceof double[] || settings.precision() == Precision.FLOAT;
            if (!(blocks
                    && dots(null, values, rows.offset(from), rows.offset(from + 1))
                    && tryStep(0, 0, rows.label(from), rows.weight(from)))) {
                return from;
            }
            return values instanceof double[] x
                    ? doubleRun.run(this, rows, x, from + 1, to)
                    : floatRun.run(this, rows, (float[]) values, from + 1, to);
        }
        int[] indices = rows.indices();
        for (int row = from; row < to; row++) {
            int start = rows.offset(row);
            int end = rows.offset(row + 1);
            if (!(RowRules.isInside(indices, start, end)
                    && dots(indices, values, start, end)
                    && tryStep(0, 0, rows.label(row), rows.weight(row)))) {
                return row;
            }
            update(indices, values, start, end);
        }
        return to;
    }

    private boolean dots(int @Nullable [] indices, Object values, int from, int to) {
        return dots(indices, values, from, to, 0, DOTS);
    }

    private boolean dots(int @Nullable [] indices, Object values, int from, int to, int shift, int out) {
        boolean inRange = true;
        for (double[] group : groups) {
            inRange &= values instanceof double[] x
                    ? DoubleLanes.SWEEPS.dot(indices, x, from, to, layout, group, shift, scalars, out)
                    : FloatLanes.SWEEPS.dot(indices, (float[]) values, from, to, layout, group, shift, scalars, out);
            out += layout.size();
        }
        return inRange;
    }

    private void update(int @Nullable [] indices, Object values, int from, int to) {
        int first = 0;
        for (double[] group : groups) {
            if (values instanceof double[] x) {
                DoubleLanes.SWEEPS.update(indices, x, from, to, layout, group, first, scalars);
            } else {
                FloatLanes.SWEEPS.update(indices, (float[]) values, from, to, layout, group, first, scalars);
            }
            first += layout.size();
        }
    }

    @Override
    void score(int @Nullable [] indices, Object values, int from, int to, double[] out) {
        if (!(dots(indices, values, from, to) && dots(indices, values, from, to, layout.size(), DOTS + ROOM))) {
            Arrays.fill(out, Double.NaN);
            return;
        }
        for (int k = 0; k < chains; k++) {
            double onTotal = 0;
            for (int i = from; i < to; i++) {
                onTotal += RowRules.value(values, i) * total[(indices == null ? i - from : indices[i]) * chains + k];
            }
            out[k] = estimate(k, scalars[DOTS + k], scalars[DOTS + ROOM + k], onTotal) + estimatedIntercept(k);
        }
    }

    @Override
    double v(int feature, int chain) {
        return groups[chain / layout.size()][layout.at(feature, chain)];
    }

    @Override
    double u(int feature, int chain) {
        return groups[chain / layout.size()][layout.at(feature, chain) + layout.size()];
    }

    @Override
    void set(int feature, int chain, double v, double u) {
        double[] group = groups[chain / layout.size()];
        group[layout.at(feature, chain)] = v;
        group[layout.at(feature, chain) + layout.size()] = u;
    }

    @Override
    void foldWeights(double factor) {
        for (int j = 0; j < features; j++) {
            for (int k = 0; k < chains; k++) {
                double folded = total[j * chains + k] + (scalars[MASS + k] * v(j, k) - u(j, k));
                total[j * chains + k] = Weights.flush(factor * folded, Precision.DOUBLE);
                set(j, k, Weights.flush(scalars[SIGMA + k] * v(j, k), Precision.DOUBLE), 0);
            }
        }
    }

    @Override
    Precision precision() {
        return Precision.DOUBLE;
    }

    /** So a chain copied out of here stays in double until it has been folded. */
    @Override
    boolean isSparse() {
        return true;
    }
}
