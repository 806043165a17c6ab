package dev.lockstep.internal.engine.layout;

import static dev.lockstep.internal.simd.Lanes.ROWS;
import static dev.lockstep.internal.simd.Lanes.WIDTH;
import static java.util.Objects.requireNonNull;

import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.DoubleDenseQuad;
import dev.lockstep.internal.simd.DoubleDenseRoom;
import dev.lockstep.internal.simd.DoubleTiles;
import dev.lockstep.internal.simd.Fma;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.Stripes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Many lanes on long dense rows. Each lane has a stripe of v and one of u with the features side by side, so no lane is idle.
 *
 * <p>The stripes outgrow the first cache, so a single step puts off what it can: v takes a row in the sweep for the next row's
 * dot, and u takes four rows at once. The strips add what is owed as they read, in the sweeps' own order, so no bit depends on
 * when it is settled.
 */
public final class StripedLayout extends BlockLayout {
    /** Shorter rows do not repay the sums across vectors. Longer ones are nearly always sparse, and the room would be wasted. */
    private static final int SHORTEST = 16 * WIDTH, LONGEST = 1 << 14;

    private static final int LONGEST_TILE = 256;

    private final int length = (features + WIDTH - 1) & -WIDTH;

    /** Four rows' tiles stay in the first cache while all stripes pass. Whole rows would come from the second each time. */
    private final int tile = (length / ((length - 1) / LONGEST_TILE + 1) + WIDTH - 1) & -WIDTH;

    /** The sweeps take two stripes at a time. */
    private final int stripes = (lanes.count + 1) & -2;

    /** Holds every v, every u, four slots for copies of rows, and a row of zeros. */
    private final DoubleDenseRoom room = DoubleDenseRoom.of((2 * stripes + ROWS + 1) * length);

    private final double[] w = room.array, totals;
    private final int zeros = slot(ROWS);

    /** For each lane, what it is owed of the row in each slot. */
    private final double[] toV = new double[ROWS * stripes], toU = new double[ROWS * stripes];

    private final int[] slots = new int[2 * ROWS];
    private final double[] sums = new double[Math.max(DoubleDenseQuad.SUMS, ROWS * stripes * WIDTH)];

    /** The slots that u is owed, and the one that v is: −1 for none. */
    private int owedToU, owedToV = -1;

    /** Shares the totals of the layout for sparse rows, and takes dense ones off it. */
    public StripedLayout(Layout sparse) {
        super(sparse.stepper, sparse.features);
        sparse.leavesDenseRows = true;
        totals = ((LazyStrip) sparse.strips[0]).totals;
        Arrays.setAll(strips, OwingStrip::new);
        Arrays.setAll(slots, i -> slot(i % ROWS));
    }

    public static boolean suits(int features) {
        return WIDTH > 1 && features >= SHORTEST && features <= LONGEST;
    }

    private int vAt(int lane) {
        return room.start + lane * length;
    }

    private int uAt(int lane) {
        return vAt(stripes + lane);
    }

    private int slot(int i) {
        return vAt(2 * stripes + i);
    }

    @Override
    public boolean tryStep(RowView row) {
        return !row.isSparse() && takes(row) && tryStep(row, dot(row));
    }

    /** Leaves the row in the next slot. */
    @Override
    public double dot(RowView row) {
        if (owedToU == ROWS) {
            settleU();
        }
        copy(row.doubles, row.floats, row.from, slot(owedToU), features);
        settleV(slot(owedToU));
        return lanes.first[Lanes.ON_V];
    }

    private void copy(double @Nullable [] doubles, float @Nullable [] floats, int from, int at, int count) {
        if (doubles != null) {
            System.arraycopy(doubles, from, w, at, count);
            return;
        }
        for (int j = 0; j < count; j++) {
            w[at + j] = requireNonNull(floats)[from + j];
        }
    }

    /** Also takes each lane's dot with a row. Every other time it goes backwards, and so starts on what is still in cache. */
    private void settleV(int next) {
        int owed = owedToV < 0 ? zeros : slot(owedToV), at = Math.max(0, owedToV), turn = owedToU & 1;
        for (int i = 0; i < stripes; i += 2) {
            int k = i + turn * (stripes - 2 - 2 * i);
            double ca = owedToV < 0 ? 0 : toV[ROWS * k + at], cb = owedToV < 0 ? 0 : toV[ROWS * (k + 1) + at];
            Stripes.SWEEPS.updateAndDot(w, vAt(k), vAt(k + 1), length, owed, ca, cb, next, sums);
            lanes.set(Lanes.ON_V, k, Stripes.SWEEPS.sum(sums, 0));
            lanes.set(Lanes.ON_V, k + 1, Stripes.SWEEPS.sum(sums, 1));
        }
        owedToV = -1;
    }

    private void settleU() {
        for (int i = 0; i < ROWS; i++) {
            slots[i] = i < owedToU ? slot(i) : zeros;
        }
        for (int from = 0; from < length; from += tile) {
            update(uAt(0), from, toU);
        }
        Arrays.fill(toU, 0);
        owedToU = 0;
    }

    private void update(int first, int from, double[] moves) {
        int n = Math.min(tile, length - from);
        for (int k = 0, at = first + from; k < stripes; k += 2, at += 2 * length) {
            Stripes.SWEEPS.update(w, at, at + length, n, slots, from, moves, ROWS * k);
        }
    }

    private void settle() {
        if (owedToV >= 0) {
            settleV(zeros);
        }
        if (owedToU > 0) {
            settleU();
        }
    }

    @Override
    public boolean tryStep(RowView row, double dot) {
        if (!stepper.tryStep(row.label, row.weight)) {
            return false;
        }
        noteMoves(0, owedToU);
        owedToV = owedToU++;
        return true;
    }

    private void noteMoves(int rowOfBlock, int slot) {
        int c = Lanes.MOVES + 2 * rowOfBlock * WIDTH;
        for (int k = 0; k < lanes.count; k++) {
            toV[ROWS * k + slot] = lanes.get(c, k);
            toU[ROWS * k + slot] = lanes.get(c + lanes.groupSize, k);
        }
    }

    @Override
    public void dot3(RowView row) {
        settle();
        dot(row);
        for (int k = 0; k < lanes.count; k++) {
            lanes.set(Lanes.ON_U, k, DoubleTiles.dot(w, slot(0), w, uAt(k), length));
        }
        LaneDots.takeAll(row, totals, 0, lanes.count, features, lanes, Lanes.ON_TOTAL);
    }

    @Override
    public int run(Block rows, int from, int to, RowView view) {
        if (rows.outside != null || to - from < 2 * ROWS) {
            while (from < to && tryStep(rows.load(from, view))) {
                from++;
            }
            return from;
        }
        settle();
        return inFours(rows, from, to, view, Double.MAX_VALUE);
    }

    /** The rows that are owed are still in their slots, but one that was left out stands in by the first, with no move. */
    @Override
    void sweepFour(Block rows) {
        for (int i = 0; i < ROWS; i++) {
            slots[i] = slot(starts[i] == starts[0] ? 0 : i);
            noteMoves(i, i);
        }
        Arrays.fill(sums, 0);
        for (int from = 0; from < length; from += tile) {
            sweepTile(rows, from, Math.min(tile, length - from));
        }
        Arrays.fill(toU, 0);
        for (int k = 0; k < stripes; k++) {
            for (int i = 0; i < ROWS; i++) {
                lanes.set(Lanes.ON_V + i * WIDTH, k, Stripes.SWEEPS.sum(sums, ROWS * k + i));
            }
        }
        DoubleDenseQuad.SWEEPS.addProducts(w, slots, 0, length, sums, products);
    }

    private void sweepTile(Block rows, int from, int n) {
        update(uAt(0), from, toU);
        update(vAt(0), from, toV);
        for (int i = 0; i < ROWS; i++) {
            copy(rows.doubles, rows.floats, starts[ROWS + i] + from, slot(i) + from, Math.min(n, features - from));
        }
        for (int k = stripes - 2; k >= 0; k -= 2) {
            Stripes.SWEEPS.dot(w, vAt(k) + from, vAt(k + 1) + from, n, slot(0) + from, length, sums, ROWS * k * WIDTH);
        }
    }

    /** A move that has overflowed, times the padding's zeros, would stay there as NaN. */
    @Override
    public void totalsChanged() {
        for (int k = 0; k < 2 * stripes; k++) {
            Arrays.fill(w, vAt(k) + features, vAt(k + 1), 0);
        }
    }

    private final class OwingStrip extends LazyStrip {
        private final int lane;

        OwingStrip(int lane) {
            super(vAt(lane), 1, stripes * length, StripedLayout.this.totals, lane, StripedLayout.this.lanes.count);
            this.lane = lane;
            in(w, w);
        }

        @Override
        public double v(int j) {
            return owedToV < 0 ? super.v(j) : Fma.of(w[slot(owedToV) + j], toV[ROWS * lane + owedToV], super.v(j));
        }

        @Override
        public double u(int j) {
            double u = super.u(j);
            for (int i = 0; i < owedToU; i++) {
                u = Fma.of(w[slot(i) + j], toU[ROWS * lane + i], u);
            }
            return u;
        }

        @Override
        void set(int j, double newV, double newU, double newTotal) {
            settle();
            super.set(j, newV, newU, newTotal);
        }
    }
}
