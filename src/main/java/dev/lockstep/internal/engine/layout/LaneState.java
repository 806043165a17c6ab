package dev.lockstep.internal.engine.layout;

import java.util.function.DoubleConsumer;
import java.util.function.DoubleSupplier;

/**
 * One lane's state, feature by feature, wherever its layout stores it. Folds, copies, merges and checkpoints all go
 * through this. Any state reads as v, u and a total, with θ = σv and Σpθ = total + Pv − u. A method that takes another
 * lane state needs one of the same kind.
 */
public abstract class LaneState {
    public abstract double v(int j);

    public abstract double u(int j);

    public abstract double total(int j);

    /**
     * Adds {@code share} times the estimates of a range of features to {@code out[j + shift]}, as of the snapshot. No
     * step may have changed those features since. Returns whether the sums are finite.
     */
    public abstract boolean addEstimates(int from, int to, ScalarSnapshot then, double share, double[] out, int shift);

    /** Sets a feature's weight, and clears its history. */
    public abstract void start(int j, double weight);

    /**
     * Multiplies a feature's weighted sum in the average by the factor. A factor of 0 clears it, even after an
     * overflow.
     */
    public abstract void weigh(int j, double factor);

    public abstract void copy(int j, LaneState from);

    /**
     * Moves a feature, just folded, the fraction {@code part} of the way to another shard's. It leaves the average as
     * if Σp were 1.
     */
    public abstract void blend(int j, ScalarSnapshot ours, LaneState other, ScalarSnapshot theirs, double part);

    /** Writes a feature's numbers in the checkpoint's order. */
    public abstract void write(int j, DoubleConsumer out);

    public abstract void read(int j, DoubleSupplier in);

    /** Folds σ and P into a range of features, and scales their weighted sums by the factor. */
    abstract void fold(int from, int to, double sigma, double mass, double factor);

    static double times(double factor, double value) {
        return factor == 0 ? 0 : factor * value;
    }
}
