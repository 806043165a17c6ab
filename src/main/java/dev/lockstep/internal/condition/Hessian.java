package dev.lockstep.internal.condition;

import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.rows.RowView;
import java.util.Arrays;

/**
 * The objective's second derivative on a sample, factored. It covers all features of a narrow table, and the most frequent of a
 * wide one. Its place 0 is the intercept's, and stays empty without one.
 */
public final class Hessian {
    /** The matrix costs the square of a row's length for each row, and its factor the cube of these. */
    public static final int NARROW = 1024, COVERED_OF_WIDE = 256;

    /** A feature that is under this throughout is rounding noise around a constant. */
    private static final double NOISE = 1e-24;

    /** The features covered, from place 1 on. */
    final int[] features;

    final double[] diagonal;
    final Cholesky factor;

    /** The mean curvature that it was taken at. */
    public final double curvature;

    /** Under softmax, a class's Hessian is taken to be this one times a factor. */
    final double[] ofOutput;

    public Hessian(Block sample, Curvature bend, int[] features, boolean intercept, double l2) {
        this.features = features;
        curvature = bend.mean;
        ofOutput = bend.ofOutput;
        int size = features.length + 1;
        int[] placeOf = places(sample.features);
        double[][] matrix = new double[size][size];
        double[] x = new double[size];
        int[] places = new int[size];
        x[0] = intercept ? 1 : 0;
        sample.forEach(row -> {
            int count = gather(row, placeOf, x, places);
            addSquare(row.weight * bend.ofRow[row.number] / sample.size(), x, places, count, matrix);
        });
        diagonal = new double[size];
        for (int i = 0; i < size; i++) {
            boolean noise = matrix[i][i] < NOISE * matrix[0][0];
            matrix[i][i] = diagonal[i] = (noise ? 0 : matrix[i][i]) + (i > 0 ? l2 : 0);
        }
        factor = new Cholesky(matrix);
    }

    /** Each of so many features' place; 0 for one that is not covered. */
    int[] places(int count) {
        int[] placeOf = new int[count];
        for (int place = 1; place <= features.length; place++) {
            placeOf[features[place - 1]] = place;
        }
        return placeOf;
    }

    /** Spreads a row over x, lists the places that it fills after the intercept's, and returns the list's length. */
    private static int gather(RowView row, int[] placeOf, double[] x, int[] places) {
        int count = 1;
        for (int at = row.from; at < row.to; at++) {
            int place = placeOf[row.column(at)];
            if (place > 0) {
                x[place] = row.value(at);
                places[count++] = place;
            }
        }
        return count;
    }

    /** Adds a multiple of xxᵀ to the upper triangle, and clears x. */
    private static void addSquare(double multiple, double[] x, int[] places, int count, double[][] matrix) {
        Arrays.sort(places, 0, count);
        for (int a = 0; a < count; a++) {
            double times = multiple * x[places[a]];
            double[] line = matrix[places[a]];
            if (4 * count > x.length) {
                Cholesky.add(times, x, line, places[a]);
            } else {
                for (int b = a; b < count; b++) {
                    line[places[b]] += times * x[places[b]];
                }
            }
            x[places[a]] = a == 0 ? x[0] : 0;
        }
    }

    public static int covers(int features) {
        return features > NARROW ? COVERED_OF_WIDE : features;
    }

    /** Returns the features to cover, in order for a narrow table and the most frequent first for a wide one. */
    public static int[] cover(Scaling scaling, ColumnStatistics statistics) {
        long[] keys = new long[scaling.features];
        for (int j = 0; j < keys.length; j++) {
            int slot = keys.length > NARROW ? scaling.slotOf(j, statistics) : -1;
            keys[j] = (slot < 0 ? 0 : (long) (-statistics.share(slot) * Integer.MAX_VALUE)) << 32 | j;
        }
        Arrays.sort(keys);
        int[] features = new int[covers(keys.length)];
        Arrays.setAll(features, place -> (int) keys[place]);
        return features;
    }

    /** Returns where Newton's step leads, taken only in those directions that promise more than a gain. */
    Models descend(Models models, Models gradients, double leastGain) {
        return new Models(models.count(), c -> descend(models.get(c), gradients.get(c), leastGain, ofOutput[c]));
    }

    Model descend(Model model, Model gradient, double leastGain, double bend) {
        double[] way = covered(gradient), weights = model.weights.clone();
        factor.solveLower(way);
        Arrays.setAll(way, place -> way[place] * way[place] / 2 / bend > leastGain ? way[place] / bend : 0);
        factor.solveUpper(way);
        for (int place = 1; place < way.length; place++) {
            weights[features[place - 1]] -= way[place];
        }
        return new Model(weights, model.intercept - way[0]);
    }

    /** Returns the covered part of a model or a gradient, by place. */
    double[] covered(Model vector) {
        double[] part = new double[features.length + 1];
        Arrays.setAll(part, place -> place == 0 ? vector.intercept : vector.weights[features[place - 1]]);
        return part;
    }
}
