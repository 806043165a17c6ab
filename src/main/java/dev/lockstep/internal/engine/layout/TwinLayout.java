package dev.lockstep.internal.engine.layout;

import static dev.lockstep.internal.simd.Lanes.C;
import static dev.lockstep.internal.simd.Lanes.E;
import static dev.lockstep.internal.simd.Lanes.ON_V;
import static dev.lockstep.internal.simd.TwinStep.Q;

import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.DoubleDensePair;
import dev.lockstep.internal.simd.DoubleDenseRow;
import dev.lockstep.internal.simd.DoubleDenseWeights;
import dev.lockstep.internal.simd.Lanes;
import org.jspecify.annotations.Nullable;

/** The two lanes of one accelerated chain, for dense rows. They would leave most of a vector idle, so each lies as a lone lane does. */
public final class TwinLayout extends Layout {
    /** Up to so many vectors, a pair's six sums across lanes cost more than its sweeps save. */
    private static final int SHORT_ROW = 8;

    private final DoubleDenseWeights a = new DoubleDenseWeights(features), q = new DoubleDenseWeights(features);
    private final double[] totalOfA = new double[features], totalOfQ = new double[features];
    private final double[] s = lanes.first, t = lanes.groups[lanes.groups.length - 1];
    private final DoubleDenseRow one = DoubleDenseRow.of(a);
    private final DoubleDensePair pair = DoubleDensePair.of(a);

    /** Holds a row of floats. */
    private final double[] converted = new double[features];

    /** Takes the dense rows off a layout of the same lanes. */
    public TwinLayout(Layout sparse) {
        super(sparse.stepper, sparse.features);
        sparse.leavesDenseRows = true;
        strips[0] = DoubleDenseLayout.stripOf(a, totalOfA);
        strips[1] = DoubleDenseLayout.stripOf(q, totalOfQ);
    }

    @Override
    public int run(Block rows, int row, int to, RowView view) {
        if (rows.doubles == null || rows.outside != null || features >= DoubleDensePair.LONGEST) {
            while (row < to && tryStep(rows.load(row, view))) {
                row++;
            }
            return row;
        }
        double[] x = rows.doubles;
        if (a.vectors() <= SHORT_ROW) {
            while (row < to && tryStep(x, rows.from(row), rows.labels[row], rows.weight(row))) {
                row++;
            }
            return row;
        }
        return tryStep(one.dotWithTwin(x, rows.from(row), a, stepper.steps(), q), 0, rows, row)
                ? inPairs(rows, x, row + 1, to)
                : row;
    }

    /** As in {@link DoubleDenseLayout}, with a sweep for each lane. The row before {@code row} is owed its update. */
    private int inPairs(Block rows, double[] x, int row, int to) {
        int first = rows.from(row - 1), second = first;
        double ca = s[C], ea = s[E], cq = t[C + Q], eq = t[E + Q];
        s[C] = s[E] = t[C + Q] = t[E + Q] = 0;
        while (true) {
            int next = row < to ? rows.from(row) : first, after = row + 1 < to ? rows.from(row + 1) : next;
            double onA = pair.updateAndDot(x, first, second, next, after, ca, ea, s[C], s[E], a);
            double onQ = pair.updateAndDot(x, first, second, next, after, cq, eq, t[C + Q], t[E + Q], q);
            if (row == to || !tryStep(onA, onQ, rows, row)) {
                return row;
            }
            first = second = next;
            ca = s[C];
            ea = s[E];
            cq = t[C + Q];
            eq = t[E + Q];
            if (++row < to && tryStep(a.sum(0) + ca * a.sum(1), q.sum(0) + cq * q.sum(1), rows, row)) {
                second = after;
                row++;
            } else {
                s[C] = s[E] = t[C + Q] = t[E + Q] = 0;
                to = row;
            }
        }
    }

    private boolean tryStep(double onA, double onQ, Block rows, int row) {
        return stepper.tryTwinStep(s, t, onA, onQ, rows.labels[row], rows.weight(row));
    }

    @Override
    public boolean tryStep(RowView row) {
        return !row.isSparse() && takes(row) && tryStep(values(row), start(row), row.label, row.weight);
    }

    @Override
    public boolean tryStep(int @Nullable [] indices, double[] values, double label) {
        return indices == null && values.length == features && tryStep(values, 0, label, 1);
    }

    /** The score needs only ⟨x, A + kq⟩, which takes one sum across a vector where two products would take two. */
    private boolean tryStep(double[] x, int at, double label, double weight) {
        return tryStep(x, at, one.dotWithTwin(x, at, a, stepper.steps(), q), 0, label, weight);
    }

    @Override
    public boolean tryStep(RowView row, double dot) {
        return tryStep(values(row), start(row), dot, t[ON_V + Q], row.label, row.weight);
    }

    private boolean tryStep(double[] x, int at, double onA, double onQ, double label, double weight) {
        if (!stepper.tryTwinStep(s, t, onA, onQ, label, weight)) {
            return false;
        }
        // The estimate is the sum of both lanes' averages, so one u can take both their parts.
        one.updateWithTwin(x, at, s[C], s[E] + t[E + Q], a, t[C + Q], q);
        return true;
    }

    @Override
    public double dot(RowView row) {
        double[] x = values(row);
        t[ON_V + Q] = one.dot(x, start(row), q);
        return one.dot(x, start(row), a);
    }

    @Override
    public void dot3(RowView row) {
        double[] x = values(row);
        one.dot3(x, start(row), q, totalOfQ, s);
        setDots(1, s[ON_V], s[Lanes.ON_U], s[Lanes.ON_TOTAL]);
        one.dot3(x, start(row), a, totalOfA, s);
    }

    private double[] values(RowView row) {
        if (row.doubles != null) {
            return row.doubles;
        }
        for (int j = 0; j < features; j++) {
            converted[j] = row.value(row.from + j);
        }
        return converted;
    }

    private static int start(RowView row) {
        return row.doubles != null ? row.from : 0;
    }

    @Override
    public void totalsChanged() {
        a.clearSharedLanes();
        q.clearSharedLanes();
    }
}
