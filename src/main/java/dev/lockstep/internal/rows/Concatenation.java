package dev.lockstep.internal.rows;

import static java.util.Objects.requireNonNull;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Require;
import java.util.Arrays;
import java.util.List;

/** Joins blocks whose rows lie end to end. The result is as wide as the widest, and dense, float or of ones only if all are. */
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
            int shift = all.from(row) - block.from(0);
            copyEntries(block, all, row, shift);
            for (int i = 0; i < block.size(); i++, row++) {
                all.endRow(row, block.to(i) + shift);
                all.labels[row] = block.labels[i];
                if (weights != null) {
                    weights[row] = block.weight(i);
                }
            }
        }
        return all.with(all.labels, weights);
    }

    private static int entries(Block block) {
        return block.from(block.size()) - block.from(0);
    }

    private static void copyEntries(Block block, Block all, int firstRow, int shift) {
        int from = block.from(0), length = entries(block);
        if (block.indices != null && block.floats == null) {
            System.arraycopy(block.indices, from, requireNonNull(all.indices), from + shift, length);
            if (block.doubles != null) {
                System.arraycopy(block.doubles, from, requireNonNull(all.doubles), from + shift, length);
            } else if (all.doubles != null) {
                Arrays.fill(all.doubles, from + shift, from + shift + length, 1);
            }
            return;
        }
        block.forEach(row -> {
            for (int at = row.from; at < row.to; at++) {
                all.put(firstRow + row.number, at + shift, row.column(at), row.value(at));
            }
        });
    }
}
