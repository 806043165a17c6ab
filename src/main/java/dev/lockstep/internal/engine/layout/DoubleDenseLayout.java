package dev.lockstep.internal.engine.layout;

import static dev.lockstep.internal.simd.Lanes.C;
import static dev.lockstep.internal.simd.Lanes.E;

import dev.lockstep.internal.engine.rule.Stepper;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.DoubleDenseLag;
import dev.lockstep.internal.simd.DoubleDensePair;
import dev.lockstep.internal.simd.DoubleDenseQuad;
import dev.lockstep.internal.simd.DoubleDenseRow;
import dev.lockstep.internal.simd.DoubleDenseRowLoops;
import dev.lockstep.internal.simd.DoubleDenseWeights;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.LoneStep;
import dev.lockstep.internal.simd.Slope;
import dev.lockstep.internal.simd.Wide;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A lone lane's v and u for dense rows, with the features side by side in the vectors. */
public final class DoubleDenseLayout extends BlockLayout {
    /** More values come from memory or the last cache level, so the prefetcher sets the pace. */
    public static final int STREAMED_VALUES = (4 << 20) / Double.BYTES;

    /** Up to the first, two streamed rows read as one stream. From the second on, four make four good streams. */
    private static final int SHORT_STREAMED_ROW = 512 / Double.BYTES, LONG_STREAMED_ROW = 6000 / Double.BYTES;

    /** In cache, fours pay only once v, u and the rows are far beyond L1. */
    private static final int LONG_CACHED_ROW = 16_384 / Double.BYTES;

    private static final int TOUCHED_VALUES = 65_536 / Double.BYTES, LINE = 64 / Double.BYTES;

    private final DoubleDenseWeights weights = new DoubleDenseWeights(features);
    private final boolean inLoops = DoubleDenseRowLoops.suits(weights);
    private final DoubleDenseRow one = inLoops ? new DoubleDenseRowLoops(features) : DoubleDenseRow.of(weights);
    private final DoubleDensePair pair = DoubleDensePair.of(weights);
    private final @Nullable DoubleDenseLag lag;

    /** Holds a row that came in the other precision. */
    private final double[] converted = new double[features];

    /** The total in the type of v, for predictions; the same array where the types agree. */
    private final double[] narrowTotal;

    private final double[] sums = new double[DoubleDenseQuad.SUMS], moves = new double[2 * Lanes.ROWS];

    @SuppressWarnings("UnusedVariable") // Without a use, the JIT would drop the loads that touch the rows.
    private double touched;

    public DoubleDenseLayout(Stepper stepper, @Wide double[] total) {
        super(stepper, total.length);
        strips[0] = stripOf(weights, total);
        narrowTotal = strips[0].isFloat() ? new double[features] : double[].class.cast(total);
        Slope slope = stepper.steadySlope();
        lag = slope != null ? DoubleDenseLag.of(weights, slope).orElse(null) : null;
    }

    static Strip stripOf(DoubleDenseWeights weights, @Wide double[] total) {
        return new LazyStrip(weights.vAt, 1, weights.uAt - weights.vAt, total, 0, 1)
                .in(weights.v, weights.u)
                .shifted(weights.tail, weights.shared);
    }

    @Override
    public int run(Block rows, int from, int to, RowView view) {
        if (rows.doubles == null) {
            return from;
        }
        boolean streamed = weights.inVectors && (long) rows.size() * features > STREAMED_VALUES;
        if (rows.outside != null) {
            double[][] arrays = rows.outside.doubleRows;
            if (arrays == null) {
                return super.run(rows, from, to, view);
            }
            return streamed && features > SHORT_STREAMED_ROW
                    ? apartAndStreamed(rows, arrays, from, to)
                    : apart(rows, arrays, from, to);
        }
        if (lag != null && rows.isContiguous()) {
            return lagging(lag, rows, rows.doubles, from, to);
        }
        int longRow = !weights.inVectors ? DoubleDensePair.LONGEST : streamed ? LONG_STREAMED_ROW : LONG_CACHED_ROW;
        if (features >= longRow) {
            return inFours(rows, from, to, view, Double.MAX_VALUE);
        }
        @Wide double[] s = lanes.first;
        if (!tryStep(s, LoneStep.score(s, one.dot(rows.doubles, rows.from(from), weights)), rows, from)) {
            return from;
        }
        boolean oneStream = inLoops || (streamed && features > SHORT_STREAMED_ROW);
        return oneStream ? singly(s, rows, rows.doubles, from + 1, to) : inPairs(s, rows, rows.doubles, from + 1, to);
    }

    /** The loop reads a row to each side, so the first takes a whole step, which shows it finite, and so does a block's last. */
    private int lagging(DoubleDenseLag lag, Block rows, double[] x, int row, int to) {
        @Wide double[] s = lanes.first;
        while (row < to
                && tryStep(
                        x, rows.from(row), one.dot(x, rows.from(row), weights), rows.labels[row], rows.weight(row))) {
            int first = ++row, end = Math.min(to, rows.size() - 1);
            if (first < end) {
                double dot = narrow(one.dot(x, rows.from(first), weights));
                row = lag.train(x, rows.labels, rows.weights, first, end, dot, weights, s);
                stepper.count(row - first);
            }
            if (row > first) {
                one.update(x, rows.from(row - 1), narrow(s[C]), narrow(s[E]), weights);
            }
        }
        return row;
    }

    /** The fused step: one sweep applies rows a and b while it prepares p and q. The row before {@code row} is owed its update. */
    private int inPairs(@Wide double[] s, Block rows, double[] x, int row, int to) {
        int a = rows.from(row - 1), b = a;
        double ca = narrow(s[C]), ea = narrow(s[E]), cb = 0, eb = 0;
        try {
            while (row < to) {
                int p = rows.from(row), q = rows.from(Math.min(row + 1, to - 1));
                double pv = pair.updateAndDot(x, a, b, p, q, ca, ea, cb, eb, weights);
                ca = ea = cb = eb = 0;
                @Wide double bias = s[Lanes.BIAS];
                if (!tryStep(s, LoneStep.score(s, pv), rows, row)) {
                    break;
                }
                a = p;
                ca = narrow(s[C]);
                ea = narrow(s[E]);
                @Wide
                double score =
                        LoneStep.scoreAfter(s, s[Lanes.SLOPE], rows.weight(row), weights.sum(0), weights.sum(1), bias);
                if (++row == to || !tryStep(s, score, rows, row)) {
                    break;
                }
                b = q;
                cb = narrow(s[C]);
                eb = narrow(s[E]);
                row++;
            }
        } finally {
            pair.updateAndDot(x, a, b, a, b, ca, ea, cb, eb, weights);
        }
        return row;
    }

    /** The same with one row a sweep, and so one linear read. */
    private int singly(@Wide double[] s, Block rows, double[] x, int row, int to) {
        for (; row < to; row++) {
            @Wide
            double dot =
                    one.updateAndDot(x, rows.from(row - 1), narrow(s[C]), narrow(s[E]), x, rows.from(row), weights);
            if (!tryStep(s, LoneStep.score(s, dot), rows, row)) {
                return row;
            }
        }
        one.update(x, rows.from(row - 1), narrow(s[C]), narrow(s[E]), weights);
        return row;
    }

    /** The same where each row has an array of its own, which its owner may have swapped for a wrong one. */
    private int apart(Block rows, double[] @Nullable [] arrays, int row, int to) {
        @Wide double[] s = lanes.first;
        double[] owed = null;
        for (; row < to; row++) {
            double[] x = arrays[row];
            if (x == null || x.length != features) {
                break;
            }
            @Wide
            double dot = owed == null
                    ? one.dot(x, 0, weights)
                    : one.updateAndDot(owed, 0, narrow(s[C]), narrow(s[E]), x, 0, weights);
            if (!tryStep(s, LoneStep.score(s, dot), rows, row)) {
                return row;
            }
            owed = x;
        }
        if (owed != null) {
            one.update(owed, 0, narrow(s[C]), narrow(s[E]), weights);
        }
        return row;
    }

    /** The collector scatters such arrays, so the prefetcher loses the thread at each. A lean loop overlaps those misses. */
    private int apartAndStreamed(Block rows, double[] @Nullable [] arrays, int row, int to) {
        for (int end = row; row == end && row < to; row = apart(rows, arrays, row, end)) {
            end += Math.min(to - row, 1 + TOUCHED_VALUES / features);
            touch(arrays, row, end);
        }
        return row;
    }

    /** The lengths come first, so that no value waits for the miss that checks its index. */
    private void touch(double[] @Nullable [] arrays, int from, int to) {
        int lengths = 0;
        for (int i = from; i < to; i++) {
            double[] x = arrays[i];
            lengths += x != null ? x.length : 0;
        }
        double sum = lengths;
        for (int i = from; i < to; i++) {
            double[] x = arrays[i];
            if (x != null) {
                for (int j = 0; j < x.length; j += LINE) {
                    sum += x[j];
                }
            }
        }
        touched = sum;
    }

    private boolean tryStep(@Wide double[] s, @Wide double score, Block rows, int row) {
        return stepper.tryStep(s, score, rows.labels[row], rows.weight(row));
    }

    @Override
    void sweepFour(Block rows) {
        for (int i = 0; i < moves.length; i++) {
            moves[i] = narrow(lanes.first[Lanes.MOVES + i * Lanes.WIDTH]);
        }
        DoubleDenseQuad.SWEEPS.updateAndDot(Objects.requireNonNull(rows.doubles), starts, moves, weights, sums);
        for (int i = 0; i < Lanes.ROWS; i++) {
            lanes.first[Lanes.ON_V + i * Lanes.WIDTH] = sums[i];
        }
        for (int i = 0; i < products.length; i++) {
            products[i] = sums[Lanes.ROWS + i];
        }
    }

    @Override
    public @Wide double dot(RowView row) {
        return row.doubles != null ? one.dot(row.doubles, row.from, weights) : one.dot(convert(row), 0, weights);
    }

    @Override
    public void dot3(RowView row) {
        double[] x = row.doubles != null ? row.doubles : convert(row);
        one.dot3(x, x == converted ? 0 : row.from, weights, narrowTotal, lanes.first);
    }

    @Override
    public boolean tryStep(RowView row, @Wide double dot) {
        double[] x = row.doubles != null ? row.doubles : converted;
        return tryStep(x, x == converted ? 0 : row.from, dot, row.label, row.weight);
    }

    @Override
    public boolean tryStep(RowView row) {
        double[] x = row.doubles;
        return x != null
                && row.indices == null
                && row.to - row.from == features
                && tryStep(x, row.from, one.dot(x, row.from, weights), row.label, row.weight);
    }

    @Override
    public boolean tryStep(int @Nullable [] indices, @Wide double[] values, @Wide double label) {
        if (indices != null || values.length != features || strips[0].isFloat()) {
            return false;
        }
        double[] x = double[].class.cast(values);
        return tryStep(x, 0, one.dot(x, 0, weights), label, 1);
    }

    private boolean tryStep(double[] x, int at, @Wide double dot, @Wide double label, @Wide double weight) {
        @Wide double[] s = lanes.first;
        if (!stepper.tryStep(s, LoneStep.score(s, dot), label, weight)) {
            return false;
        }
        one.update(x, at, narrow(s[C]), narrow(s[E]), weights);
        return true;
    }

    private double[] convert(RowView row) {
        for (int j = 0; j < features; j++) {
            converted[j] = narrow(row.value(row.from + j));
        }
        return converted;
    }

    @Override
    public void totalsChanged() {
        weights.clearSharedLanes();
        for (int j = 0; j < features && strips[0].isFloat(); j++) {
            narrowTotal[j] = narrow(Strip.flush(strips[0].total(j), Float.MIN_NORMAL));
        }
    }

    @SuppressWarnings("cast") // Only one of the twins needs it.
    private static double narrow(@Wide double value) {
        return (double) value;
    }
}
