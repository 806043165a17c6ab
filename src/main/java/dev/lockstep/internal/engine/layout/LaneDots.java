package dev.lockstep.internal.engine.layout;

import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.DoubleLanes;
import dev.lockstep.internal.simd.FloatLanes;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.OnesLanes;

/** A row's products with a vector of lanes at a time, whatever kind of values it has. */
final class LaneDots {
    private LaneDots() {}

    /** See {@link DoubleLanes#dot}. */
    static void take(RowView row, double[] w, int start, int stride, int features, double[] s, int out) {
        if (row.doubles != null) {
            DoubleLanes.SWEEPS.dot(row.indices, row.doubles, row.from, row.to, w, start, stride, features, s, out);
        } else if (row.floats != null) {
            FloatLanes.SWEEPS.dot(row.indices, row.floats, row.from, row.to, w, start, stride, features, s, out);
        } else {
            OnesLanes.SWEEPS.dot(row.indices, row.from, row.to, w, start, stride, features, s, out);
        }
    }

    /** The same for all groups, where a feature has all its lanes side by side. */
    static void takeAll(RowView row, double[] w, int start, int stride, int features, Lanes lanes, int out) {
        for (int g = 0; g < lanes.groups.length; g++) {
            take(row, w, start + g * Lanes.WIDTH, stride, features, lanes.groups[g], out);
        }
    }

    /** Returns zeros for the lanes' totals, which lie so. A spare vector lets one start at the last. */
    static double[] newTotals(int features, Lanes lanes) {
        return new double[features * lanes.count + Lanes.WIDTH];
    }
}
