package dev.lockstep.internal.solve;

import dev.lockstep.internal.condition.Scaling;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The sparse matrix that takes a model from one scaling to another of the same features. It acts on each block of
 * {@link Coordinates}.
 */
public final class Basis {
    /** The row indices and values of each column's non-zeros. */
    private final int[][] indices;

    private final double[][] values;

    /** Takes O(features²). */
    public Basis(Scaling from, Scaling to) {
        Coordinates one = new Coordinates(1, from.features, false);
        indices = new int[one.width()][];
        values = new double[one.width()][];
        for (int j = 0; j < indices.length; j++) {
            double[] column = one.of(to.convert(one.models(unit(j, indices.length)), from));
            indices[j] = IntStream.range(0, column.length)
                    .filter(i -> column[i] != 0)
                    .toArray();
            values[j] = Arrays.stream(indices[j]).mapToDouble(i -> column[i]).toArray();
        }
    }

    static double[] unit(int index, int size) {
        double[] x = new double[size];
        x[index] = 1;
        return x;
    }

    double[] times(double[] x, boolean transposed) {
        double[] y = new double[x.length];
        for (int at = 0; at < x.length; at += indices.length) {
            for (int j = 0; j < indices.length; j++) {
                for (int i = 0; i < indices[j].length; i++) {
                    y[at + (transposed ? j : indices[j][i])] += values[j][i] * x[at + (transposed ? indices[j][i] : j)];
                }
            }
        }
        return y;
    }

    /** Whether the basis vector at this index changes any other weight, apart from the intercept. */
    boolean mixes(int index) {
        return Arrays.stream(indices[index]).anyMatch(i -> i != 0 && i != index);
    }
}
