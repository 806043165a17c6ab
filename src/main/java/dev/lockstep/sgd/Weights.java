package dev.lockstep.sgd;

import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import org.jspecify.annotations.Nullable;

/** A lone chain's v and u, laid out for one kind of row. The sweeps accept only that kind. */
abstract class Weights {
    /** ⟨x, v⟩, ⟨x, u⟩ and ⟨x, total⟩, as {@link #dot3} leaves them. */
    final double[] dots = new double[3];

    abstract Precision precision();

    abstract double v(int feature);

    abstract double u(int feature);

    /** Call this after changing the feature's total, too. */
    abstract void set(int feature, double v, double u);

    /** Does total = factor·(total + mass·v − u), v = σv and u = 0. */
    abstract void fold(double sigma, double mass, double factor);

    /** Returns ⟨x, v⟩, which is not finite for an unsound row. */
    abstract double dot(int @Nullable [] indices, Object values, int from, int to);

    abstract void dot3(int @Nullable [] indices, Object values, int from, int to);

    /** Does v += c·x and u += e·x, for the row that was last given to {@link #dot} or {@link #dot3}. */
    abstract void update(int @Nullable [] indices, Object values, int from, int to, double c, double e);

    /** See {@link Engine#run}. */
    abstract int run(SoloEngine chain, Rows rows, int from, int to);

    /** Weights that only decay would turn subnormal, which is slow on many CPUs. */
    static double flush(double value, Precision precision) {
        return Math.abs(value) < (precision == Precision.FLOAT ? Float.MIN_NORMAL : Double.MIN_NORMAL) ? 0 : value;
    }
}
