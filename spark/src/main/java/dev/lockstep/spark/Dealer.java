package dev.lockstep.spark;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.engine.rule.SoftmaxRule;
import dev.lockstep.internal.rows.Labels;
import dev.lockstep.internal.rows.RandomStreams;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowStore;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.sgd.RefusedRowException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import scala.Tuple2;

/**
 * Checks one partition's rows and packs them into a block for each shard, so that the shuffle moves arrays and not rows. It
 * reads Spark's internal rows of label, weight and vector, which spares an object for each.
 */
final class Dealer implements Iterator<Tuple2<Integer, Parcel<Hand>>> {
    /** Bounds a task's memory, whatever the size of its partition. */
    private static final int ENTRIES_AT_ONCE = 1 << 22;

    /** The fields of the struct in which Spark stores a vector. */
    private static final int KIND = 0, SIZE = 1, INDICES = 2, VALUES = 3, FIELDS = 4;

    private static final byte SPARSE = 0;

    private final Iterator<InternalRow> rows;
    private final int partition;
    private final int shards;
    private final Labels labels;
    private final RowView view = new RowView();
    private final SplittableRandom random;
    private final Deque<Tuple2<Integer, Parcel<Hand>>> ready = new ArrayDeque<>();
    private int features = -1;
    private int batches;
    private long row;

    Dealer(Iterator<InternalRow> rows, int partition, int shards, Plan plan) {
        this.rows = rows;
        this.partition = partition;
        this.shards = shards;
        labels = plan.loss().isClassification() ? new Labels(false, SoftmaxRule.MOST_CLASSES) : Labels.NUMBERS;
        random = RandomStreams.SHARDS.of(plan.seed(), 0, partition);
    }

    @Override
    public boolean hasNext() {
        while (ready.isEmpty() && rows.hasNext()) {
            RowStore[] hands = new RowStore[shards];
            for (long entries = 0; entries < ENTRIES_AT_ONCE && rows.hasNext(); row++) {
                entries += 1 + deal(rows.next(), hands);
            }
            long origin = (long) partition << 32 | batches++;
            IntStream.range(0, shards)
                    .filter(shard -> hands[shard] != null)
                    .forEach(shard -> ready.add(
                            new Tuple2<>(shard, new Parcel<>(new Hand(origin, hands[shard].toBlock(features))))));
        }
        return !ready.isEmpty();
    }

    @Override
    public Tuple2<Integer, Parcel<Hand>> next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return ready.remove();
    }

    private int deal(InternalRow fields, RowStore[] hands) {
        if (fields.anyNull()) {
            throw refuse("the " + (fields.isNullAt(0) ? "label" : fields.isNullAt(1) ? "weight" : "feature vector")
                    + " is null");
        }
        int size = read(fields.getStruct(2, FIELDS));
        features = features < 0 ? size : features;
        Hand.requireSameSize(features, size);
        view.label = fields.getDouble(0);
        view.weight = fields.getDouble(1);
        try {
            RowCheck.labelAndWeight(view, labels);
            RowCheck.entries(view, features, Precision.DOUBLE);
        } catch (RefusedRowException e) {
            throw refuse(String.valueOf(e.getMessage()));
        }
        if (view.weight == 0) {
            return 0;
        }
        // Until all rows are counted, it is open whether the loss is logistic, which wants −1.
        view.label = !labels.equals(Labels.NUMBERS) && view.label == 0 ? -1 : view.label;
        int shard = random.nextInt(shards);
        hands[shard] = hands[shard] == null ? new RowStore() : hands[shard];
        int before = hands[shard].entries;
        hands[shard].addRow(view);
        return hands[shard].entries - before;
    }

    /** Points the view at a vector's entries, and returns its size. Spark's own copies cost two arrays and two calls a row. */
    private int read(InternalRow vector) {
        ArrayData stored = vector.getArray(VALUES);
        int count = stored.numElements();
        boolean sparse = vector.getByte(KIND) == SPARSE;
        view.pointAtOwn(sparse, true, false, count);
        double[] values = Objects.requireNonNull(view.doubles);
        for (int at = 0; at < count; at++) {
            values[at] = stored.getDouble(at);
        }
        if (!sparse) {
            return count;
        }
        ArrayData indices = vector.getArray(INDICES);
        // Spark's arrays check no bounds.
        if (indices.numElements() != count) {
            throw refuse("the feature vector has " + count + " values for " + indices.numElements() + " indices");
        }
        int[] columns = Objects.requireNonNull(view.indices);
        for (int at = 0; at < count; at++) {
            columns[at] = indices.getInt(at);
        }
        return vector.getInt(SIZE);
    }

    private IllegalArgumentException refuse(String cause) {
        return new IllegalArgumentException("partition " + partition + ", row " + row + ": " + cause);
    }
}
