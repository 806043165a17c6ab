package dev.lockstep.internal.engine.layout;

import dev.lockstep.internal.simd.Scalars;

/**
 * The scalars that change with each step and are needed to read a lane's estimate. A saved copy reads the estimate as
 * it was then.
 */
public final class ScalarSnapshot {
    /** σ, the lane's factor in its iterate, P, Σp and k. */
    double sigma, mixWeight, mass, weightSum, steps;

    /** Returns the average of any linear function of the weights, given its values on v, u and the total. */
    double average(double onV, double onU, double onTotal) {
        return Scalars.average(mixWeight * sigma, mass, weightSum, onV, onU, onTotal);
    }
}
