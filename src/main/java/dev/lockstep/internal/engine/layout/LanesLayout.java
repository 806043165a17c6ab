package dev.lockstep.internal.engine.layout;

import static dev.lockstep.internal.simd.DoubleTiles.TILE;
import static dev.lockstep.internal.simd.Lanes.ROWS;
import static dev.lockstep.internal.simd.Lanes.WIDTH;
import static java.util.Objects.requireNonNull;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.engine.rule.Stepper;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.DoubleLanesBlock;
import dev.lockstep.internal.simd.DoubleProducts;
import dev.lockstep.internal.simd.DoubleSlice;
import dev.lockstep.internal.simd.FloatLanesBlock;
import dev.lockstep.internal.simd.FloatProducts;
import dev.lockstep.internal.simd.Lanes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Several lanes, vectorized across the lanes. One layout, in double, serves every kind of row. */
class LanesLayout extends Layout {
    /**
     * A dot product of float rows errs by up to 2⁻¹⁴⁹ when it underflows, and the score by γw times that. So γw is
     * bounded.
     */
    private static final double LARGEST_GAIN_ON_FLOAT_PRODUCTS = 0x1p90;

    final double[] totals;
    final double[] w;

    /** The range of {@link #w} that holds the weights. */
    final int first, length;

    final int size = lanes.groupSize;

    /**
     * The distances from one feature's v and u to the next feature's, and from one group's to the next group's. Chains
     * keep a group's features together, for sweeps over dense blocks. Classes keep a feature's groups together, so that
     * an entry of a sparse row touches only one page.
     */
    final int stride, groupGap;

    private final LaneSweeps sweeps;

    /** Whether float rows may go in blocks, whose products are taken in float. */
    private final boolean floatBlocks;

    /**
     * The offsets of the four rows whose updates are pending, and then of the next four. {@code products} has the
     * pairwise dot products of the latter.
     */
    private final int[] starts = new int[2 * ROWS];

    private final double[] products = new double[6], sums = new double[6 * WIDTH];
    private final float[] floatSums = new float[12 * WIDTH];

    /**
     * Reuses the arrays of a spare layout if they fit. The lane states must then be started. Lanes that never fold all
     * share one total of 0.
     */
    LanesLayout(Stepper stepper, int features, Precision precision, @Nullable Layout spare, boolean folds) {
        super(stepper, features);
        floatBlocks = precision == Precision.FLOAT;
        boolean classes = stepper.rule.classes() > 1;
        stride = 2 * size * (classes ? lanes.groups.length : 1);
        groupGap = 2 * size * (classes ? 1 : features);
        sweeps = LaneSweeps.of(classes ? lanes.groups.length : 1);
        LanesLayout old = classes
                        && spare instanceof LanesLayout other
                        && other.features == features
                        && other.lanes.count == lanes.count
                ? other
                : null;
        // A spare vector at the end lets a load start at the last u, or the last total.
        length = 2 * size * lanes.groups.length * features + WIDTH;
        DoubleSlice slice = old == null ? DoubleSlice.of(length, 0) : null;
        w = slice != null ? slice.array : requireNonNull(old).w;
        first = slice != null ? slice.start : requireNonNull(old).first;
        totals = old != null ? old.totals : new double[(folds ? features * lanes.count : 0) + WIDTH];
        for (int k = 0; k < lanes.count; k++) {
            laneStates[k] = new LazyLaneState(
                            first + k / size * groupGap + k % size,
                            stride,
                            size,
                            totals,
                            folds ? k : 0,
                            folds ? lanes.count : 0)
                    .in(w);
        }
    }

    @Override
    public void dot(RowView row) {
        dot(row, first, Lanes.ON_V);
    }

    @Override
    public void dot3(RowView row) {
        dot(row, first, Lanes.ON_V);
        dot(row, first + size, Lanes.ON_U);
        dotTotals(row);
    }

    /** The last sweep may overlap the one before it, and recompute some groups. */
    void dot(RowView row, int start, int out) {
        for (int next = 0; next < lanes.groups.length; next += sweeps.groups()) {
            int g = Math.min(next, lanes.groups.length - sweeps.groups());
            sweeps.dot(row, w, start + g * groupGap, stride, features, lanes.groups, g, out);
        }
    }

    void dotTotals(RowView row) {
        for (int g = 0; g < lanes.groups.length; g++) {
            LaneSweeps.ONE_GROUP.dot(row, totals, g * WIDTH, lanes.count, features, lanes.groups, g, Lanes.ON_TOTAL);
        }
    }

    @Override
    public boolean finishStep(RowView row) {
        if (!stepper.tryStep(row.label, row.weight)) {
            return false;
        }
        update(row);
        return true;
    }

    /** Applies the update of the step that the stepper has just taken. */
    public void update(RowView row) {
        for (int g = 0, start = first; g < lanes.groups.length; g++, start += groupGap) {
            LaneSweeps.update(row, w, start, stride, lanes.groups[g], size);
        }
    }

    @Override
    public int run(Block rows, int row, int to, RowView view) {
        boolean inBlocks =
                !rows.isSparse() && rows.external == null && stride == 2 * size && (rows.floats == null || floatBlocks);
        return inBlocks ? inFours(rows, row, to, view) : super.run(rows, row, to, view);
    }

    /**
     * One sweep applies a block's updates while it takes the next block's dot products. The products between the rows
     * of a block correct each score for the earlier updates in that block. A row's update is applied only after its
     * scalar step, as even zero times a NaN would corrupt the weights. After that it is always applied, even if a
     * user's loss throws.
     */
    private int inFours(Block rows, int row, int to, RowView view) {
        double heaviest = rows.floats == null ? Double.MAX_VALUE : LARGEST_GAIN_ON_FLOAT_PRODUCTS / stepper.largestStep;
        dot(rows.load(row, view));
        if (!stepper.tryStep(view.label, view.weight)) {
            return row;
        }
        int pending = 1;
        Arrays.fill(starts, rows.from(row++));
        try {
            while (row < to) {
                for (int slot = 0; slot < ROWS; slot++) {
                    starts[ROWS + slot] = rows.from(Math.min(row + slot, to - 1));
                }
                sweep(rows, pending);
                for (pending = 0; pending < ROWS && row < to; starts[pending++] = rows.from(row++)) {
                    double weight = rows.weight(row);
                    if (weight > heaviest || !stepper.tryStep(pending, products, rows.labels[row], weight)) {
                        return row;
                    }
                }
            }
        } finally {
            if (pending > 0) {
                sweep(rows, pending);
            }
        }
        return row;
    }

    /**
     * The first group's sweep overlaps the rows' cache misses with its work. The other groups, and the products, find
     * the tile in cache.
     */
    private void sweep(Block rows, int pending) {
        for (int g = 0; pending < ROWS && g < lanes.groups.length; g++) {
            Arrays.fill(starts, pending, ROWS, starts[0]);
            Arrays.fill(lanes.groups[g], Lanes.COEFFS + 2 * pending * WIDTH, lanes.first.length, 0);
        }
        Arrays.fill(products, 0);
        for (int at = 0; at == 0 || at < features; at += TILE) {
            int end = Math.min(at + TILE, features);
            if (rows.doubles != null) {
                for (int g = 0; g < lanes.groups.length; g++) {
                    DoubleLanesBlock.SWEEPS.updateAndDot(
                            rows.doubles, starts, at, end, w, first + g * groupGap, lanes.groups[g], size);
                }
                DoubleProducts.SWEEPS.addTo(products, rows.doubles, starts, at, end - at, sums);
            } else {
                float[] x = requireNonNull(rows.floats);
                for (int g = 0; g < lanes.groups.length; g++) {
                    FloatLanesBlock.SWEEPS.updateAndDot(
                            x, starts, at, end, w, first + g * groupGap, lanes.groups[g], size);
                }
                FloatProducts.SWEEPS.addTo(products, x, starts, at, end - at, floatSums);
            }
        }
    }
}
