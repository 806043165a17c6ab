package dev.lockstep.spark;

import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import java.io.Serializable;

/** Holds the weighted mean and variance of the label and of each column. The library's own statistics ignore the weights. */
final class WeightedMoments implements Serializable {
    private static final long serialVersionUID = 1;

    /** The label's moments follow those of the columns. */
    final int label;

    /** These cover only the stored entries, so that a sparse row costs no more than its length. */
    private final double[] weights, means, variances;

    /** This is Σw²/(Σw)², which is 1/n for equal weights. */
    private double concentration;

    WeightedMoments(Block rows, boolean withColumns) {
        label = withColumns ? rows.features : 0;
        weights = new double[label + 1];
        means = new double[label + 1];
        variances = new double[label + 1];
        rows.forEach(this::add);
    }

    private void add(RowView row) {
        addConcentration(row.weight, 1);
        add(label, row.weight, row.label, 0);
        for (int at = row.from; at < row.to && label > 0; at++) {
            add(row.column(at), row.weight, row.value(at), 0);
        }
    }

    void merge(WeightedMoments other) {
        addConcentration(other.weights[label], other.concentration);
        for (int column = 0; column <= label; column++) {
            add(column, other.weights[column], other.means[column], other.variances[column]);
        }
    }

    private void addConcentration(double weight, double added) {
        double share = weight / (weights[label] + weight);
        concentration = (1 - share) * (1 - share) * concentration + share * share * added;
    }

    private void add(int column, double weight, double mean, double variance) {
        weights[column] += weight;
        double share = weight > 0 ? weight / weights[column] : 0, gap = mean - means[column];
        means[column] += share * gap;
        variances[column] = (1 - share) * (variances[column] + share * gap * gap) + share * variance;
    }

    double labelMean() {
        return means[label];
    }

    /** Returns the standard deviation of the population, or else of a sample, which is corrected for its effective size. */
    double deviation(int column, boolean sample) {
        double stored = Math.min(1, weights[column] / weights[label]);
        double variance = stored * (variances[column] + (1 - stored) * means[column] * means[column]);
        return Math.sqrt(sample && concentration < 1 ? variance / (1 - concentration) : variance);
    }
}
