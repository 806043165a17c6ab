package dev.lockstep.internal.simd;

import java.util.Arrays;
import jdk.incubator.vector.DoubleVector;

/**
 * Stands for the sum of a vector's lanes in a sweep's source. The build writes out each call as a tree of additions, so that no vector is passed
 * to a method. The order is fixed, whereas that of {@code reduceLanes} changes when C2 takes over.
 */
final class LaneSumSimd {
    private LaneSumSimd() {}

    /**
     * By {@code lane(i)}. Before JDK 25 that boxes if C2 reaches its limit of nodes just there. So it may come only early in a method, and not in one
     * that is {@link Inlined}.
     */
    static double sumLanes(DoubleVector lanes) {
        return sumLanes(lanes.toArray(), 0);
    }

    /** For a vector that has been stored. This is slower, and safe anywhere. */
    static double sumLanes(double[] lanes, int at) {
        return Arrays.stream(lanes, at, at + Lanes.WIDTH).sum();
    }
}
