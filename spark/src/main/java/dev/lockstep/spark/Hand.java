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
 * The sparse rows that one task has dealt to one shard. They lie in one array of bytes, which is filled and read in bulk: Java's
 * serialization would write each number by itself.
 */
final class Hand implements Serializable {
    private static final long serialVersionUID = 1;

    /** Where the rows came from, which fixes their order in a shard whatever the order of arrival. */
    private final long origin;

    private final int features, rows, entries;
    private final boolean hasValues, hasWeights;
    private final byte[] bytes;

    Hand(long origin, Block block) {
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
        IntBuffer places = intsAfter(numbers);
        IntStream.range(0, rows).forEach(row -> places.put(block.to(row)));
        places.put(Objects.requireNonNull(block.indices));
    }

    /** Copies the rows to their place in a shard, whose rows so far have ended. */
    private void unpack(Block shard, int firstRow) {
        int first = shard.from(firstRow);
        DoubleBuffer numbers = buffer().asDoubleBuffer().get(shard.labels, firstRow, rows);
        take(numbers, hasValues, shard.doubles, first, entries);
        take(numbers, hasWeights, shard.weights, firstRow, rows);
        IntBuffer places = intsAfter(numbers);
        for (int row = 0; row < rows; row++) {
            shard.endRow(firstRow + row, first + places.get());
        }
        places.get(Objects.requireNonNull(shard.indices), first, entries);
    }

    /** What a hand leaves out is all ones. */
    private static void take(DoubleBuffer numbers, boolean there, double @Nullable [] into, int at, int count) {
        if (into != null && there) {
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

    /** The room that its rows take once scaled, when even ones have values. */
    long room() {
        return bytes.length + (hasValues ? 0 : (long) entries * Double.BYTES);
    }

    /** Joins one shard's hands, of which there must be one at least. */
    static Block join(List<Hand> hands) {
        int features = hands.get(0).features;
        hands.forEach(hand -> requireSameSize(features, hand.features));
        long rows = hands.stream().mapToLong(hand -> hand.rows).sum();
        long entries = hands.stream().mapToLong(hand -> hand.entries).sum();
        Require.that(rows <= Block.MAX_LENGTH, "the number of rows in a shard", rows, "at most 2^31 - 9");
        double[] labels = new double[(int) rows];
        Block empty = hands.stream().anyMatch(hand -> hand.hasValues)
                ? Block.allocate(false, Precision.DOUBLE, features, labels, entries)
                : Block.allocateOnes(features, labels, entries);
        Block shard =
                empty.with(labels, hands.stream().anyMatch(hand -> hand.hasWeights) ? new double[labels.length] : null);
        int row = 0;
        for (Hand hand : hands.stream()
                .sorted(Comparator.comparingLong(one -> one.origin))
                .toList()) {
            hand.unpack(shard, row);
            row += hand.rows;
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
