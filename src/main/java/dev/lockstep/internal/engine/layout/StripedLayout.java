package dev.lockstep.internal.engine.layout;

import static dev.lockstep.internal.simd.Lanes.ROWS;
import static dev.lockstep.internal.simd.Lanes.WIDTH;
import static java.util.Objects.requireNonNull;

import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.DoubleSlice;
import dev.lockstep.internal.simd.DoubleTiles;
import dev.lockstep.internal.simd.Fma;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.MixedTiles;
import dev.lockstep.internal.simd.Stripes;
import java.util.Arrays;

/**
 * Many lanes on long dense rows. Each lane has a stripe of v and one of u, which are vectorized across features, so no
 * vector lane is idle.
 *
 * <p>The stripes outgrow the L1 cache, so a step defers its updates: v gets a row's update in the sweep for the next
 * row's dot product, and u gets those of four rows at once. The lane states add the pending updates as they read, in
 * the sweeps' own order, so no bit depends on when they are applied.
 * Interleaving v and u, and deferring four updates of v too, were no faster.
 */
public final class StripedLayout extends Layout {
    /**
     * Shorter rows do not repay the horizontal sums. Longer ones are nearly always sparse, and the memory would be
     * wasted.
     */
    private static final int SHORTEST = 16 * WIDTH, LONGEST = 1 << 14;

    private final int length = (features + WIDTH - 1) & -WIDTH;

    /** The sweeps take two stripes at a time. */
    private final int stripes = (lanes.count + 1) & -2;

    /** Holds every v, every u, four slots for copies of rows, and a row of zeros. */
    private final DoubleSlice slice = DoubleSlice.of((2 * stripes + ROWS + 1) * length, 0);

    private final double[] w = slice.array;
    private final LanesLayout sparse;
    private final int zeros = slot(ROWS);

    /** For each lane, the pending coefficient of the row in each slot. */
    private final double[] toV = new double[ROWS * stripes], toU = new double[ROWS * stripes];

    private final int[] slots = new int[ROWS];
    private final double[] sums = new double[2];

    /** The number of slots whose updates are pending for u; and the one slot that is pending for v, or −1. */
    private int pendingForU, pendingForV = -1;

    /** Takes over the dense rows from the layout for sparse rows, and shares its totals. */
    StripedLayout(LanesLayout sparse) {
        super(sparse.stepper, sparse.features);
        this.sparse = sparse;
        takesSparse = sparse.takesDense = false;
        Arrays.setAll(laneStates, DeferredLaneState::new);
    }

    public static boolean suits(int features) {
        return WIDTH > 1 && features >= SHORTEST && features <= LONGEST;
    }

    private int vAt(int lane) {
        return slice.start + lane * length;
    }

    private int uAt(int lane) {
        return vAt(stripes + lane);
    }

    private int slot(int i) {
        return vAt(2 * stripes + i);
    }

    /** Leaves the row in the next slot. */
    @Override
    public void dot(RowView row) {
        if (pendingForU == ROWS) {
            applyToU();
        }
        int at = slot(pendingForU);
        if (row.doubles != null) {
            System.arraycopy(row.doubles, row.from, w, at, features);
        } else {
            Arrays.fill(w, at, at + features, 0);
            MixedTiles.axpy(requireNonNull(row.floats), row.from, 1, w, at, features);
        }
        applyToV(at);
    }

    /**
     * Applies the pending update to v, and takes each lane's dot product with the row at {@code next}. Every other call
     * goes backwards, and so starts on what is still in cache.
     */
    private void applyToV(int next) {
        int pending = pendingForV < 0 ? zeros : slot(pendingForV),
                at = Math.max(0, pendingForV),
                backwards = pendingForU & 1;
        for (int i = 0; i < stripes; i += 2) {
            int k = i + backwards * (stripes - 2 - 2 * i);
            double ca = pendingForV < 0 ? 0 : toV[ROWS * k + at], cb = pendingForV < 0 ? 0 : toV[ROWS * (k + 1) + at];
            Stripes.SWEEPS.updateAndDot(w, vAt(k), vAt(k + 1), length, pending, ca, cb, next, sums);
            lanes.set(Lanes.ON_V, k, sums[0]);
            lanes.set(Lanes.ON_V, k + 1, sums[1]);
        }
        pendingForV = -1;
    }

    private void applyToU() {
        for (int i = 0; i < ROWS; i++) {
            slots[i] = i < pendingForU ? slot(i) : zeros;
        }
        for (int k = 0; k < stripes; k += 2) {
            Stripes.SWEEPS.update(w, uAt(k), uAt(k + 1), length, slots, toU, ROWS * k);
        }
        Arrays.fill(toU, 0);
        pendingForU = 0;
    }

    private void applyPending() {
        if (pendingForV >= 0) {
            applyToV(zeros);
        }
        if (pendingForU > 0) {
            applyToU();
        }
    }

    @Override
    public boolean finishStep(RowView row) {
        if (!stepper.tryStep(row.label, row.weight)) {
            return false;
        }
        for (int k = 0; k < lanes.count; k++) {
            toV[ROWS * k + pendingForU] = lanes.get(Lanes.COEFFS, k);
            toU[ROWS * k + pendingForU] = lanes.get(Lanes.COEFFS + lanes.groupSize, k);
        }
        pendingForV = pendingForU++;
        return true;
    }

    @Override
    public void dot3(RowView row) {
        applyPending();
        dot(row);
        for (int k = 0; k < lanes.count; k++) {
            lanes.set(Lanes.ON_U, k, DoubleTiles.dot(w, slot(0), w, uAt(k), length));
        }
        sparse.dotTotals(row);
    }

    /** Clears the padding, where an infinite coefficient times zero would have left NaN. */
    @Override
    public void totalsChanged() {
        for (int k = 0; k < 2 * stripes; k++) {
            Arrays.fill(w, vAt(k) + features, vAt(k + 1), 0);
        }
    }

    private final class DeferredLaneState extends LazyLaneState {
        private final int lane;

        DeferredLaneState(int lane) {
            super(vAt(lane), 1, stripes * length, sparse.totals, lane, StripedLayout.this.lanes.count);
            this.lane = lane;
            in(w);
        }

        @Override
        public double v(int j) {
            return pendingForV < 0
                    ? super.v(j)
                    : Fma.of(w[slot(pendingForV) + j], toV[ROWS * lane + pendingForV], super.v(j));
        }

        @Override
        public double u(int j) {
            double u = super.u(j);
            for (int i = 0; i < pendingForU; i++) {
                u = Fma.of(w[slot(i) + j], toU[ROWS * lane + i], u);
            }
            return u;
        }

        @Override
        void set(int j, double newV, double newU, double newTotal) {
            applyPending();
            super.set(j, newV, newU, newTotal);
        }
    }
}
