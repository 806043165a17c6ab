package dev.lockstep.spark;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.rows.Columns;
import java.io.Serializable;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;

/** Holds the statistics that the driver needs before training, for one shard or for several that were merged. */
final class DataSummary implements Serializable {
    private static final long serialVersionUID = 1;

    /** An optimizer of three chains then still fits the 2 GiB that a checkpoint may have. */
    private static final int MOST_FEATURES = 1 << 24;

    final ColumnStatistics columns;
    final WeightedMoments moments;
    final int features;
    double leastLabel, mostLabel;
    int shards = 1;

    DataSummary(Block rows, boolean withDeviations) {
        features = rows.features;
        Require.that(features <= MOST_FEATURES, "the size of the feature vectors", features, "at most 2^24");
        columns = new ColumnStatistics(rows, Columns.all(features));
        moments = new WeightedMoments(rows, withDeviations);
        DoubleSummaryStatistics labels = Arrays.stream(rows.labels).summaryStatistics();
        leastLabel = labels.getMin();
        mostLabel = labels.getMax();
    }

    DataSummary merge(DataSummary other) {
        PackedRows.requireSameSize(features, other.features);
        columns.merge(other.columns);
        moments.merge(other.moments);
        leastLabel = Math.min(leastLabel, other.leastLabel);
        mostLabel = Math.max(mostLabel, other.mostLabel);
        shards += other.shards;
        return this;
    }

    boolean hasOneLabel() {
        return leastLabel == mostLabel;
    }

    /** Marks the constant columns as unused, because Spark gives them the coefficient 0 even without an intercept. */
    void dropConstantColumns() {
        for (int column = 0; column < features; column++) {
            if (columns.nonZeros[column] == columns.rows && columns.deviation(column) == 0) {
                columns.nonZeros[column] = 0;
            }
        }
    }
}
