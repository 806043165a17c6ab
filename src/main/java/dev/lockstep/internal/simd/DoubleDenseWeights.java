package dev.lockstep.internal.simd;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A lone lane's v and u, laid out for the dense sweeps. A row's last vector overlaps the one before it, but here it has a
 * slot of its own, so that all slots are aligned and no load spans two stores. Its shared lanes hold nothing of use.
 */
public final class DoubleDenseWeights {
    /** The elements in a vector; 1 on the scalar back end. */
    public static final int L = Math.max(1, Platform.current().bits() / Byte.SIZE / Double.BYTES);

    /**
     * So far before v is room for three vectors of a sweep's sums, which are read back soonest from a whole line. The vector
     * just before v has zeros in the shared lanes, and ones in the others.
     */
    static final int SUMS = 4 * Math.max(L, 64 / Double.BYTES);

    public final int features;

    /** Whether the rows fill a vector. If not, v and u are plain arrays of their own, and scalar code runs. */
    public final boolean inVectors;

    /** One array where the rows are in vectors. */
    public final double[] v, u;

    /** Where v and u start; the first feature of the last slot; and how many lanes come before it there. */
    public final int vAt, uAt, tail, shared;

    @SuppressWarnings({"UnusedVariable", "FieldCanBeLocal"}) // It keeps the slab counted.
    private final @Nullable DoubleDenseRoom room;

    public DoubleDenseWeights(int features) {
        this.features = features;
        inVectors = L > 1 && features >= L;
        tail = inVectors ? (features - 1) & -L : features;
        shared = inVectors ? tail + L - features : 0;
        room = inVectors ? DoubleDenseRoom.of(SUMS + 2 * (tail + L)) : null;
        vAt = SUMS + (room != null ? room.start : 0);
        uAt = inVectors ? vAt + tail + L : vAt;
        v = room != null ? room.array : new double[SUMS + features];
        u = inVectors ? v : new double[v.length];
        Arrays.fill(v, vAt - L + shared, vAt, 1);
    }

    /** The k-th number that a sweep has left. */
    public double sum(int k) {
        return v[vAt - SUMS + k];
    }

    public int vectors() {
        return tail / L + 1;
    }

    /** The shared lanes take every update and no fold, so they could overflow, and even zero times infinity is NaN. */
    public void clearSharedLanes() {
        Arrays.fill(v, vAt + tail, vAt + tail + shared, 0);
        Arrays.fill(u, uAt + tail, uAt + tail + shared, 0);
    }
}
