package dev.lockstep.internal.engine.layout;

import java.util.function.DoubleConsumer;
import java.util.function.DoubleSupplier;

/**
 * One lane's state, feature by feature, wherever its layout keeps it. All that is rare goes through this. Any state reads as
 * v, u and a total, with θ = σv and Σpθ = total + Pv − u. Where two strips meet, they are of one kind.
 */
public abstract class Strip {
    public abstract double v(int j);

    public abstract double u(int j);

    public abstract double total(int j);

    /** Adds a share of some features' estimates to {@code out[j + shift]}, as of a moment since which they have not been stepped. Returns whether the sums are finite. */
    public abstract boolean addEstimates(int from, int to, Moment then, double share, double[] out, int shift);

    /** Returns a bit for each of the 64 features of a word, which is set unless its estimate is sure to be 0. */
    public long live(int word) {
        return -1;
    }

    /** Loads what {@link #addEstimates} will want of some words' features, where the hardware would not foresee it. */
    public void touch(int fromWord, int toWord, double[] out) {}

    /** Gives a feature this weight, and no past. */
    public abstract void start(int j, double weight);

    /** Multiplies a feature's part in the average. A factor of 0 clears it, even after an overflow. */
    public abstract void weigh(int j, double factor);

    public abstract void copy(int j, Strip from);

    /** Moves a feature, just folded, a part of the way to another shard's. It leaves the average as if Σp were 1. */
    public abstract void blend(int j, Moment ours, Strip other, Moment theirs, double part);

    /** Hands over a feature's numbers in the checkpoint's order. */
    public abstract void write(int j, DoubleConsumer out);

    public abstract void read(int j, DoubleSupplier in);

    /** Settles σ and P into some features, and scales their weighted sums by the factor. */
    abstract void fold(int from, int to, double sigma, double mass, double factor);

    boolean isFloat() {
        return false;
    }

    static double times(double factor, double value) {
        return factor == 0 ? 0 : factor * value;
    }

    /** Weights that only decay would turn subnormal, which is slow on many CPUs. */
    static double flush(double value, double least) {
        return Math.abs(value) < least ? 0 : value;
    }
}
