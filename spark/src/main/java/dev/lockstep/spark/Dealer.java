package dev.lockstep.spark;

import dev.lockstep.prepare.Chance;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * Checks one partition's rows and packs them into a block for each shard, so that the shuffle moves arrays and not rows. It
 * reads Spark's internal rows of label, weight and vector, which spares an object for each.
 */
final class Dealer implements Iterator<Tuple2<Integer, Block>> {
    /** Bounds a task's memory, whatever the size of its partition. */
    private static final int ENTRIES_AT_ONCE = 1 << 22;

    /** The fields of the struct in which Spark stores a vector. */
    private static final int KIND = 0, SIZE = 1, INDICES = 2, VALUES = 3, FIELDS = 4;

    private static final byte SPARSE = 0;

    private final Iterator<InternalRow> rows;
    private final int partition;
    private final int shards;
    private final boolean classes;
    private final SplittableRandom random;
    private final Deque<Tuple2<Integer, Block>> ready = new ArrayDeque<>();
    private int features = -1;
    private int batches;
    private long row;

    Dealer(Iterator<InternalRow> rows, int partition, int shards, Plan plan) {
        this.rows = rows;
        this.partition = partition;
        this.shards = shards;
        classes = plan.loss().isClassification();
        random = Chance.SHARDS.stream(plan.seed(), 0, partition);
    }

    @Override
    public boolean hasNext() {
        while (ready.isEmpty() && rows.hasNext()) {
            Hand[] hands = new Hand[shards];
            for (long entries = 0; entries < ENTRIES_AT_ONCE && rows.hasNext(); row++) {
                entries += 1 + deal(rows.next(), hands);
            }
            long origin = (long) partition << 32 | batches++;
            IntStream.range(0, shards)
                    .filter(shard -> hands[shard] != null)
                    .forEach(shard -> ready.add(new Tuple2<>(shard, hands[shard].pack(origin, features))));
        }
        return !ready.isEmpty();
    }

    @Override
    public Tuple2<Integer, Block> next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return ready.remove();
    }

    private int deal(InternalRow fields, Hand[] hands) {
        if (fields.anyNull()) {
            throw refuse("the " + (fields.isNullAt(0) ? "label" : fields.isNullAt(1) ? "weight" : "feature vector")
                    + " is null");
        }
        double label = fields.getDouble(0);
        double weight = fields.getDouble(1);
        InternalRow vector = fields.getStruct(2, FIELDS);
        int[] columns =
                vector.getByte(KIND) == SPARSE ? vector.getArray(INDICES).toIntArray() : null;
        double[] values = vector.getArray(VALUES).toDoubleArray();
        int size = columns == null ? values.length : vector.getInt(SIZE);
        features = features < 0 ? size : features;
        Block.requireSameSize(features, size);
        check(columns, values, label, weight);
        if (weight == 0) {
            return 0;
        }
        int shard = random.nextInt(shards);
        hands[shard] = hands[shard] == null ? new Hand() : hands[shard];
        return hands[shard].add(columns, values, classes ? 2 * label - 1 : label, weight);
    }

    private void check(int @Nullable [] columns, double[] values, double label, double weight) {
        if (classes ? label != 0 && label != 1 : !Double.isFinite(label)) {
            throw refuse("the label is " + label + "; it must be " + (classes ? "0 or 1" : "finite"));
        }
        if (!(weight >= 0 && Double.isFinite(weight))) {
            throw refuse("the weight is " + weight + "; it must be finite and not negative");
        }
        for (int i = 0; i < values.length; i++) {
            if (!Double.isFinite(values[i])) {
                throw refuse(
                        "feature " + (columns == null ? i : columns[i]) + " is " + values[i] + "; it must be finite");
            }
        }
    }

    private IllegalArgumentException refuse(String cause) {
        return new IllegalArgumentException("partition " + partition + ", row " + row + ": " + cause);
    }
}
