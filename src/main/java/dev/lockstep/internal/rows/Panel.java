package dev.lockstep.internal.rows;

import dev.lockstep.internal.simd.DoubleSlice;
import dev.lockstep.internal.simd.Tile;
import java.util.Arrays;

/**
 * A matrix that is stored tile by tile, so that one tile of all its lines stays in cache while many linear combinations
 * of them are taken. Its rows are called lines, to tell them from rows of data.
 */
final class Panel {
    static final int SPAN = Tile.SPAN;

    final int lines, tiles;
    private final DoubleSlice slice;

    /** Lists of lines with their factors, one list for each linear combination. Its arrays only grow. */
    static final class Terms {
        private int[] ends = new int[2], offsets = new int[SPAN];
        private double[] factors = new double[SPAN];
        private int count, lists;

        void clear() {
            count = lists = 0;
        }

        void reserve(int terms) {
            if (terms > offsets.length) {
                offsets = Arrays.copyOf(offsets, terms);
                factors = Arrays.copyOf(factors, terms);
            }
        }

        void add(int line, double factor) {
            if (count == offsets.length) {
                reserve(2 * count);
            }
            offsets[count] = line * SPAN;
            factors[count] = factor;
            // Zeros come at random, and a branch on them would be mispredicted.
            count += factor != 0 ? 1 : 0;
        }

        void endList() {
            if (++lists == ends.length) {
                ends = Arrays.copyOf(ends, 2 * lists);
            }
            ends[lists] = count;
        }

        int lists() {
            return lists;
        }

        boolean isEmpty(int list) {
            return ends[list] == ends[list + 1];
        }
    }

    Panel(int lines, int width) {
        this.lines = lines;
        tiles = (width + SPAN - 1) / SPAN;
        slice = DoubleSlice.of(lines * tiles * SPAN, 0);
    }

    private int at(int line, int column) {
        return slice.start + (column / SPAN * lines + line) * SPAN + column % SPAN;
    }

    double get(int line, int column) {
        return slice.array[at(line, column)];
    }

    void set(int line, int column, double value) {
        slice.array[at(line, column)] = value;
    }

    void clear() {
        Arrays.fill(slice.array, slice.start, at(0, tiles * SPAN), 0);
    }

    /** Copies the lines of a panel of the same width and no more lines. */
    void copy(Panel from) {
        for (int column = 0; column < tiles * SPAN; column += SPAN) {
            System.arraycopy(from.slice.array, from.at(0, column), slice.array, at(0, column), from.lines * SPAN);
        }
    }

    /** Writes one tile of {@code start}, which is as wide as the panel, plus one list's linear combination. */
    void combine(Terms terms, int list, int tile, double[] start, double[] out, int outAt) {
        int from = terms.ends[list], to = terms.ends[list + 1], tileAt = slice.start + tile * lines * SPAN;
        Tile.SWEEPS.combine(
                terms.offsets, terms.factors, from, to, slice.array, tileAt, start, tile * SPAN, out, outAt);
    }
}
