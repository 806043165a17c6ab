package dev.lockstep.internal.engine.layout;

import static dev.lockstep.internal.simd.DoubleLanes.PAD;
import static dev.lockstep.internal.simd.Lanes.WIDTH;

import dev.lockstep.internal.engine.rule.Stepper;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.DoubleSparseRuns;
import dev.lockstep.internal.simd.FloatSparseRuns;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.OnesSparseRuns;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * More lanes than a vector has. A feature's v of all lanes, and then their u, lie in one run with no gap, so a sparse row meets
 * the fewest cache lines, and one page for each entry. Waiting for those is most of a step.
 */
public final class PackedLayout extends Layout {
    /** One sweep takes so much of a run. */
    private static final int PART = DoubleSparseRuns.MOST_VECTORS * WIDTH;

    /** A row's longer runs would leave the cache again before their update. */
    private static final int LONGEST_READ_AHEAD = 256;

    private final int stride = (2 * lanes.count + WIDTH - 1) & -WIDTH, ofV = (lanes.count + WIDTH - 1) & -WIDTH;
    private final double[] weights, totals;

    /** Runs of each lane's ⟨x, v⟩ and then ⟨x, u⟩; and of its c and then e. */
    private final double[] dots = new double[stride + PART], moves = new double[stride + PART];

    /** Beyond the caches a step's dot takes in u too, in place of a prefetch, so that all the misses overlap. */
    private final int read;

    /** Takes over the arrays of a spare layout if they fit. The strips must then be started. */
    public PackedLayout(Stepper stepper, int features, @Nullable Layout spare) {
        super(stepper, features);
        PackedLayout old =
                spare instanceof PackedLayout packed && spare.features == features && spare.lanes.count == lanes.count
                        ? packed
                        : null;
        weights = old != null ? old.weights : new double[PAD + features * stride];
        totals = old != null ? old.totals : LaneDots.newTotals(features, lanes);
        read = Lookahead.pays(weights) && stride <= LONGEST_READ_AHEAD ? stride : ofV;
        for (int k = 0; k < lanes.count; k++) {
            strips[k] = new LazyStrip(PAD + k, stride, lanes.count, totals, k, lanes.count).in(weights, weights);
        }
    }

    /** A loop of its own, as C2 may box where one call site meets several layouts. */
    @Override
    public int run(Block rows, int row, int to, RowView view) {
        while (row < to && tryStep(rows.load(row, view))) {
            row++;
        }
        return row;
    }

    @Override
    public boolean tryStep(RowView row) {
        return takes(row) && tryStep(row, dot(row));
    }

    @Override
    public double dot(RowView row) {
        takeDots(row, isAveraging() ? read : ofV);
        return lanes.first[Lanes.ON_V];
    }

    @Override
    public void dot3(RowView row) {
        takeDots(row, stride);
        spread(lanes.count, Lanes.ON_U);
        LaneDots.takeAll(row, totals, 0, lanes.count, features, lanes, Lanes.ON_TOTAL);
    }

    /** Until the average starts, P is 0 and u stands still. */
    private boolean isAveraging() {
        return lanes.first[Lanes.WEIGHT_SUM] != 0;
    }

    private void takeDots(RowView row, int length) {
        for (int at = 0; at < length; at += PART) {
            if (!dot(row, at, Math.min(PART, length - at) / WIDTH)) {
                Arrays.fill(dots, Double.NaN);
            }
        }
        spread(0, Lanes.ON_V);
    }

    private boolean dot(RowView row, int at, int vectors) {
        if (row.doubles != null) {
            return DoubleSparseRuns.of(vectors)
                    .dot(row.indices, row.doubles, row.from, row.to, weights, PAD + at, stride, features, dots, at);
        }
        return row.floats != null
                ? FloatSparseRuns.of(vectors)
                        .dot(row.indices, row.floats, row.from, row.to, weights, PAD + at, stride, features, dots, at)
                : OnesSparseRuns.of(vectors)
                        .dot(row.indices, row.from, row.to, weights, PAD + at, stride, features, dots, at);
    }

    /** Hands the dots from one on to the lanes. Idle ones keep their zeros. */
    private void spread(int first, int quantity) {
        for (int g = 0; g < lanes.groups.length; g++) {
            System.arraycopy(dots, first + g * WIDTH, lanes.groups[g], quantity, live(g));
        }
    }

    private int live(int group) {
        return Math.min(WIDTH, lanes.count - group * WIDTH);
    }

    @Override
    public boolean tryStep(RowView row, double dot) {
        int length = isAveraging() ? stride : ofV;
        if (!stepper.tryStep(row.label, row.weight)) {
            return false;
        }
        for (int g = 0; g < lanes.groups.length; g++) {
            System.arraycopy(lanes.groups[g], Lanes.C, moves, g * WIDTH, live(g));
            System.arraycopy(lanes.groups[g], Lanes.E, moves, lanes.count + g * WIDTH, live(g));
        }
        for (int at = 0; at < length; at += PART) {
            add(row, at, Math.min(PART, length - at) / WIDTH);
        }
        return true;
    }

    private void add(RowView row, int at, int vectors) {
        if (row.doubles != null) {
            DoubleSparseRuns.of(vectors)
                    .add(row.indices, row.doubles, row.from, row.to, weights, PAD + at, stride, moves, at);
        } else if (row.floats != null) {
            FloatSparseRuns.of(vectors)
                    .add(row.indices, row.floats, row.from, row.to, weights, PAD + at, stride, moves, at);
        } else {
            OnesSparseRuns.of(vectors).add(row.indices, row.from, row.to, weights, PAD + at, stride, moves, at);
        }
    }
}
