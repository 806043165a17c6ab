package dev.lockstep.internal.engine.layout;

import static dev.lockstep.internal.simd.DoubleDense.SWEEPS;
import static dev.lockstep.internal.simd.DoubleTiles.TILE;
import static dev.lockstep.internal.simd.Lanes.C;
import static dev.lockstep.internal.simd.Lanes.E;

import dev.lockstep.internal.engine.rule.Stepper;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.DoubleDenseQuad;
import dev.lockstep.internal.simd.DoubleTiles;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.Wide;
import java.util.Objects;

/** A lone lane's v and u as two double arrays, for dense rows, with the features side by side in the vectors. */
public final class DoubleDenseLayout extends BlockLayout {
    /** Up to here a lone row's time goes on starting and ending its sweeps, so it takes the leanest. */
    private static final int SHORT_ROW = 128;

    /** More values come from memory or the last cache level, so the prefetcher sets the pace. */
    public static final int STREAMED_VALUES = (4 << 20) / Double.BYTES;

    /** Up to the first, two streamed rows read as one stream. From the second on, four make four good streams. */
    private static final int SHORT_STREAMED_ROW = 512 / Double.BYTES, LONG_STREAMED_ROW = 6000 / Double.BYTES;

    /** In cache, fours pay only once v, u and the rows outgrow L1. */
    private static final int LONG_CACHED_ROW = 16_384 / Double.BYTES;

    private final double[] v = new double[features], u = new double[features];

    /** Holds a row that came in the other precision. */
    private final double[] converted = new double[features];

    /** The total in the type of v, for predictions; the same array where the types agree. */
    private final double[] narrowTotal;

    private final double[] sums = new double[DoubleDenseQuad.SUMS], moves = new double[2 * Lanes.ROWS];

    public DoubleDenseLayout(Stepper stepper, @Wide double[] total) {
        super(stepper, total.length);
        strips[0] = new Strip(0, 1, 0, total, 0, 1).in(v, u);
        narrowTotal = strips[0].isFloat ? new double[features] : double[].class.cast(total);
    }

    @Override
    public int run(Block rows, int from, int to, RowView view) {
        if (rows.doubles == null) {
            return from;
        }
        boolean streamed = (long) rows.size() * features > STREAMED_VALUES;
        if (features >= (streamed ? LONG_STREAMED_ROW : LONG_CACHED_ROW)) {
            return inFours(rows, from, to, view, Double.MAX_VALUE);
        }
        @Wide double[] s = lanes.first;
        if (!tryStep(s, Lanes.score(s, SWEEPS.dot(rows.doubles, rows.from(from), v, 0, features)), rows, from)) {
            return from;
        }
        boolean oneStream = streamed && features > SHORT_STREAMED_ROW;
        return oneStream ? singly(s, rows, rows.doubles, from + 1, to) : inPairs(s, rows, rows.doubles, from + 1, to);
    }

    /** The fused step: applies rows a and b while it prepares p and q. The row before {@code row} is owed its update. */
    private int inPairs(@Wide double[] s, Block rows, double[] x, int row, int to) {
        int a = rows.from(row - 1), b = a;
        double ca = narrow(s[C]), ea = narrow(s[E]), cb = 0, eb = 0;
        try {
            while (row < to) {
                int p = rows.from(row), q = rows.from(Math.min(row + 1, to - 1));
                double pv = SWEEPS.updateAndDotPair(x, a, b, p, q, ca, ea, cb, eb, v, u, sums);
                ca = ea = cb = eb = 0;
                if (!tryStep(s, Lanes.score(s, pv), rows, row)) {
                    break;
                }
                a = p;
                ca = narrow(s[C]);
                ea = narrow(s[E]);
                if (++row == to || !tryStep(s, lanes.scoreAfterStep(s, sums[0], sums[1]), rows, row)) {
                    break;
                }
                b = q;
                cb = narrow(s[C]);
                eb = narrow(s[E]);
                row++;
            }
        } finally {
            SWEEPS.updateAndDotPair(x, a, b, a, b, ca, ea, cb, eb, v, u, sums);
        }
        return row;
    }

    /** The same with one row a sweep, and so one linear read. */
    private int singly(@Wide double[] s, Block rows, double[] x, int row, int to) {
        for (; row < to; row++) {
            int done = rows.from(row - 1);
            double dot = SWEEPS.updateAndDot(x, done, narrow(s[C]), narrow(s[E]), x, rows.from(row), v, u, 0, v.length);
            if (!tryStep(s, Lanes.score(s, dot), rows, row)) {
                return row;
            }
        }
        SWEEPS.update(x, rows.from(row - 1), narrow(s[C]), narrow(s[E]), v, u, 0, v.length);
        return row;
    }

    private boolean tryStep(@Wide double[] s, @Wide double score, Block rows, int row) {
        return stepper.tryStep(s, score, rows.labels[row], rows.weight(row));
    }

    @Override
    void sweepFour(Block rows) {
        for (int i = 0; i < moves.length; i++) {
            moves[i] = narrow(lanes.first[Lanes.MOVES + i * Lanes.WIDTH]);
        }
        DoubleDenseQuad.SWEEPS.updateAndDot(Objects.requireNonNull(rows.doubles), starts, moves, v, u, sums);
        for (int i = 0; i < Lanes.ROWS; i++) {
            lanes.first[Lanes.ON_V + i * Lanes.WIDTH] = sums[i];
        }
        for (int i = 0; i < products.length; i++) {
            products[i] = sums[Lanes.ROWS + i];
        }
    }

    @Override
    public @Wide double dot(RowView row) {
        double[] x = row.doubles != null ? row.doubles : convert(row);
        int at = x == converted ? 0 : row.from;
        return features <= SHORT_ROW ? SWEEPS.shortDot(x, at, v, sums) : DoubleTiles.dot(x, at, v, 0, features);
    }

    @Override
    public void dot3(RowView row) {
        double[] x = row.doubles != null ? row.doubles : convert(row);
        @Wide double onV = 0, onU = 0, onTotal = 0;
        for (int at = 0, start = x == converted ? 0 : row.from; at < features; at += TILE) {
            SWEEPS.dot3(x, start + at, v, u, narrowTotal, at, Math.min(TILE, features - at), sums);
            onV += sums[0];
            onU += sums[1];
            onTotal += sums[2];
        }
        setDots(0, onV, onU, onTotal);
    }

    @Override
    public boolean tryStep(RowView row, @Wide double dot) {
        @Wide double[] s = lanes.first;
        if (!stepper.tryStep(s, Lanes.score(s, dot), row.label, row.weight)) {
            return false;
        }
        double[] x = row.doubles != null ? row.doubles : converted;
        int at = x == converted ? 0 : row.from;
        DoubleTiles.update(x, at, narrow(s[C]), narrow(s[E]), v, u, 0, v.length);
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
        for (int j = 0; j < features && strips[0].isFloat; j++) {
            narrowTotal[j] = narrow(Strip.flush(strips[0].total(j), Float.MIN_NORMAL));
        }
    }

    @SuppressWarnings("cast") // Only one of the twins needs it.
    private static double narrow(@Wide double value) {
        return (double) value;
    }
}
