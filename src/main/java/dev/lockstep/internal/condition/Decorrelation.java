package dev.lockstep.internal.condition;

import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.rows.Block;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Replaces each collinear feature by its residual on the earlier features, rescaled to its original norm. Gram-Schmidt
 * works on the rows themselves, so it keeps the digits that forming XᵀX would lose, as for the powers of a year.
 */
final class Decorrelation implements Serializable {
    static final Decorrelation NONE = new Decorrelation(new int[0], 0, 0);

    private static final long serialVersionUID = 1;

    /** The residual of an exactly dependent feature, relative to the terms that cancel in it. */
    private static final double ROUNDING = 1e-14;

    /** The features that take part, and those of them that are replaced. Both ascend. */
    private final int[] features;

    final int[] replaced;

    /** The constant term of each replacement. {@code parts} holds each feature's coefficients in the replacements. */
    final double[] offsets;

    private final double[][] parts;

    private final boolean[] isReplaced;

    private Decorrelation(int[] features, int width, int count) {
        this.features = features;
        replaced = new int[count];
        offsets = new double[count];
        parts = new double[width][];
        isReplaced = new boolean[width];
        Arrays.stream(features).forEach(j -> parts[j] = new double[count]);
    }

    /** Takes scaled rows, and the centre that was subtracted from each of these features, divided by its spread. */
    static Decorrelation of(Block rows, int[] features, double[] centres, boolean intercept) {
        double[][] columns = columns(rows, features, intercept), sums = new double[columns.length][columns.length];
        double[] sizes = Arrays.stream(columns).mapToDouble(Dense::norm).toArray(), terms = sizes.clone();
        List<Integer> collinear = new ArrayList<>();
        for (int k = 0; k < columns.length; k++) {
            double noise = 0;
            terms[k] += k == 0 ? 0 : sizes[0] * Math.abs(centres[k - 1]);
            sums[k][k] = 1;
            for (int i = 0; i < k; i++) {
                double along = Dense.dot(columns[i], columns[k]);
                Dense.add(-along, columns[i], columns[k]);
                Dense.add(-along, sums[i], sums[k]);
            }
            for (int i = 0; i <= k; i++) {
                noise += ROUNDING * Math.abs(sums[k][i]) * terms[i];
            }
            double left = Dense.norm(columns[k]), factor = left > noise ? 1 / left : 0;
            columns[k] = Dense.times(factor, columns[k]);
            sums[k] = Dense.times(factor, sums[k]);

            if (factor > 0 && left < Constants.COLLINEAR * sizes[k]) {
                collinear.add(k);
            }
        }
        Decorrelation map = new Decorrelation(features, rows.features, collinear.size());
        for (int i = 0; i < collinear.size(); i++) {
            double[] sum = Dense.times(sizes[collinear.get(i)], sums[collinear.get(i)]);
            map.replaced[i] = features[collinear.get(i) - 1];
            map.isReplaced[map.replaced[i]] = true;
            map.offsets[i] = sum[0];
            for (int k = 0; k < features.length; k++) {
                map.parts[features[k]][i] = sum[k + 1];
            }
        }
        return collinear.isEmpty() ? NONE : map;
    }

    /** The intercept's column comes first. */
    private static double[][] columns(Block rows, int[] features, boolean intercept) {
        double[][] columns = new double[features.length + 1][rows.size()];
        rows.forEach(row -> {
            double largest = Constants.OUTLIER_SIZE;
            for (int at = row.from; at < row.to; at++) {
                int k = Arrays.binarySearch(features, row.column(at));
                if (k >= 0) {
                    columns[k + 1][row.number] = row.value(at);
                    largest = Math.max(largest, Math.abs(row.value(at)));
                }
            }
            columns[0][row.number] = intercept ? 1 : 0;
            for (int k = 0; k < columns.length && largest > Constants.OUTLIER_SIZE; k++) {
                columns[k][row.number] *= Constants.OUTLIER_SIZE / largest;
            }
        });
        return columns;
    }

    boolean replaces(int feature) {
        return feature < isReplaced.length && isReplaced[feature];
    }

    /** Adds a feature's contribution to a row's replacements. */
    void add(int feature, double value, double[] replacements) {
        double[] part = feature < parts.length ? parts[feature] : null;
        for (int i = 0; part != null && i < part.length; i++) {
            replacements[i] += value * part[i];
        }
    }

    /** Returns the model that gives the same scores without this map. */
    Model undo(Model model) {
        if (replaced.length == 0) {
            return model;
        }
        double[] weights = model.weights.clone(),
                ofReplaced = Arrays.stream(replaced).mapToDouble(model::weight).toArray();
        for (int j : features) {
            weights[j] = (replaces(j) ? 0 : weights[j]) + Dense.dot(parts[j], ofReplaced);
        }
        return new Model(weights, model.intercept + Dense.dot(offsets, ofReplaced));
    }

    /** The inverse of {@link #undo}, by back substitution in the array that it is given. */
    Model apply(double[] weights, double intercept) {
        for (int i = replaced.length - 1; i >= 0; i--) {
            double weight = weights[replaced[i]] / parts[replaced[i]][i];
            for (int j : features) {
                weights[j] = j == replaced[i] ? weight : weights[j] - weight * parts[j][i];
            }
            intercept -= weight * offsets[i];
        }
        return new Model(weights, intercept);
    }
}
