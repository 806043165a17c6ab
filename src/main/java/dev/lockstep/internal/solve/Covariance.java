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

/** The sandwich covariance H⁻¹CH⁻¹ of the weights, at the optimum that a solver goes on to. */
public final class Covariance {
    /** A part of a null vector under this share of the whole is no more than a dependent column may differ by. */
    private static final double NO_PART = 1e-5;

    private final Newton newton;
    private final boolean runsOn;

    /** The places by rising diagonal. The column that is found to depend on others is then their largest, and shows it most clearly. */
    private final int[] order;

    private final Cholesky factor;

    /** Takes a solver that sums exactly. */
    public Covariance(Newton newton) {
        this.newton = newton;
        newton.minimise(Constants.CONVERGED / 16);
        for (double share = Constants.LOOSEST; share >= Constants.TIGHTEST && isStepLong(); share /= 8) {
            newton.minimise(share);
        }
        runsOn = isStepLong();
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
        return newton.decrement <= newton.part(Constants.CONVERGED / 16) && !newton.hasSlopeInNullSpace();
    }

    /** The model after the last step. */
    public Models model() {
        return newton.objective.coordinates.models(Dense.plus(newton.at.x, 1, newton.step));
    }

    /** The number of weights that the rows identify, for each block. */
    public double rank() {
        return (double) factor.rank / newton.objective.coordinates.blocks();
    }

    /** The number of rows at which the loss bends. */
    public double curvedRows() {
        return newton.sums.curvedRows;
    }

    /** Whether only one row has a feature. That row is then fitted exactly, and shows none of its noise. */
    public boolean hasOneRow(int feature) {
        return newton.sums.entries[feature + 1] == 1;
    }

    /**
     * Returns for each output the variance of its intercept, and then of each weight, in the units that the basis leads to. It is NaN where the rows leave
     * the weight open, and infinite where it separates the classes.
     */
    public double[][] variances(Basis toUnits) {
        Coordinates coordinates = newton.objective.coordinates;
        int size = order.length, width = coordinates.width();
        Gram gram = new Gram(size, Math.pow(size, 3) < Constants.VECTOR_WORK);
        int[] places = IntStream.range(0, size).toArray();
        factor.forEachOfInverse(column -> gram.add(1 / newton.objective.rows, places, byPlace(column), size));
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
            boolean runs = Dense.dot(sum, lines[k]) * newton.dispersion() > Constants.VAGUE * square
                    || (runsOn && Math.abs(Dense.dot(sum, newton.step)) > Constants.SHORT_STEP / 8 * Math.sqrt(square));
            variances[k / width][k % width] = nullVectors.stream().anyMatch(way -> moves(way, sum))
                    ? Double.NaN
                    : runs && newton.objective.loss.isClassification() ? Double.POSITIVE_INFINITY : 0;
        }
        double[] forms = requireNonNull(newton.sums.scatter).forms(lines);
        for (int k = 0; k < lines.length; k++) {
            variances[k / width][k % width] += Math.max(0, forms[k]);
        }
        return variances;
    }

    /** What reads one place of an output's model from the coordinates. */
    private double[] functional(int output, int place) {
        Coordinates coordinates = newton.objective.coordinates;
        double[] sum = new double[order.length];
        for (int block = 0, first = coordinates.outputs() - coordinates.blocks();
                block < coordinates.blocks();
                block++) {
            sum[block * coordinates.width() + place] =
                    (block + first == output ? 1 : 0) - (double) first / coordinates.outputs();
        }
        return sum;
    }

    private double[] byPlace(double[] inOrder) {
        double[] byPlace = new double[order.length];
        IntStream.range(0, order.length).forEach(i -> byPlace[order[i]] = inOrder[i]);
        return byPlace;
    }

    /** The k-th column less the sum of the earlier ones that makes it up. */
    private double[] nullVector(int k) {
        double[] x = factor.solveUpper(IntStream.range(0, order.length)
                .mapToDouble(i -> i < k ? -factor.upper[i][k] : 0)
                .toArray());
        Arrays.setAll(
                x,
                i -> i == k ? 1 : x[i] * x[i] * factor.diagonal[i] > NO_PART * NO_PART * factor.diagonal[k] ? x[i] : 0);
        return byPlace(x);
    }

    private static boolean moves(double[] way, double[] sum) {
        double terms = IntStream.range(0, way.length)
                .mapToDouble(i -> Math.abs(way[i] * sum[i]))
                .sum();
        return Math.abs(Dense.dot(way, sum)) > NO_PART * terms;
    }
}
