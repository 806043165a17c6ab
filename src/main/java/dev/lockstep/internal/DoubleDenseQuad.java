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
}
