package dev.lockstep.internal.engine.layout;

import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.Clones;
import dev.lockstep.internal.simd.DoubleLanes;
import dev.lockstep.internal.simd.FloatLanes;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.OnesLanes;

/**
 * The sweeps of {@link DoubleLanes} for a row with any kind of values. Its dot product takes {@code groups} groups at
 * once.
 */
public record LaneSweeps(int groups, DoubleLanes doubles, FloatLanes floats, OnesLanes ones) {
    static final LaneSweeps ONE_GROUP = new LaneSweeps(1, DoubleLanes.SWEEPS, FloatLanes.SWEEPS, OnesLanes.SWEEPS);

    /** Returns the sweeps that cover this many groups in the fewest passes over a row. */
    public static LaneSweeps of(int allGroups) {
        int sweeps = (allGroups - 1) / DoubleLanes.MOST_GROUPS + 1, groups = (allGroups - 1) / sweeps + 1;
        return groups == 1 || Lanes.WIDTH == 1
                ? ONE_GROUP
                : new LaneSweeps(
                        groups,
                        Clones.of(DoubleLanes.class, groups),
                        Clones.of(FloatLanes.class, groups),
                        Clones.of(OnesLanes.class, groups));
    }

    void dot(RowView row, double[] w, int start, int stride, int features, double[][] scalars, int g, int out) {
        if (row.doubles != null) {
            doubles.dot(row.indices, row.doubles, row.from, row.to, w, start, stride, features, scalars, g, out);
        } else if (row.floats != null) {
            floats.dot(row.indices, row.floats, row.from, row.to, w, start, stride, features, scalars, g, out);
        } else {
            ones.dot(row.indices, row.from, row.to, w, start, stride, features, scalars, g, out);
        }
    }

    static void update(RowView row, double[] w, int start, int stride, double[] s, int size) {
        if (row.doubles != null) {
            DoubleLanes.SWEEPS.update(row.indices, row.doubles, row.from, row.to, w, start, stride, s, size);
        } else if (row.floats != null) {
            FloatLanes.SWEEPS.update(row.indices, row.floats, row.from, row.to, w, start, stride, s, size);
        } else {
            OnesLanes.SWEEPS.update(row.indices, row.from, row.to, w, start, stride, s, size);
        }
    }
}
