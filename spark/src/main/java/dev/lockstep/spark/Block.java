package dev.lockstep.spark;

import dev.lockstep.data.Rows;
import dev.lockstep.prepare.RowStore;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Packed rows that Spark can ship and cache. A class, because Kryo cannot write a record. */
final class Block implements Serializable {
    private static final long serialVersionUID = 1;

    /** Where the rows came from, which fixes their order in a shard whatever the order of arrival. */
    final long origin;

    private final int features;
    private final int @Nullable [] offsets;
    private final int @Nullable [] indices;
    private final double[] values;
    private final double[] labels;
    private final double @Nullable [] weights;

    Block(long origin, Rows rows) {
        this.origin = origin;
        features = rows.features();
        offsets = rows.isSparse()
                ? IntStream.rangeClosed(0, rows.size()).map(rows::offset).toArray()
                : null;
        indices = rows.isSparse() ? rows.indices() : null;
        values = rows.doubleValues();
        labels = labelsOf(rows);
        weights = RowStore.weightsOf(rows);
    }

    static double[] labelsOf(Rows rows) {
        return IntStream.range(0, rows.size()).mapToDouble(rows::label).toArray();
    }

    Rows rows() {
        Rows rows = offsets == null || indices == null
                ? Rows.dense(values, features, labels)
                : Rows.sparse(offsets, indices, values, features, labels);
        return weights == null ? rows : rows.withWeights(weights);
    }

    /** Joins one shard's blocks, of which there must be one at least. */
    static Block join(List<Block> blocks) {
        blocks.forEach(block -> requireSameSize(blocks.get(0).features, block.features));
        return new Block(
                0,
                Rows.concat(blocks.stream()
                        .sorted(Comparator.comparingLong(block -> block.origin))
                        .map(Block::rows)
                        .toList()));
    }

    static void requireSameSize(int one, int other) {
        if (one != other) {
            throw new IllegalArgumentException(
                    "the feature vectors differ in size: " + Math.min(one, other) + " and " + Math.max(one, other));
        }
    }
}
