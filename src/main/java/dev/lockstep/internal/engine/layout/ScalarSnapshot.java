package dev.lockstep.internal.engine.layout;

import dev.lockstep.internal.simd.Scalars;

/** The numbers that change with each step, and that a lane's estimate is read by. Kept, they read it as it was then. */
public final class ScalarSnapshot {
    /** σ, the lane's part in its iterate, P, Σp and k. */
    double sigma, emphasis, mass, weightSum, steps;

    /** The average of anything linear in the weights, given that thing's value on v, u and the total. */
    double average(double onV, double onU, double onTotal) {
        return Scalars.average(emphasis * sigma, mass, weightSum, onV, onU, onTotal);
    }
}
