package dev.lockstep;

import java.util.Arrays;

/** The recursion as the textbook writes it, sharing no code with the library. The intercept is the last weight. */
public final class Literal {
    private final Recipe recipe;
    private final double step;
    private final double l2;
    private final double[] theta, q;
    private final double[] sum;
    private double weightSum;
    private long k;

    public Literal(Recipe recipe, int features) {
        this(recipe, features, recipe.step, recipe.l2);
    }

    public Literal(Recipe recipe, int features, double step, double l2) {
        this.recipe = recipe;
        this.step = step;
        this.l2 = l2;
        theta = Arrays.copyOf(recipe.start.weights(), features + 1);
        theta[features] = recipe.start.intercept();
        q = theta.clone();
        sum = new double[features + 1];
        k = recipe.startStep;
        accumulate();
    }

    public double step(double[] x, double y, double w) {
        double z = score(theta, x);
        if (w > 0) {
            descend(x, w * derivative(recipe, y, z));
        }
        return z;
    }

    void descend(double[] x, double g) {
        k++;
        double gamma = step * Math.pow(1 + (double) (k - 1) / recipe.decayScale, -recipe.decay);
        for (int j = 0; j < x.length; j++) {
            theta[j] = (1 - gamma * l2) * theta[j] - gamma * g * x[j];
        }
        theta[x.length] -= recipe.intercept ? gamma * g : 0;
        for (int j = 0; j <= x.length && recipe.momentumStep > 0; j++) {
            q[j] -= recipe.momentumStep * (double) k * g * (j < x.length ? x[j] : recipe.intercept ? 1 : 0);
            theta[j] = ((double) k * theta[j] + q[j]) / (double) (k + 1);
        }
        accumulate();
    }

    static double derivative(Recipe recipe, double y, double z) {
        return switch (recipe.loss) {
            case "logistic" -> -y / (1 + Math.exp(y * z));
            case "hinge" -> y * z <= 1 ? -y : 0;
            case "huber" -> Math.max(-recipe.huberDelta, Math.min(recipe.huberDelta, z - y));
            default -> z - y;
        };
    }

    private void accumulate() {
        if (k >= recipe.averageFrom && !recipe.average.equals("none")) {
            double keep = recipe.average.equals("exponential") ? recipe.forget : 1;
            double p = recipe.average.equals("linear") ? (double) k + 1 : 1;
            Arrays.setAll(sum, j -> keep * sum[j] + p * theta[j]);
            weightSum = keep * weightSum + p;
        }
    }

    public void restartAverage() {
        Arrays.fill(sum, 0);
        weightSum = 0;
    }

    public double[] iterate() {
        return theta.clone();
    }

    public double[] estimate() {
        return weightSum == 0
                ? iterate()
                : Arrays.stream(sum).map(s -> s / weightSum).toArray();
    }

    public static double score(double[] weights, double[] x) {
        double z = weights[x.length];
        for (int j = 0; j < x.length; j++) {
            z += weights[j] * x[j];
        }
        return z;
    }
}
