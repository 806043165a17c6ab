package dev.lockstep.internal.rows;

import java.util.Arrays;

/**
 * The rows' sizes, which set the scale of a stable step.
 *
 * @param ofRow each row's w‖x‖², the intercept's 1 included
 * @param mean R²
 */
public record Norms(
        @SuppressWarnings("ArrayRecordComponent") double[] ofRow, double mean, double largest) {
    /** The rows must repeat no column. */
    public static Norms of(Block rows, boolean intercept) {
        double[] norms = new double[rows.size()];
        rows.forEach(row -> {
            double sum = 0;
            for (int at = row.from; at < row.to; at++) {
                sum += row.value(at) * row.value(at);
            }
            norms[row.number] = row.weight * (sum + (intercept ? 1 : 0));
        });
        double mean = Arrays.stream(norms).sum() / norms.length;
        if (Double.isInfinite(mean)) {
            throw new IllegalArgumentException("the rows' squared norms overflow; scale the features");
        }
        // Rows that are all zero move nothing, whatever the step.
        return mean > 0 ? new Norms(norms, mean, Arrays.stream(norms).max().orElseThrow()) : new Norms(norms, 1, 1);
    }
}
