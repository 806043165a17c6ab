package dev.lockstep;

import dev.lockstep.data.Rows;
import java.util.Arrays;

/** Dual averaging as the textbook writes it, in O(features) a step. The intercept is the last weight. */
public final class LiteralDual {
    private final Recipe recipe;
    private final double step, l2;
    private final int features;

    /** For each feature: s, n, Σpθ over the iterates that a row has read, and Σp over those that wait for one. */
    private final double[] s, n, sum, waiting;

    private double weightSum;
    private long k;

    public LiteralDual(Recipe recipe, int features) {
        this(recipe, features, recipe.step, recipe.l2);
    }

    public LiteralDual(Recipe recipe, int features, double step, double l2) {
        this.recipe = recipe;
        this.features = features;
        this.step = step;
        this.l2 = l2;
        s = new double[features + 1];
        n = s.clone();
        sum = s.clone();
        waiting = s.clone();
        accumulate();
    }

    private double h(int j) {
        return (1 + (recipe.adaptive ? Math.sqrt(n[j]) : 0)) / step;
    }

    public double[] iterate() {
        double[] theta = new double[features + 1];
        Arrays.setAll(theta, j -> {
            double steps = j < features ? (double) k : 0;
            return Math.signum(s[j]) * Math.max(0, Math.abs(s[j]) - steps * recipe.l1) / (h(j) + steps * l2);
        });
        return theta;
    }

    /** Takes a row entry by entry, as it is stored. Returns its score. */
    public double step(Rows rows, int row) {
        int from = rows.offset(row), length = rows.offset(row + 1) - from;
        int[] columns = new int[length + 1];
        double[] x = new double[length + 1], theta = iterate();
        Arrays.setAll(columns, i -> i == length ? features : rows.isSparse() ? rows.indices()[from + i] : i);
        Arrays.setAll(x, i -> i < length ? Table.value(rows, from + i) : recipe.intercept ? 1 : 0);
        double z = 0;
        for (int i = 0; i <= length; i++) {
            z += x[i] * theta[columns[i]];
        }
        if (rows.weight(row) > 0) {
            double g = rows.weight(row) * Literal.derivative(recipe, rows.label(row), z);
            for (int i = 0; i <= length; i++) {
                if (x[i] != 0) {
                    step(columns[i], g * x[i], theta[columns[i]]);
                }
            }
            k++;
            accumulate();
        }
        return z;
    }

    private void step(int j, double gradient, double theta) {
        double before = h(j);
        n[j] += gradient * gradient;
        s[j] += -gradient + (h(j) - before) * theta;
        sum[j] += waiting[j] * theta;
        waiting[j] = 0;
    }

    private void accumulate() {
        if (k >= recipe.averageFrom && !recipe.average.equals("none")) {
            double keep = recipe.average.equals("exponential") ? recipe.forget : 1;
            double p = recipe.average.equals("linear") ? (double) k + 1 : 1;
            Arrays.setAll(sum, j -> keep * sum[j]);
            Arrays.setAll(waiting, j -> keep * waiting[j] + p);
            weightSum = keep * weightSum + p;
        }
    }

    public void restartAverage() {
        Arrays.fill(sum, 0);
        Arrays.fill(waiting, 0);
        weightSum = 0;
    }

    public double[] estimate() {
        double[] theta = iterate();
        Arrays.setAll(
                theta,
                j -> (theta[j] == 0 && j < features) || weightSum == 0
                        ? theta[j]
                        : (sum[j] + waiting[j] * theta[j]) / weightSum);
        return theta;
    }
}
