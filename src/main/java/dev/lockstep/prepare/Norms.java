package dev.lockstep.prepare;

import dev.lockstep.data.Rows;
import java.util.Arrays;

/**
 * The rows' sizes, which set the scale of a stable step.
 *
 * @param ofRow each row's w‖x‖², the intercept's 1 included
 * @param mean R², over the rows that have weight
 */
public record Norms(
        @SuppressWarnings("ArrayRecordComponent") double[] ofRow, double mean, double largest) {
    /** The rows must repeat no index, as is true of all that {@link Scaling} makes. */
    public static Norms of(Rows rows, boolean intercept) {
        double[] norms = new double[rows.size()];
        int counted = 0;
        for (int row = 0; row < rows.size(); row++) {
            if (rows.weight(row) > 0) {
                norms[row] = rows.weight(row) * (squaredNorm(rows, row) + (intercept ? 1 : 0));
                counted++;
            }
        }
        double mean = Arrays.stream(norms).sum() / counted;
        if (Double.isInfinite(mean)) {
            throw new IllegalArgumentException("the rows' squared norms overflow; scale the features");
        }
        // Rows that are all zero move nothing, whatever the step.
        return mean > 0 ? new Norms(norms, mean, Arrays.stream(norms).max().orElseThrow()) : new Norms(norms, 1, 1);
    }

    private static double squaredNorm(Rows rows, int row) {
        double sum = 0;
        for (int i = rows.offset(row), end = rows.offset(row + 1); i < end; i++) {
            double value = Entries.valueAt(rows, i);
            sum += value * value;
        }
        return sum;
    }
}
