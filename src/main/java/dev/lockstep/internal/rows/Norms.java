package dev.lockstep.internal.rows;

import java.io.Serializable;
import java.util.Arrays;

/** The rows' weighted squared norms, which set the scale of a stable step. */
public final class Norms implements Serializable {
    private static final long serialVersionUID = 1;

    /** A row whose squared norm is this many times the median is an outlier. */
    private static final double OUTLIER_RATIO = 64;

    /** Each row's w‖x‖², the intercept's 1 included. */
    public final double[] ofRow;

    /** The mean is R². Both are 1 for rows that are all zero, which move nothing whatever the step. */
    public final double mean, largest;

    /** The rows must repeat no column. */
    public Norms(Block rows, boolean intercept) {
        ofRow = new double[rows.size()];
        RowView row = new RowView();
        double sum = 0, most = 0;
        for (int i = 0; i < ofRow.length; i++) {
            // RBF features have a norm of about 1, and computing them would cost a pass.
            ofRow[i] = rows.isComputed() ? rows.weight(i) * (intercept ? 2 : 1) : of(rows.load(i, row), intercept);
            sum += ofRow[i];
            most = Math.max(most, ofRow[i]);
        }
        if (Double.isInfinite(sum)) {
            throw new IllegalArgumentException("the rows' squared norms overflow; scale the features");
        }
        mean = sum > 0 ? sum / ofRow.length : 1;
        largest = sum > 0 ? most : 1;
    }

    private static double of(RowView row, boolean intercept) {
        double sum = intercept ? 1 : 0;
        for (int at = row.from; at < row.to; at++) {
            sum += row.value(at) * row.value(at);
        }
        return row.weight * sum;
    }

    /** Returns the squared norm above which a row is an outlier. */
    public double outlierLimit() {
        double[] sorted = Arrays.stream(ofRow).filter(norm -> norm > 0).sorted().toArray();
        return OUTLIER_RATIO * (sorted.length == 0 ? 1 : sorted[sorted.length / 2]);
    }

    /** Returns R² with every squared norm capped at the limit. */
    public double meanUpTo(double limit) {
        double sum = 0;
        for (double norm : ofRow) {
            sum += Math.min(limit, norm);
        }
        return sum > 0 ? sum / ofRow.length : 1;
    }

    /** Returns the rows, with weights reduced so that no weighted squared norm exceeds the limit. */
    public Block damp(Block rows, double limit) {
        if (largest <= limit) {
            return rows;
        }
        double[] weights = new double[ofRow.length];
        for (int i = 0; i < weights.length; i++) {
            weights[i] = ofRow[i] > limit ? rows.weight(i) * (limit / ofRow[i]) : rows.weight(i);
        }
        return rows.with(rows.labels, weights);
    }
}
