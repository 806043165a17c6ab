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
 * reads Spark's internal rows of label, weight and vector, which avoids an object for each.
 */
final class RowPacker implements Iterator<Tuple2<Integer, Parcel<PackedRows>>> {
    /** This limit bounds a task's memory, whatever the size of its partition. */
    private static final int ENTRIES_AT_ONCE = 1 << 22;

    /** These are the fields of the struct in which Spark stores a vector. */
    private static final int KIND = 0, SIZE = 1, INDICES = 2, VALUES = 3, FIELDS = 4;

    private static final byte SPARSE = 0;

    private final Iterator<InternalRow> rows;
    private final int partition;
    private final int shards;
    private final Labels labels;
    private final RowView view = new RowView();
    private final SplittableRandom random;
    private final Deque<Tuple2<Integer, Parcel<PackedRows>>> ready = new ArrayDeque<>();
    private int features = -1;
    private int batches;
    private long row;

    RowPacker(Iterator<InternalRow> rows, int partition, int shards, FitParams params) {
        this.rows = rows;
        this.partition = partition;
        this.shards = shards;
        labels = params.classifies() ? new Labels(false, SoftmaxRule.MOST_CLASSES) : Labels.NUMBERS;
        random = RandomStreams.SHARDS.of(params.seed(), 0, partition);
    }

    @Override
    public boolean hasNext() {
        while (ready.isEmpty() && rows.hasNext()) {
            RowStore[] stores = new RowStore[shards];
            for (long entries = 0; entries < ENTRIES_AT_ONCE && rows.hasNext(); row++) {
                entries += 1 + addToRandomShard(rows.next(), stores);
            }
            long origin = (long) partition << 32 | batches++;
            IntStream.range(0, shards)
                    .filter(shard -> stores[shard] != null)
                    .forEach(shard -> ready.add(new Tuple2<>(
                            shard, new Parcel<>(new PackedRows(origin, stores[shard].toBlock(features))))));
        }
        return !ready.isEmpty();
    }

    @Override
    public Tuple2<Integer, Parcel<PackedRows>> next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return ready.remove();
    }

    private int addToRandomShard(InternalRow fields, RowStore[] stores) {
        if (fields.anyNull()) {
            throw refuse("the " + (fields.isNullAt(0) ? "label" : fields.isNullAt(1) ? "weight" : "feature vector")
                    + " is null");
        }
        int size = read(fields.getStruct(2, FIELDS));
        features = features < 0 ? size : features;
        PackedRows.requireSameSize(features, size);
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
        // The logistic loss needs −1 for class 0. If the loss turns out to be softmax, that is undone later.
        view.label = !labels.equals(Labels.NUMBERS) && view.label == 0 ? -1 : view.label;
        int shard = random.nextInt(shards);
        stores[shard] = stores[shard] == null ? new RowStore() : stores[shard];
        int before = stores[shard].entries;
        stores[shard].addRow(view);
        return stores[shard].entries - before;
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
