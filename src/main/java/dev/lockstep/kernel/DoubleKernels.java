package dev.lockstep.kernel;

import static dev.lockstep.internal.simd.DoubleDense.SWEEPS;
import static dev.lockstep.internal.simd.DoubleDenseRow.L;
import static dev.lockstep.internal.simd.DoubleDenseRow.MOST_UNROLLED;
import static dev.lockstep.internal.simd.DoubleTiles.TILE;
import static java.util.Objects.checkFromIndexSize;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.simd.Clones;
import dev.lockstep.internal.simd.DoubleDense;
import dev.lockstep.internal.simd.DoubleSparse;
import dev.lockstep.internal.simd.DoubleTiles;
import dev.lockstep.internal.simd.Fma;
import dev.lockstep.internal.simd.Jit;
import dev.lockstep.internal.simd.Wide;
import java.util.Arrays;

/**
 * The sweeps of averaged SGD on {@code double} rows, for those who bring their own optimizer.
 *
 * <p>An update adds c·x to the weights v and e·x to a second array u, which carries the average. With e = (k − 1)·c at
 * step k, the mean of the iterates 1 to n is v − u/n.
 *
 * <p>Dense sweeps take O(length) and sparse ones O(count). None allocates or keeps state, so threads may call them at
 * once on different weights. Arguments are checked before anything is written: a range or index outside its array
 * throws {@link IndexOutOfBoundsException}. Values are not checked; a NaN or infinity shows in the dot product. The
 * same call gives the same bits on one machine and JDK, whatever the JIT has done.
 *
 * <p>Sparse sweeps keep v and u interleaved in one 64-bit array: feature j has v at {@code pairs[2j]} and u at
 * {@code pairs[2j + 1]}. Their indices may come in any order, and a repeated one counts as the sum of its values.
 */
public final class DoubleKernels {
    private static final int LONGEST_UNROLLED = L > 1 ? MOST_UNROLLED * L : 0;

    /**
     * C2 auto-vectorizes a loop with one index, and aligns its stores, which the Vector API cannot do. That pays past
     * this length.
     */
    private static final int ALIGNING_PAYS = 8 * L;

    /** The sweeps for short rows, indexed by their number of vectors. */
    private static final DoubleDense[] UNROLLED = new DoubleDense[MOST_UNROLLED + 1];

    static {
        Arrays.setAll(UNROLLED, vectors -> L > 1 && vectors > 0 ? Clones.of(DoubleDense.class, vectors) : SWEEPS);
    }

    private DoubleKernels() {}

    private static DoubleDense unrolled(int length) {
        return UNROLLED[(length + L - 1) >> Integer.numberOfTrailingZeros(L)];
    }

    /**
     * Gets the JIT to compile these sweeps. Until then they allocate, and are many times slower. It takes a second or two, and gives up after 20.
     *
     * @return whether they were seen to have stopped allocating; false on a JVM that counts no allocation
     */
    public static boolean warmUp() {
        int longest = 2 * MOST_UNROLLED * L;
        double[] x = new double[longest], v = new double[longest], u = new double[longest];
        int[] indices = new int[longest];
        @Wide double[] pairs = new @Wide double[2];
        boolean warm = Jit.warmUp(() -> {
            // These lengths take every branch. The sweeps are called directly: a public method that had seen every
            // length would be megamorphic, and C2 would not inline the one sweep that a user needs.
            for (int n = 0; n <= longest; n++) {
                DoubleDense sweeps = n <= LONGEST_UNROLLED ? unrolled(n) : SWEEPS;
                sweeps.axpy(x, 0, sweeps.dot(x, 0, v, 0, n), v, 0, n);
                sweeps.update(x, 0, sweeps.updateAndDot(x, 0, 0, 0, x, 0, v, u, 0, n), 0, v, 0, u, 0, n);
                sparseUpdate(indices, x, 0, n, sparseDot(indices, x, 0, n, pairs), 0, pairs);
                OnesKernels.sparseUpdate(indices, 0, n, OnesKernels.sparseDot(indices, 0, n, pairs), 0, pairs);
            }
        });
        // The first call of each links classes, or finds a call site that still leads to the interpreter.
        axpy(x, 1, dot(x, 0, v, 0, longest), v, 0, longest - 1);
        update(x, 1, updateAndDot(x, 0, 0, 0, x, 0, v, u, 0, longest), 0, v, u, 0, longest - 1);
        return warm;
    }

    /** Returns ⟨x, v⟩ over {@code length} elements. */
    public static double dot(double[] x, int xOffset, double[] v, int vOffset, int length) {
        checkFromIndexSize(xOffset, length, Require.given("x", x).length);
        checkFromIndexSize(vOffset, length, Require.given("v", v).length);
        return length > LONGEST_UNROLLED
                ? DoubleTiles.dot(x, xOffset, v, vOffset, length)
                : DoubleTiles.unlessNaN(
                        unrolled(length).dot(x, xOffset, v, vOffset, length), x, xOffset, v, vOffset, length);
    }

    /**
     * Does v += c·x over {@code length} elements, for an optimizer that keeps no average.
     *
     * @throws IllegalArgumentException if x and v are one array
     */
    public static void axpy(double[] x, int xOffset, double c, double[] v, int vOffset, int length) {
        checkFromIndexSize(xOffset, length, Require.given("x", x).length);
        checkFromIndexSize(vOffset, length, Require.given("v", v).length);
        if (x == v) {
            throw new IllegalArgumentException("v must not hold the row");
        }
        if (xOffset == vOffset && length > ALIGNING_PAYS) {
            for (int j = xOffset; j < xOffset + length; j++) {
                v[j] = Fma.of(x[j], c, v[j]);
            }
        } else if (length <= LONGEST_UNROLLED) {
            unrolled(length).axpy(x, xOffset, c, v, vOffset, length);
        } else {
            DoubleTiles.axpy(x, xOffset, c, v, vOffset, length);
        }
    }

    /**
     * Does v += c·x and u += e·x over {@code length} elements. {@code vOffset} serves both v and u.
     *
     * @throws IllegalArgumentException unless x, v and u are three different arrays
     */
    public static void update(
            double[] x, int xOffset, double c, double e, double[] v, double[] u, int vOffset, int length) {
        checkUpdate(x, xOffset, v, u, vOffset, length);
        if (xOffset == vOffset && length > ALIGNING_PAYS) {
            for (int j = xOffset; j < xOffset + length; j++) {
                double value = x[j];
                v[j] = Fma.of(value, c, v[j]);
                u[j] = Fma.of(value, e, u[j]);
            }
        } else if (length <= LONGEST_UNROLLED) {
            unrolled(length).update(x, xOffset, c, e, v, vOffset, u, vOffset, length);
        } else {
            DoubleTiles.update(x, xOffset, c, e, v, vOffset, u, vOffset, length);
        }
    }

    /**
     * Updates with x and returns ⟨next, v⟩ for the new v, in one pass over the weights.
     *
     * @throws IllegalArgumentException if v and u are one array, or either is a row's
     */
    public static double updateAndDot(
            double[] x,
            int xOffset,
            double c,
            double e,
            double[] next,
            int nextOffset,
            double[] v,
            double[] u,
            int vOffset,
            int length) {
        checkUpdate(x, xOffset, v, u, vOffset, length);
        checkUpdate(Require.given("next", next), nextOffset, v, u, vOffset, length);
        double sum = 0;
        int at = 0;
        for (; length - at > TILE; at += TILE) {
            sum += SWEEPS.updateAndDot(x, xOffset + at, c, e, next, nextOffset + at, v, u, vOffset + at, TILE);
        }
        DoubleDense sweeps = length <= LONGEST_UNROLLED ? unrolled(length) : SWEEPS;
        sum += sweeps.updateAndDot(x, xOffset + at, c, e, next, nextOffset + at, v, u, vOffset + at, length - at);
        return DoubleTiles.unlessNaN(sum, next, nextOffset, v, vOffset, length);
    }

    /** Returns ⟨x, v⟩ for the sparse row of {@code count} entries at {@code offset} in both arrays. */
    public static @Wide double sparseDot(int[] indices, double[] x, int offset, int count, @Wide double[] pairs) {
        checkEntries(indices, x, offset, count);
        @Wide
        double sum = DoubleSparse.dot(
                indices, x, offset, offset + count, Require.given("pairs", pairs), 0, pairs.length / 2);
        if (Double.isNaN(sum)) {
            checkIndices(indices, offset, count, pairs);
        }
        return sum;
    }

    /** Does v += c·x and u += e·x for a sparse row. */
    public static void sparseUpdate(
            int[] indices, double[] x, int offset, int count, @Wide double c, @Wide double e, @Wide double[] pairs) {
        checkEntries(indices, x, offset, count);
        checkIndices(indices, offset, count, pairs);
        DoubleSparse.SWEEPS.update(pairs, 0, indices, x, offset, offset + count, c, e);
    }

    private static void checkUpdate(double[] x, int xOffset, double[] v, double[] u, int vOffset, int length) {
        checkFromIndexSize(xOffset, length, Require.given("x", x).length);
        checkFromIndexSize(vOffset, length, Math.min(Require.given("v", v).length, Require.given("u", u).length));
        if (v == u || x == v || x == u) {
            throw new IllegalArgumentException("v and u must be two arrays, and neither may hold a row");
        }
    }

    private static void checkEntries(int[] indices, double[] x, int offset, int count) {
        checkFromIndexSize(
                offset, count, Math.min(Require.given("indices", indices).length, Require.given("x", x).length));
    }

    static void checkIndices(int[] indices, int offset, int count, @Wide double[] pairs) {
        int features = Require.given("pairs", pairs).length / 2;
        for (int i = offset; i < offset + count; i++) {
            if (indices[i] < 0 || indices[i] >= features) {
                throw new IndexOutOfBoundsException(
                        "indices[" + i + "] is " + indices[i] + "; pairs holds " + features + " features");
            }
        }
    }
}
