package dev.lockstep.spark;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.rows.Block;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds the sparse rows that one task sends to one shard. They share one array of bytes, because Java's serialization
 * would write each number by itself.
 */
final class PackedRows implements Serializable {
    private static final long serialVersionUID = 1;

    /** The partition and batch that the rows came from fix their order in a shard, whatever the order of arrival. */
    private final long origin;

    private final int features, rows, entries;
    private final boolean hasValues, hasWeights;
    private final byte[] bytes;

    PackedRows(long origin, Block block) {
        this.origin = origin;
        features = block.features;
        rows = block.size();
        entries = block.from(rows);
        hasValues = block.doubles != null;
        hasWeights = block.weights != null;
        long doubles = (long) rows + (hasValues ? entries : 0) + (hasWeights ? rows : 0), ints = (long) rows + entries;
        bytes = new byte[Math.toIntExact(doubles * Double.BYTES + ints * Integer.BYTES)];
        DoubleBuffer numbers = buffer().asDoubleBuffer();
        Stream.of(block.labels, block.doubles, block.weights)
                .filter(Objects::nonNull)
                .forEach(numbers::put);
        IntBuffer integers = intsAfter(numbers);
        IntStream.range(0, rows).forEach(row -> integers.put(block.to(row)));
        integers.put(Objects.requireNonNull(block.indices));
    }

    /** Copies the rows into a shard, whose earlier rows must be in place. */
    private void unpack(Block shard, int firstRow) {
        int first = shard.from(firstRow);
        DoubleBuffer numbers = buffer().asDoubleBuffer().get(shard.labels, firstRow, rows);
        read(numbers, hasValues, shard.doubles, first, entries);
        read(numbers, hasWeights, shard.weights, firstRow, rows);
        IntBuffer integers = intsAfter(numbers);
        for (int row = 0; row < rows; row++) {
            shard.endRow(firstRow + row, first + integers.get());
        }
        integers.get(Objects.requireNonNull(shard.indices), first, entries);
    }

    /** Values and weights that are not stored are all 1. */
    private static void read(DoubleBuffer numbers, boolean stored, double @Nullable [] into, int at, int count) {
        if (into != null && stored) {
            numbers.get(into, at, count);
        } else if (into != null) {
            Arrays.fill(into, at, at + count, 1);
        }
    }

    private ByteBuffer buffer() {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private IntBuffer intsAfter(DoubleBuffer numbers) {
        return buffer().position(numbers.position() * Double.BYTES).asIntBuffer();
    }

    /** Returns the size of the rows after scaling, which stores a value even where it was 1. */
    long scaledBytes() {
        return bytes.length + (hasValues ? 0 : (long) entries * Double.BYTES);
    }

    /** Joins the batches of one shard. There must be at least one. */
    static Block join(List<PackedRows> batches) {
        int features = batches.get(0).features;
        batches.forEach(batch -> requireSameSize(features, batch.features));
        long rows = batches.stream().mapToLong(batch -> batch.rows).sum();
        long entries = batches.stream().mapToLong(batch -> batch.entries).sum();
        Require.that(rows <= Block.MAX_LENGTH, "the number of rows in a shard", rows, "at most 2^31 - 9");
        double[] labels = new double[(int) rows];
        Block empty = batches.stream().anyMatch(batch -> batch.hasValues)
                ? Block.allocate(false, Precision.DOUBLE, features, labels, entries)
                : Block.allocateOnes(features, labels, entries);
        Block shard = empty.with(
                labels, batches.stream().anyMatch(batch -> batch.hasWeights) ? new double[labels.length] : null);
        int row = 0;
        for (PackedRows batch : batches.stream()
                .sorted(Comparator.comparingLong(one -> one.origin))
                .toList()) {
            batch.unpack(shard, row);
            row += batch.rows;
        }
        return shard;
    }

    static void requireSameSize(int one, int other) {
        if (one != other) {
            throw new IllegalArgumentException(
                    "the feature vectors differ in size: " + Math.min(one, other) + " and " + Math.max(one, other));
        }
    }
}
