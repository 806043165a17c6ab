package dev.lockstep.fit;

import dev.lockstep.data.Rows;
import java.util.Arrays;

/**
 * The rows' sizes, which set the scale of a stable step.
 *
 * @param ofRow each row's w‖x‖², the intercept's 1 included
 * @param mean R², over the rows that have weight
 */
record Norms(@SuppressWarnings("ArrayRecordComponent") double[] ofRow, double mean, double largest) {
    static Norms of(Rows rows, boolean intercept) {
        double[] norms = new double[rows.size()];
        Entries entries = new Entries(rows);
        int counted = 0;
        for (int row = 0; row < rows.size(); row++) {
            entries.load(row);
            norms[row] = rows.weight(row) * (entries.squaredNorm() + (intercept ? 1 : 0));
            counted += rows.weight(row) > 0 ? 1 : 0;
        }
        double mean = Arrays.stream(norms).sum() / counted;
        if (Double.isInfinite(mean)) {
            throw new IllegalArgumentException("the rows' squared norms overflow; scale the features");
        }
        // Rows that are all zero move nothing, whatever the step.
        return mean > 0 ? new Norms(norms, mean, Arrays.stream(norms).max().orElseThrow()) : new Norms(norms, 1, 1);
    }
}
