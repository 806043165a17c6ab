package dev.lockstep.spark;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.rows.Columns;
import java.io.Serializable;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;

/** What the driver must know of some shards before it can scale them. */
final class DataSummary implements Serializable {
    private static final long serialVersionUID = 1;

    /** An optimizer of three chains then still fits the 2 GiB that a checkpoint may have. */
    private static final int MOST_FEATURES = 1 << 24;

    final ColumnStatistics columns;
    private final int features;
    private double leastLabel;
    private double mostLabel;
    int shards = 1;

    DataSummary(Block rows) {
        features = rows.features;
        Require.that(features <= MOST_FEATURES, "the size of the feature vectors", features, "at most 2^24");
        columns = new ColumnStatistics(rows, Columns.all(features));
        DoubleSummaryStatistics labels = Arrays.stream(rows.labels).summaryStatistics();
        leastLabel = labels.getMin();
        mostLabel = labels.getMax();
    }

    DataSummary merge(DataSummary other) {
        PackedRows.requireSameSize(features, other.features);
        columns.merge(other.columns);
        leastLabel = Math.min(leastLabel, other.leastLabel);
        mostLabel = Math.max(mostLabel, other.mostLabel);
        shards += other.shards;
        return this;
    }

    /** One more than the largest label, as Spark counts them. */
    int classes() {
        if (leastLabel == mostLabel) {
            throw new IllegalArgumentException(
                    "there is one class only: every label is " + (int) Math.max(0, mostLabel));
        }
        return (int) mostLabel + 1;
    }
}
