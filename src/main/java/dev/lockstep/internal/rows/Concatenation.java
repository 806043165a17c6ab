package dev.lockstep.internal.rows;

import static java.util.Objects.requireNonNull;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Require;
import java.util.Arrays;
import java.util.List;

/**
 * Joins blocks whose rows are stored in order. The result is as wide as the widest, and dense, float or of ones only if
 * all are.
 */
public final class Concatenation {
    private Concatenation() {}

    public static Block of(List<Block> blocks) {
        boolean dense = !blocks.isEmpty() && blocks.stream().noneMatch(Block::isSparse);
        boolean floats = !blocks.isEmpty() && blocks.stream().allMatch(block -> block.floats != null);
        int features = blocks.stream().map(block -> block.features).reduce(0, Math::max);
        long rows = blocks.stream().mapToLong(Block::size).sum();
        Require.that(rows <= Block.MAX_LENGTH, "the number of rows", rows, "at most 2^31 - 9");
        long entries = dense
                ? rows * features
                : blocks.stream().mapToLong(Concatenation::entries).sum();
        Precision precision = floats ? Precision.FLOAT : Precision.DOUBLE;
        Block all = !blocks.isEmpty() && blocks.stream().allMatch(Block::isOnes)
                ? Block.allocateOnes(features, new double[(int) rows], entries)
                : Block.allocate(dense, precision, features, new double[(int) rows], entries);
        double[] weights = blocks.stream().allMatch(block -> block.weights == null) ? null : new double[all.size()];
        int row = 0;
        for (Block block : blocks) {
            int first = row;
            for (int i = 0; i < block.size(); i++, row++) {
                all.endRow(row, all.from(row) + (block.isSparse() ? block.to(i) - block.from(i) : block.features));
                all.labels[row] = block.labels[i];
                if (weights != null) {
                    weights[row] = block.weight(i);
                }
            }
            copyEntries(block, all, first);
        }
        return all.with(all.labels, weights);
    }

    private static long entries(Block block) {
        return block.isSparse() ? block.from(block.size()) - block.from(0) : (long) block.size() * block.features;
    }

    private static void copyEntries(Block block, Block all, int firstRow) {
        if (block.indices != null && block.floats == null && block.external == null) {
            int from = block.from(0), to = all.from(firstRow), length = (int) entries(block);
            System.arraycopy(block.indices, from, requireNonNull(all.indices), to, length);
            if (block.doubles != null) {
                System.arraycopy(block.doubles, from, requireNonNull(all.doubles), to, length);
            } else if (all.doubles != null) {
                Arrays.fill(all.doubles, to, to + length, 1);
            }
            return;
        }
        block.forEach(row -> {
            RowCheck.shape(row, block.features);
            for (int at = row.from, shift = all.from(firstRow + row.number) - row.from; at < row.to; at++) {
                all.put(firstRow + row.number, at + shift, row.column(at), row.value(at));
            }
        });
    }
}
