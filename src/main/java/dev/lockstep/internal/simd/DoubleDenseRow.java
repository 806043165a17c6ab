package dev.lockstep.internal.simd;

import org.jspecify.annotations.Nullable;

/**
 * Sweeps of one dense row of n values, which starts at {@code x[at]}. This form serves any row; the vector forms, those up to a tile.
 *
 * <p>v starts at {@code w[vAt]}, with the total a {@link #stride} before it and u a stride after. A row's last vector overlaps the one before it,
 * but in v and u it has a slot of its own, so that no load spans two stores. The lanes that the two share hold nothing of use there.
 */
public class DoubleDenseRow {
    /** The elements in a vector; 1 on the scalar back end. */
    public static final int L = Math.max(1, Platform.current().bits() / Byte.SIZE / Double.BYTES);

    /** Rows of more vectors share one form. */
    public static final int MOST_UNROLLED = 16;

    private static final DoubleDenseRow ANY = new DoubleDenseRow();

    public static DoubleDenseRow of(int n) {
        return isInVectors(n) && n <= DoubleTiles.TILE
                ? Clones.of(DoubleDenseRow.class, Math.min(stride(n) / L, MOST_UNROLLED + 1))
                : ANY;
    }

    public static boolean isInVectors(int n) {
        return L > 1 && n >= L;
    }

    public static int stride(int n) {
        return isInVectors(n) ? (n + L - 1) & -L : n;
    }

    /** The first feature that lies in the last slot. From it on, a feature is stride − n places further. */
    public static int tail(int n) {
        return isInVectors(n) ? (n - 1) & -L : n;
    }

    /** The shared lanes take every update and no fold, so they could overflow, and even zero times infinity is NaN. */
    public static void clearSharedLanes(double[] w, int vAt, int n) {
        for (int at = vAt + tail(n); at < vAt + tail(n) + stride(n) - n; at++) {
            w[at] = w[at + stride(n)] = 0;
        }
    }

    /** Returns ⟨x, v⟩. */
    public @Wide double dot(double[] x, int at, double[] w, int vAt, int n) {
        double sum = DoubleTiles.dot(x, at, w, vAt, tail(n));
        for (int j = tail(n), shift = stride(n) - n; j < n; j++) {
            sum += x[at + j] * w[vAt + shift + j];
        }
        return sum;
    }

    /** Returns ⟨x, total + Pv − u⟩, and leaves ⟨x, v⟩ in {@code out[outAt]} if there is such an array. */
    public @Wide double dotWithSum(
            double[] x, int at, double[] w, int vAt, int n, double mass, @Wide double @Nullable [] out, int outAt) {
        @Wide double onV = dot(x, at, w, vAt, n);
        if (out != null) {
            out[outAt] = onV;
        }
        return DoubleTiles.dot(x, at, w, vAt - stride(n), n) + (mass * onV - dot(x, at, w, vAt + stride(n), n));
    }

    /** Does v += c·x and u += e·x. */
    public void update(double[] x, int at, double c, double e, double[] w, int vAt, int n) {
        DoubleTiles.update(x, at, c, e, w, vAt, w, vAt + stride(n), tail(n));
        for (int j = tail(n), shift = stride(n) - n; j < n; j++) {
            w[vAt + shift + j] += c * x[at + j];
            w[vAt + stride(n) + shift + j] += e * x[at + j];
        }
    }

    /** Returns ⟨x, v + k·q⟩, where the momentum sequence q lies three strides after v. */
    public @Wide double dotWithMomentum(double[] x, int at, double k, double[] w, int vAt, int n) {
        return dot(x, at, w, vAt, n) + k * dot(x, at, w, vAt + 3 * stride(n), n);
    }

    /** As {@link #update}, and also does q += f·x. */
    public void updateWithMomentum(double[] x, int at, double c, double e, double f, double[] w, int vAt, int n) {
        update(x, at, c, e, w, vAt, n);
        update(x, at, f, 0, w, vAt + 3 * stride(n), n);
    }
}
