package dev.lockstep.cli;

import dev.lockstep.data.Rows;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The Covertype problem: its ten numeric columns standardised, the 0/1 columns as they are, and an intercept. */
final class Covertype {
    private static final int NUMERIC = 10;

    /** The file counts from 1, which leaves column 0 for the intercept's 1. */
    private static final int FEATURES = 55;

    private Covertype() {}

    static Rows read(String file) throws IOException {
        DataFile data = new DataFile(file, 0, 1);
        Rows sparse = data.readAll();
        if (sparse.features() != FEATURES || data.labels().size() != 2) {
            throw new IllegalArgumentException(
                    file + " is not binary Covertype, which has columns 1 to 54 and two labels");
        }
        int size = sparse.size();
        double[] x = new double[size * FEATURES];
        for (int row = 0; row < size; row++) {
            x[row * FEATURES] = 1;
            for (int i = sparse.offset(row); i < sparse.offset(row + 1); i++) {
                x[row * FEATURES + sparse.indices()[i]] = sparse.doubleValues()[i];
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
