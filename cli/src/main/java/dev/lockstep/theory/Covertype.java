package dev.lockstep.theory;

import dev.lockstep.data.Rows;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The Covertype problem: its ten numeric columns standardised, the 0/1 columns as they are, and an intercept. */
public final class Covertype {
    private static final int NUMERIC = 10;

    /** The file counts from 1, which leaves column 0 for the intercept's 1. */
    private static final int FEATURES = 55;

    private Covertype() {}

    /** Takes the rows as a file of this name has them. */
    public static Rows of(Rows sparse, String file) {
        if (sparse.features() != FEATURES
                || IntStream.range(0, sparse.size())
                                .mapToDouble(sparse::label)
                                .distinct()
                                .count()
                        != 2) {
            throw new IllegalArgumentException(
                    file + " is not binary Covertype, which has columns 1 to 54 and two labels");
        }
        int size = sparse.size();
        double[] x = new double[size * FEATURES];
        for (int row = 0; row < size; row++) {
            x[row * FEATURES] = 1;
            for (int i = sparse.offset(row); i < sparse.offset(row + 1); i++) {
                x[row * FEATURES + sparse.indices()[i]] = sparse.isOnes() ? 1 : sparse.doubleValues()[i];
            }
        }
        IntStream.rangeClosed(1, NUMERIC).forEach(column -> {
            double[] values = IntStream.range(0, size)
                    .mapToDouble(row -> x[row * FEATURES + column])
                    .toArray();
            double mean = Arrays.stream(values).sum() / size;
            double deviation = Vectors.norm(Vectors.map(values, value -> value - mean)) / Math.sqrt(size);
            IntStream.range(0, size).forEach(row -> x[row * FEATURES + column] = (values[row] - mean) / deviation);
        });
        return Rows.dense(
                x,
                FEATURES,
                IntStream.range(0, size)
                        .mapToDouble(row -> sparse.label(row) == sparse.label(0) ? 1 : -1)
                        .toArray());
    }
}
