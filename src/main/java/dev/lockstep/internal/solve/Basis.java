package dev.lockstep.internal.solve;

import dev.lockstep.internal.condition.Scaling;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The sparse matrix that takes a model from one scaling to another of the same features. It acts on each block of {@link Coordinates}. */
public final class Basis {
    /** Each column's non-zeros. */
    private final int[][] places;

    private final double[][] values;

    /** Takes O(features²). */
    public Basis(Scaling from, Scaling to) {
        Coordinates one = new Coordinates(1, from.features, false);
        places = new int[one.width()][];
        values = new double[one.width()][];
        for (int j = 0; j < places.length; j++) {
            double[] column = one.of(to.convert(one.models(unit(j, places.length)), from));
            places[j] = IntStream.range(0, column.length)
                    .filter(i -> column[i] != 0)
                    .toArray();
            values[j] = Arrays.stream(places[j]).mapToDouble(i -> column[i]).toArray();
        }
    }

    static double[] unit(int place, int size) {
        double[] x = new double[size];
        x[place] = 1;
        return x;
    }

    double[] times(double[] x, boolean transposed) {
        double[] y = new double[x.length];
        for (int at = 0; at < x.length; at += places.length) {
            for (int j = 0; j < places.length; j++) {
                for (int i = 0; i < places[j].length; i++) {
                    y[at + (transposed ? j : places[j][i])] += values[j][i] * x[at + (transposed ? places[j][i] : j)];
                }
            }
        }
        return y;
    }

    /** Whether a unit at this place moves other weights than its own. */
    boolean mixes(int place) {
        return Arrays.stream(places[place]).anyMatch(i -> i != 0 && i != place);
    }
}
