package dev.lockstep.internal;

/**
 * The fused sweep over four long double rows at a time, in scalar code. It applies the updates of rows a, b, c and d
 * while it takes the products of the next rows p, q, r and s, with the new weights and with each other.
 */
public class DoubleDenseQuad {
    /** The fastest form that this JVM can run. */
    public static final DoubleDenseQuad SWEEPS = Twins.choose(DoubleDenseQuad.class, DoubleDenseQuad::new);

    /** The rows in a block. */
    public static final int ROWS = 4;

    /** The products that a sweep takes. */
    public static final int PRODUCTS = 10;

    /** The length of the {@code sums} array: a vector of the widest shape for each product and each row. */
    public static final int SUMS = (PRODUCTS + 2 * ROWS) * 64;

    DoubleDenseQuad() {}

    /**
     * Sweeps all of v and u.
     *
     * @param rows where the rows a, b, c, d, p, q, r and s start in x
     * @param moves the coefficients for v and for u of row a, then those of b, c and d
     * @param sums receives pv, qv, rv, sv, then pq, pr, ps, qr, qs, rs
     */
    public void updateAndDot(double[] x, int[] rows, double[] moves, double[] v, double[] u, double[] sums) {
        DoubleDense single = DoubleDense.SWEEPS;
        for (int i = 0; i < ROWS; i++) {
            single.update(x, rows[i], moves[2 * i], moves[2 * i + 1], v, u, 0, v.length);
        }
        for (int i = 0, product = ROWS; i < ROWS; i++) {
            sums[i] = single.dot(x, rows[ROWS + i], v, 0, v.length);
            for (int later = i + 1; later < ROWS; later++) {
                sums[product++] = single.dot(x, rows[ROWS + i], x, rows[ROWS + later], v.length);
            }
        }
    }

    /** Leaves pq, pr, ps, qr, qs and rs over n elements in {@code sums}, for rows that start at p, q, r and s. */
    public void products(double[] x, int p, int q, int r, int s, int n, double[] sums) {
        DoubleDense single = DoubleDense.SWEEPS;
        sums[0] = single.dot(x, p, x, q, n);
        sums[1] = single.dot(x, p, x, r, n);
        sums[2] = single.dot(x, p, x, s, n);
        sums[3] = single.dot(x, q, x, r, n);
        sums[4] = single.dot(x, q, x, s, n);
        sums[5] = single.dot(x, r, x, s, n);
    }
}
