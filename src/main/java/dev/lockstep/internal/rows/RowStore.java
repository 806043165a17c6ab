package dev.lockstep.internal.rows;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Sparse double rows that grow entry by entry. */
public final class RowStore {
    private int[] offsets = new int[2], indices = new int[16];
    private double[] labels = new double[1], weights = new double[1], values = new double[16];
    public int rows, entries;

    /** Returns the blocks' non-zeros in arrays of their own, with ascending columns. */
    public static Block copyOf(Block... blocks) {
        long entries = 0;
        int features = 0;
        for (Block block : blocks) {
            features = Math.max(features, block.features);
            for (int i = 0; i < block.size(); i++) {
                entries += block.to(i) - block.from(i);
            }
        }
        RowStore store = new RowStore();
        store.indices = new int[(int) Math.min(entries + 1, Block.MAX_LENGTH)];
        store.values = new double[store.indices.length];
        for (Block block : blocks) {
            block.forEach(store::addRow);
        }
        return store.finish(store.indices, store.values, features);
    }

    public void add(int column, double value) {
        if (entries == indices.length) {
            indices = Arrays.copyOf(indices, (int) Math.min(2L * entries, Block.MAX_LENGTH));
            values = Arrays.copyOf(values, indices.length);
        }
        indices[entries] = column;
        values[entries++] = value;
    }

    /** Sorts the unfinished row, and sums the values of a repeated column. Returns the first such column, or −1. */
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

    /** One more than the unfinished row's last column. */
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

    /** Returns a copy of the finished rows, without their values if all are 1, and empties the store. */
    public Block toBlock(int features) {
        int[] columns = Arrays.copyOf(indices, offsets[rows]);
        boolean ones = areOnes(values, columns.length);
        return finish(columns, ones ? null : Arrays.copyOf(values, columns.length), features);
    }

    private Block finish(int[] columns, double @Nullable [] kept, int features) {
        int[] ends = Arrays.copyOf(offsets, rows + 1);
        Block block = new Block(ends, columns, kept, null, features, Arrays.copyOf(labels, rows));
        rows = entries = 0;
        return areOnes(weights, block.size()) ? block : block.with(block.labels, Arrays.copyOf(weights, block.size()));
    }

    private static boolean areOnes(double[] numbers, int count) {
        int at = 0;
        while (at < count && numbers[at] == 1) {
            at++;
        }
        return at == count;
    }
}
