package dev.lockstep.internal.rows;

import static dev.lockstep.internal.rows.Panel.SPAN;

import java.io.Serializable;

/**
 * The Gram matrix Σ a·xxᵀ. Long rows are buffered in a panel, so that the matrix is read once for each batch of them.
 */
public final class Gram implements Serializable {
    private static final long serialVersionUID = 1;

    /** One tile of this many rows fits the L1 cache. */
    private static final int BATCH = 48;

    private final int size;

    /** Only the upper triangle is valid until {@link #matrix} is called. The lines are padded to whole tiles. */
    private final double[][] sums;

    /** Whether there is so little work that it would end before the vector code was compiled. */
    private final boolean small;

    /** These are transient, so a deserialized instance can only be read and merged. */
    private final transient Panel batch;

    private final transient Panel.Terms terms = new Panel.Terms();
    private final double[] factors = new double[BATCH];
    private int waiting;

    public Gram(int size, boolean small) {
        this.size = size;
        this.small = small;
        batch = new Panel(BATCH, size);
        sums = new double[size][batch.tiles * SPAN];
    }

    /** Adds factor·xxᵀ, for the sparse x with {@code count} values at these ascending indices. */
    public void add(double factor, int[] places, double[] values, int count) {
        if (small || count * count < 3 * size) {
            addShort(factor, places, values, count);
            return;
        }
        for (int i = 0; i < count; i++) {
            batch.set(waiting, places[i], values[i]);
        }
        factors[waiting++] = factor;
        if (waiting == BATCH) {
            flush();
        }
    }

    private void addShort(double factor, int[] places, double[] values, int count) {
        for (int i = 0; i < count; i++) {
            double[] line = sums[places[i]];
            double times = factor * values[i];
            for (int j = i; j < count; j++) {
                line[places[j]] += times * values[j];
            }
        }
    }

    /** Adds another's sums, and returns this one. */
    public Gram merge(Gram other) {
        double[][] theirs = other.matrix();
        for (int i = 0; i < size; i++) {
            for (int j = i; j < size; j++) {
                sums[i][j] += theirs[i][j];
            }
        }
        return this;
    }

    public void flush() {
        if (waiting == 0) {
            return;
        }
        terms.clear();
        for (int i = 0; i < size; i++) {
            for (int row = 0; row < waiting; row++) {
                terms.add(row, factors[row] * batch.get(row, i));
            }
            terms.endList();
        }
        for (int tile = 0; tile < batch.tiles; tile++) {
            for (int i = 0; i < Math.min(size, (tile + 1) * SPAN); i++) {
                if (!terms.isEmpty(i)) {
                    batch.combine(terms, i, tile, sums[i], sums[i], tile * SPAN);
                }
            }
        }
        batch.clear();
        waiting = 0;
    }

    /** Returns the symmetric matrix without a copy. Its lines may be padded with zeros. */
    public double[][] matrix() {
        flush();
        for (int i = 0; i < size; i++) {
            for (int j = 0; j < i; j++) {
                sums[i][j] = sums[j][i];
            }
        }
        return sums;
    }

    /** Returns xᵀGx for each x. */
    public double[] forms(double[][] vectors) {
        double[][] matrix = matrix();
        double[] forms = new double[vectors.length], zeros = new double[batch.tiles * SPAN], part = new double[SPAN];
        for (int first = 0; first < size; first += BATCH) {
            int count = Math.min(BATCH, size - first);
            terms.clear();
            for (double[] x : vectors) {
                for (int line = 0; line < count; line++) {
                    terms.add(line, x[first + line]);
                }
                terms.endList();
            }
            for (int line = 0; line < count; line++) {
                for (int j = 0; j < size; j++) {
                    batch.set(line, j, matrix[first + line][j]);
                }
            }
            for (int tile = 0; tile < batch.tiles; tile++) {
                for (int v = 0; v < vectors.length; v++) {
                    batch.combine(terms, v, tile, zeros, part, 0);
                    forms[v] += dot(part, vectors[v], tile * SPAN);
                }
            }
        }
        batch.clear();
        return forms;
    }

    private double dot(double[] part, double[] x, int at) {
        double sum = 0;
        for (int j = at; j < Math.min(size, at + SPAN); j++) {
            sum += part[j - at] * x[j];
        }
        return sum;
    }
}
