package dev.lockstep.internal.engine.layout;

import static dev.lockstep.internal.simd.DoubleTiles.TILE;
import static java.util.Objects.requireNonNull;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.engine.rule.Stepper;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.DoubleDenseQuad;
import dev.lockstep.internal.simd.DoubleLanes;
import dev.lockstep.internal.simd.FloatDenseQuad;
import dev.lockstep.internal.simd.FloatLanes;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.OnesLanes;

/** Several lanes side by side in the vectors. One layout, in double, serves every kind of row. */
public final class LanesLayout extends BlockLayout {
    /** A product of float rows errs by up to 2⁻¹⁴⁹ when it underflows, and the score by γw times that. */
    private static final double LARGEST_GAIN_ON_FLOAT_PRODUCTS = 0x1p90;

    private final int size = lanes.groupSize;

    /** One for each group. The spare vector at the end lets one start at the last u. */
    private final double[][] weights =
            new double[lanes.groups.length][DoubleLanes.PAD + features * 2 * size + Lanes.WIDTH];

    private final Lookahead lookahead = new Lookahead();
    private final double[] totals = LaneDots.newTotals(features, lanes);
    private final double[] doubleSums = new double[DoubleDenseQuad.SUMS];
    private final float[] floatSums = new float[DoubleDenseQuad.SUMS];

    /** Whether float rows may go in blocks, whose products are taken in float. */
    private final boolean floatBlocks;

    public LanesLayout(Stepper stepper, int features, Precision precision) {
        super(stepper, features);
        floatBlocks = precision == Precision.FLOAT;
        for (int k = 0; k < lanes.count; k++) {
            LazyStrip strip = new LazyStrip(DoubleLanes.PAD + k % size, 2 * size, size, totals, k, lanes.count);
            strips[k] = strip.in(weights[k / size], weights[k / size]);
        }
    }

    @Override
    public int run(Block rows, int from, int to, RowView view) {
        if (rows.indices != null && Lookahead.pays(weights[0])) {
            return lookingAhead(rows, rows.indices, from, to, view);
        }
        if (rows.isSparse() || rows.outside != null || (rows.floats != null && !floatBlocks)) {
            return super.run(rows, from, to, view);
        }
        double heaviest = rows.floats == null ? Double.MAX_VALUE : LARGEST_GAIN_ON_FLOAT_PRODUCTS / stepper.largestStep;
        return inFours(rows, from, to, view, heaviest);
    }

    private int lookingAhead(Block rows, int[] indices, int row, int to, RowView view) {
        for (int end = row; row == end && row < to; row = super.run(rows, row, end, view)) {
            end = row + Math.min(to - row, Lookahead.ROWS);
            for (double[] w : weights) {
                lookahead.touch(rows, indices, row, end, w, DoubleLanes.PAD, 2 * size);
            }
        }
        return row;
    }

    /** The first group's sweep hides the wait for memory; the others, and the products, find the tile in cache. */
    @Override
    void sweepFour(Block rows) {
        for (int at = 0; at == 0 || at < features; at += TILE) {
            int end = Math.min(at + TILE, features);
            if (rows.doubles != null) {
                for (int g = 0; g < weights.length; g++) {
                    DoubleLanes.SWEEPS.updateAndDot(rows.doubles, starts, at, end, weights[g], lanes.groups[g], size);
                }
                DoubleDenseQuad.SWEEPS.addProducts(rows.doubles, starts, at, end - at, doubleSums, products);
            } else {
                float[] x = requireNonNull(rows.floats);
                for (int g = 0; g < weights.length; g++) {
                    FloatLanes.SWEEPS.updateAndDot(x, starts, at, end, weights[g], lanes.groups[g], size);
                }
                FloatDenseQuad.SWEEPS.addProducts(x, starts, at, end - at, floatSums, products);
            }
        }
    }

    @Override
    public boolean tryStep(RowView row, double dot) {
        if (!stepper.tryStep(0, products, row.label, row.weight)) {
            return false;
        }
        for (int g = 0; g < weights.length; g++) {
            double[] w = weights[g], s = lanes.groups[g];
            if (row.doubles != null) {
                DoubleLanes.SWEEPS.update(row.indices, row.doubles, row.from, row.to, w, s, size);
            } else if (row.floats != null) {
                FloatLanes.SWEEPS.update(row.indices, row.floats, row.from, row.to, w, s, size);
            } else {
                OnesLanes.SWEEPS.update(row.indices, row.from, row.to, w, s, size);
            }
        }
        return true;
    }

    @Override
    public double dot(RowView row) {
        dot(row, Lanes.ON_V);
        return lanes.first[Lanes.ON_V];
    }

    @Override
    public void dot3(RowView row) {
        dot(row, Lanes.ON_V);
        dot(row, Lanes.ON_U);
        LaneDots.takeAll(row, totals, 0, lanes.count, features, lanes, Lanes.ON_TOTAL);
    }

    private void dot(RowView row, int out) {
        for (int g = 0; g < weights.length; g++) {
            LaneDots.take(
                    row,
                    weights[g],
                    DoubleLanes.PAD + (out == Lanes.ON_V ? 0 : size),
                    2 * size,
                    features,
                    lanes.groups[g],
                    out);
        }
    }
}
