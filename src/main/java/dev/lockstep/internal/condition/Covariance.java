package dev.lockstep.internal.condition;

import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.rows.Gram;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** What a {@link Sandwich} tells once H is factored: Newton's step H⁻¹g, the null space, and the covariance H⁻¹CH⁻¹. */
public final class Covariance {
    /** A column depends on the others if they leave less than this share of its square, which sums over many rows blur. */
    private static final double DEPENDENT = 1e-10;

    /** A part of a null vector under this share of the whole is no more than a dependent column may differ by. */
    private static final double NO_PART = 1e-5;

    /** Along a null vector, rounding leaves a gradient under this share of the rows' own pulls. */
    private static final double NO_PULL = 1e-3;

    /** Where classes are separable, a weight with a step or a variance over these, in scores, is on its way to infinity. */
    private static final double MOVING = 1e-3, VAGUE = 1e3;

    private final Sandwich sums;
    private final int size;

    /** The places by rising diagonal. The column that is found to depend on others is then their largest, and shows it most clearly. */
    private final int[] order;

    private final double[] roots, step;
    private final Cholesky factor;
    private final List<double[]> nullVectors;

    public Covariance(Sandwich sums) {
        this.sums = sums;
        size = sums.gradient.length;
        double[][] hessian = sums.hessian.matrix(), ordered = new double[size][];
        roots = IntStream.range(0, size)
                .mapToDouble(j -> Math.sqrt(hessian[j][j]))
                .toArray();
        order = IntStream.range(0, size)
                .boxed()
                .sorted(Comparator.comparingDouble(j -> roots[j]))
                .mapToInt(j -> j)
                .toArray();
        Arrays.setAll(ordered, i -> inOrder(hessian[order[i]]));
        factor = new Cholesky(ordered, DEPENDENT);
        step = solve(sums.gradient);
        nullVectors = IntStream.range(0, size)
                .filter(k -> factor.upper[k][k] == 0)
                .mapToObj(this::nullVector)
                .toList();
    }

    private double[] inOrder(double[] byPlace) {
        return Arrays.stream(order).mapToDouble(place -> byPlace[place]).toArray();
    }

    private double[] byPlace(double[] inOrder) {
        double[] byPlace = new double[size];
        IntStream.range(0, size).forEach(i -> byPlace[order[i]] = inOrder[i]);
        return byPlace;
    }

    private double[] solve(double[] right) {
        double[] x = inOrder(right);
        factor.solveLower(x);
        factor.solveUpper(x);
        return byPlace(x);
    }

    /** The k-th column less the sum of the earlier ones that makes it up. */
    private double[] nullVector(int k) {
        double[] x = new double[size];
        Arrays.setAll(x, i -> i < k ? -factor.upper[i][k] : 0);
        factor.solveUpper(x);
        Arrays.setAll(x, i -> i == k ? 1 : Math.abs(x[i]) * roots[order[i]] > NO_PART * roots[order[k]] ? x[i] : 0);
        return byPlace(x);
    }

    public int rank() {
        return factor.rank;
    }

    /** Returns the model after a share of Newton's step. */
    public Model stepped(double share) {
        double[] weights = sums.model.weights.clone();
        Cholesky.add(-share, step, weights, 0);
        return new Model(weights, sums.model.intercept - share * step[size - 1]);
    }

    /** The step's length in standard errors. */
    public double errors() {
        return Math.sqrt(Math.abs(Cholesky.dot(step, sums.gradient, 0)) / sums.dispersion());
    }

    /** The share by which the step may change the matrices, on the whole or for a rare feature. */
    public double change() {
        double most = Math.sqrt(Math.abs(Cholesky.dot(step, sums.gradient, 0)) / sums.bends());
        for (int place = 0; place < size; place++) {
            most = Math.max(most, Math.abs(step[place]) * sums.size(place));
        }
        return most / sums.unit();
    }

    /** Whether the loss falls in a direction in which it does not bend, so that Newton's step misses it. */
    public boolean isBlind() {
        double[][] scatter = sums.scatter.matrix();
        return nullVectors.stream()
                .anyMatch(way -> Math.abs(Cholesky.dot(way, sums.gradient, 0))
                        > NO_PULL * uncancelled(way, j -> Math.sqrt(scatter[j][j])));
    }

    /** A product as it would be if none of its terms cancelled. */
    private double uncancelled(double[] way, IntToDoubleFunction other) {
        return IntStream.range(0, size)
                .mapToDouble(j -> Math.abs(way[j] * other.applyAsDouble(j)))
                .sum();
    }

    /**
     * Returns the variance of each feature's weight, and last that of a sum of all the places' weights. It is NaN where H leaves
     * the weight open, and infinite where the weight separates the classes.
     */
    public double[] variances(double[] sum, boolean separable) {
        int last = size - 1;
        double[][] lines = inverse();
        lines[last] = solve(sum);
        double[] variances = sums.scatter.forms(lines);
        for (int j = 0; j < size; j++) {
            double[] parts = j == last ? sum : unit(j);
            double reach = j == last ? 1 / Math.sqrt(Cholesky.dot(sum, sum, 0)) : sums.size(j);
            boolean runs = separable
                    && (Math.abs(Cholesky.dot(parts, step, 0)) * reach > MOVING
                            || Cholesky.dot(lines[j], parts, 0) * sums.dispersion() * reach * reach > VAGUE);
            variances[j] = isOpen(j, sum) ? Double.NaN : runs ? Double.POSITIVE_INFINITY : Math.max(0, variances[j]);
        }
        return variances;
    }

    private double[] unit(int place) {
        double[] x = new double[size];
        x[place] = 1;
        return x;
    }

    private boolean isOpen(int j, double[] sum) {
        return nullVectors.stream()
                .anyMatch(way -> j < size - 1
                        ? way[j] != 0
                        : Math.abs(Cholesky.dot(sum, way, 0)) > NO_PART * (1 + uncancelled(way, i -> sum[i])));
    }

    /** H⁻¹ = U⁻¹U⁻ᵀ, by place, without the null space. */
    private double[][] inverse() {
        double[][] rows = factor.inverseOfUpper();
        Gram inverse = new Gram(size);
        double[] column = new double[size];
        for (int i = 0; i < size; i++) {
            for (int j = 0; j <= i; j++) {
                column[j] = rows[j][i];
            }
            inverse.add(1, order, column, i + 1);
        }
        return inverse.matrix();
    }
}
