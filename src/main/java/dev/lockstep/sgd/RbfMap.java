package dev.lockstep.sgd;

import dev.lockstep.data.Rows;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Fourier;
import dev.lockstep.internal.rows.FourierWarmUp;
import dev.lockstep.internal.rows.Inputs;
import java.util.Objects;

/**
 * Random Fourier features, to put before any optimizer. With ωᵢ normal and τᵢ uniform, both drawn from a seed,
 *
 * <pre>φᵢ(x) = √(2/m)·cos(⟨ωᵢ, x⟩/s + τᵢ),   i = 1 … m</pre>
 *
 * and ⟨φ(x), φ(x′)⟩ is the Gaussian kernel exp(−‖x − x′‖²/2s²), within about 1/√m. So a linear model of φ(x) fits any
 * smooth function of x. Mapped rows are dense, with ‖φ‖² near 1. The map of a {@code Fit} first scales x as training
 * did, so only that fit's file can restore it.
 *
 * <p>Immutable, and threads may share one. A row takes O(m) for each non-zero, and allocates only to outgrow the
 * longest that its thread has mapped. The same arguments give the same map on every JDK and in every release, and the
 * same bits on all vector back ends with FMA. An invalid row throws {@link RefusedRowException}, as does one that is
 * 10¹⁴ bandwidths long.
 */
public final class RbfMap {
    static {
        Internals.NEW_MAP.share(RbfMap::new);
    }

    private final Fourier map;

    RbfMap(Fourier map) {
        this.map = map;
    }

    /**
     * Draws a map, which takes 8 bytes for each input and feature. It does not scale the inputs.
     *
     * @param inputs the length of a dense row, and the bound on a sparse one's indices
     * @param features m, from 1 to 2²⁰
     * @param bandwidth s, the distance over which the function may change; try the median distance between two rows,
     *     and repeated halvings of it
     * @throws IllegalArgumentException if one is out of range, inputs times features is over 2²⁸, or the heap is too
     *     small
     */
    public static RbfMap of(int inputs, int features, double bandwidth, long seed) {
        Require.that(inputs >= 0, "inputs", inputs, "0 or more");
        Fourier.requireRoom(inputs, features);
        return new RbfMap(new Fourier(Inputs.plain(inputs), features, bandwidth, seed));
    }

    /**
     * Returns the number of columns that it maps. A dense row has as many values, unless its fit was told otherwise.
     */
    public int inputs() {
        return map.inputs.scale.columns;
    }

    /** Returns the length of a mapped row. */
    public int features() {
        return map.features;
    }

    /** Returns the bandwidth s. */
    public double bandwidth() {
        return map.bandwidth;
    }

    /** Returns the seed that it was drawn from. */
    public long seed() {
        return map.seed;
    }

    /**
     * Writes a dense row's features to the start of a buffer, and returns the buffer. A refused row writes nothing.
     *
     * @throws IndexOutOfBoundsException if they do not fit
     */
    public double[] mapInto(double[] x, double[] mapped) {
        map.map(Require.given("x", x), checked(mapped, 1));
        return mapped;
    }

    /** The same for the row in view. */
    public double[] mapInto(Row row, double[] mapped) {
        map.map(Row.viewOf(row), checked(mapped, 1));
        return mapped;
    }

    /**
     * The same for the rows {@code from} up to {@code to}, end to end, as {@link Rows#dense(double[], int, double[])}
     * takes them. That is faster than one at a time. Some rows before a refused one may have been written.
     */
    public double[] mapInto(Rows rows, int from, int to, double[] mapped) {
        Block block = Internals.of(rows);
        Objects.checkFromToIndex(from, to, block.size());
        map.map(block, from, to, checked(mapped, to - from));
        return mapped;
    }

    private double[] checked(double[] mapped, long rows) {
        Objects.checkFromIndexSize(0, rows * map.features, Require.given("mapped", mapped).length);
        return mapped;
    }

    /**
     * Gets the JIT to compile the map, as {@link Optimizer#warmUp} does for steps, and makes this thread's scratch
     * space for it. The results have the same bits with or without it.
     *
     * @return whether it had stopped allocating
     */
    public boolean warmUp() {
        // The first use of the bridge links classes, which allocates.
        Internals.of(Rows.dense(new double[0], 0, new double[0]));
        return FourierWarmUp.run(map);
    }
}
