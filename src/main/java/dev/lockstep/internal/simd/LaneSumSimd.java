package dev.lockstep.internal.simd;

import java.util.Arrays;
import jdk.incubator.vector.DoubleVector;

/**
 * A placeholder for a horizontal sum in a sweep's source. The build expands each call into a tree of additions, so that
 * no vector is passed to a method. The order is fixed, whereas that of {@code reduceLanes} changes once C2 has compiled
 * the code.
 */
final class LaneSumSimd {
    private LaneSumSimd() {}

    /**
     * Expands to calls of {@code lane(i)}. Before JDK 25 that boxes if C2 reaches its node limit just there. So use it
     * only early in a method, and not in one that is {@link Inlined}.
     */
    static double sumLanes(DoubleVector lanes) {
        return sumLanes(lanes.toArray(), 0);
    }

    /** Sums a vector that has been stored to an array. This is slower, but safe anywhere. */
    static double sumLanes(double[] lanes, int at) {
        return Arrays.stream(lanes, at, at + Lanes.WIDTH).sum();
    }
}
