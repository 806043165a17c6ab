package dev.lockstep.internal.rows;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Sparse double rows that grow entry by entry. */
public final class RowStore {
    private int[] offsets = new int[2], indices = new int[16];
    private double[] labels = new double[1], weights = new double[1], values = new double[16];
    public int rows, entries;

    /** Returns the rows' non-zeros in arrays of their own, with ascending columns. */
    public static Block copyOf(Block block) {
        RowStore store = new RowStore();
        IntStream lengths = IntStream.range(0, block.size()).map(i -> block.to(i) - block.from(i));
        store.indices = new int[lengths.sum()];
        store.values = new double[store.indices.length];
        block.forEach(store::addRow);
        return new Block(store.offsets, store.indices, store.values, null, block.features, block.labels)
                .with(block.labels, block.weights);
    }

    public void add(int column, double value) {
        if (entries == indices.length) {
            indices = Arrays.copyOf(indices, (int) Math.min(2L * entries, Block.MAX_LENGTH));
            values = Arrays.copyOf(values, indices.length);
        }
        indices[entries] = column;
        values[entries++] = value;
    }

    /** Sorts the open row, and sums the values of a repeated column. Returns the first such column, or −1. */
    public int sortRow() {
        int first = offsets[rows], repeated = -1;
        double[] unsorted = Arrays.copyOfRange(values, first, entries);
        long[] keys = new long[unsorted.length];
        Arrays.setAll(keys, i -> (long) indices[first + i] << 32 | i);
        Arrays.sort(keys);
        entries = first;
        for (long key : keys) {
            int column = (int) (key >> 32);
            if (entries > first && indices[entries - 1] == column) {
                values[entries - 1] += unsorted[(int) key];
                repeated = repeated < 0 ? column : repeated;
            } else {
                add(column, unsorted[(int) key]);
            }
        }
        return repeated;
    }

    /** One more than the open row's last column. */
    public int columnsOfOpenRow() {
        return entries == offsets[rows] ? 0 : indices[entries - 1] + 1;
    }

    public void endRow(double label, double weight) {
        if (rows == labels.length) {
            labels = Arrays.copyOf(labels, (int) Math.min(2L * rows, Block.MAX_LENGTH));
            weights = Arrays.copyOf(weights, labels.length);
            offsets = Arrays.copyOf(offsets, labels.length + 1);
        }
        labels[rows] = label;
        weights[rows++] = weight;
        offsets[rows] = entries;
    }

    /** Adds a row's non-zeros, in column order. */
    public void addRow(RowView row) {
        boolean ascending = true;
        for (int at = row.from; at < row.to; at++) {
            ascending &= at == row.from || row.column(at) > row.column(at - 1);
            if (row.value(at) != 0) {
                add(row.column(at), row.value(at));
            }
        }
        if (!ascending) {
            sortRow();
        }
        endRow(row.label, row.weight);
    }

    /** Hands over a copy of the rows that have ended, without their values if all are 1, and starts afresh. */
    public Block toBlock(int features) {
        int[] ends = Arrays.copyOf(offsets, rows + 1), columns = Arrays.copyOf(indices, offsets[rows]);
        boolean ones = Arrays.stream(values, 0, columns.length).allMatch(value -> value == 1);
        double[] kept = ones ? null : Arrays.copyOf(values, columns.length);
        Block block = new Block(ends, columns, kept, null, features, Arrays.copyOf(labels, rows));
        boolean weighted = Arrays.stream(weights, 0, rows).anyMatch(weight -> weight != 1);
        rows = entries = 0;
        return weighted ? block.with(block.labels, Arrays.copyOf(weights, block.size())) : block;
    }
}
