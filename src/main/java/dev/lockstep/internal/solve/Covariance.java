package dev.lockstep.internal.solve;

import static java.util.Objects.requireNonNull;

import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.condition.Dense;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.Gram;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** The sandwich covariance H⁻¹CH⁻¹ of the weights, at the optimum to which it first drives the solver. */
public final class Covariance {
    /** A component of a null vector below this fraction of the whole is within the tolerance for dependent columns. */
    private static final double NEGLIGIBLE = 1e-5;

    private final Newton newton;
    private final boolean stillMoving;

    /**
     * The indices by ascending diagonal. The column found to be dependent is then the largest of its set, and shows the
     * dependence most clearly.
     */
    private final int[] order;

    private final Cholesky factor;

    /** Takes a solver that computes the exact Hessian. */
    public Covariance(Newton newton) {
        this.newton = newton;
        newton.minimise(Constants.CONVERGED / 16);
        for (double share = Constants.LOOSEST; share >= Constants.TIGHTEST && isStepLong(); share /= 8) {
            newton.minimise(share);
        }
        stillMoving = isStepLong();
        order = IntStream.range(0, newton.at.x.length)
                .boxed()
                .sorted(Comparator.comparingDouble(j -> newton.lossHessian[j][j]))
                .mapToInt(j -> j)
                .toArray();
        factor = new Cholesky(newton.lossHessian, order);
    }

    private boolean isStepLong() {
        return Arrays.stream(newton.step).anyMatch(move -> Math.abs(move) > Constants.SHORT_STEP * newton.at.unit());
    }

    public boolean isAtOptimum() {
        return newton.decrement <= newton.part(Constants.CONVERGED / 16) && !newton.hasGradientInNullSpace();
    }

    /** The model after the last step. */
    public Models model() {
        return newton.objective.coordinates.models(Dense.plus(newton.at.x, 1, newton.step));
    }

    /** The number of weights that the rows identify, for each block. */
    public double rank() {
        return (double) factor.rank / newton.objective.coordinates.blocks();
    }

    /** The number of rows at which the loss has positive curvature. */
    public double curvedRows() {
        return newton.sums.curvedRows;
    }

    /** Whether only one row has a feature. That row is then fitted exactly, and shows none of its noise. */
    public boolean hasOneRow(int feature) {
        return newton.sums.entries[feature + 1] == 1;
    }

    /**
     * Returns for each output the variance of its intercept, and then of each weight, in the basis's target units. It
     * is NaN where the rows do not identify the weight, and infinite where it separates the classes.
     */
    public double[][] variances(Basis toUnits) {
        Coordinates coordinates = newton.objective.coordinates;
        int size = order.length, width = coordinates.width();
        Gram gram = new Gram(size, Math.pow(size, 3) < Constants.VECTOR_WORK);
        int[] indices = IntStream.range(0, size).toArray();
        factor.forEachOfInverse(column -> gram.add(1 / newton.objective.rows, indices, unpermuted(column), size));
        double[][] inverse = gram.matrix(),
                lines = new double[coordinates.outputs() * width][size],
                variances = new double[coordinates.outputs()][width];
        List<double[]> nullVectors = IntStream.range(0, size)
                .filter(k -> factor.upper[k][k] == 0)
                .mapToObj(this::nullVector)
                .toList();
        for (int k = 0; k < lines.length; k++) {
            double[] sum = toUnits.times(functional(k / width, k % width), true);
            for (int i = 0; i < size; i++) {
                if (sum[i] != 0) {
                    Dense.add(sum[i], inverse[i], lines[k]);
                }
            }
            double square = Dense.dot(sum, sum);
            boolean unbounded = Dense.dot(sum, lines[k]) * newton.dispersion() > Constants.SEPARABLE_VARIANCE * square
                    || (stillMoving
                            && Math.abs(Dense.dot(sum, newton.step)) > Constants.SHORT_STEP / 8 * Math.sqrt(square));
            variances[k / width][k % width] = nullVectors.stream().anyMatch(direction -> moves(direction, sum))
                    ? Double.NaN
                    : unbounded && newton.objective.loss.isClassification() ? Double.POSITIVE_INFINITY : 0;
        }
        double[] forms = requireNonNull(newton.sums.scatter).forms(lines);
        for (int k = 0; k < lines.length; k++) {
            variances[k / width][k % width] += Math.max(0, forms[k]);
        }
        return variances;
    }

    /** Returns the linear functional that extracts one coefficient of an output's model from the coordinates. */
    private double[] functional(int output, int index) {
        Coordinates coordinates = newton.objective.coordinates;
        double[] sum = new double[order.length];
        for (int block = 0, first = coordinates.outputs() - coordinates.blocks();
                block < coordinates.blocks();
                block++) {
            sum[block * coordinates.width() + index] =
                    (block + first == output ? 1 : 0) - (double) first / coordinates.outputs();
        }
        return sum;
    }

    private double[] unpermuted(double[] inOrder) {
        double[] unpermuted = new double[order.length];
        IntStream.range(0, order.length).forEach(i -> unpermuted[order[i]] = inOrder[i]);
        return unpermuted;
    }

    /** Returns the null vector that expresses the k-th column as a combination of the earlier ones. */
    private double[] nullVector(int k) {
        double[] x = factor.solveUpper(IntStream.range(0, order.length)
                .mapToDouble(i -> i < k ? -factor.upper[i][k] : 0)
                .toArray());
        Arrays.setAll(
                x,
                i -> i == k
                        ? 1
                        : x[i] * x[i] * factor.diagonal[i] > NEGLIGIBLE * NEGLIGIBLE * factor.diagonal[k] ? x[i] : 0);
        return unpermuted(x);
    }

    private static boolean moves(double[] direction, double[] sum) {
        double terms = IntStream.range(0, direction.length)
                .mapToDouble(i -> Math.abs(direction[i] * sum[i]))
                .sum();
        return Math.abs(Dense.dot(direction, sum)) > NEGLIGIBLE * terms;
    }
}
