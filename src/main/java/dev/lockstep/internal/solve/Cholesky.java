package dev.lockstep.internal.solve;

import dev.lockstep.internal.condition.Dense;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Factors a positive semidefinite matrix as UᵀU. A column that depends on the earlier ones gets a row of zeros in U,
 * which leaves out the null space.
 */
final class Cholesky {
    /** A column is dependent if its pivot is below this fraction of its diagonal, as long sums are no more accurate. */
    private static final double DEPENDENT = 1e-10;

    /** The relative curvature assumed along a null vector. Even at this, a gradient due to rounding gains nothing. */
    private static final double FLATTEST = 1e-18;

    final double[][] upper;
    final double[] diagonal;
    final int size, rank;

    /** Factors the rows and columns at these indices. Each inner loop is one that C2 vectorizes. */
    Cholesky(double[][] matrix, int[] indices) {
        size = indices.length;
        upper = new double[size][size];
        diagonal = new double[size];
        for (int i = 0; i < size; i++) {
            double[] row = upper[i];
            for (int j = i; j < size; j++) {
                row[j] = matrix[indices[i]][indices[j]];
            }
            diagonal[i] = row[i];
            for (int k = 0; k < i; k++) {
                Dense.add(-upper[k][i], upper[k], row, i);
            }
            upper[i] = row[i] > DEPENDENT * diagonal[i] ? Dense.times(1 / Math.sqrt(row[i]), row) : new double[size];
        }
        rank = (int) IntStream.range(0, size).filter(i -> upper[i][i] > 0).count();
    }

    Cholesky(double[][] matrix) {
        this(matrix, IntStream.range(0, matrix.length).toArray());
    }

    /** Solves the linear system, ignoring the part of the right-hand side that lies in the null space. */
    double[] solve(double[] right) {
        double[] x = right.clone();
        solveLower(x);
        return solveUpper(x);
    }

    /** Estimates the decrease that a Newton step on this gradient misses by ignoring the null space. */
    double nullSpaceGain(double[] gradient) {
        return solveLower(gradient.clone());
    }

    /** Replaces x by U⁻ᵀx, and returns its {@link #nullSpaceGain}. */
    private double solveLower(double[] x) {
        double missed = 0;
        for (int i = 0; i < size; i++) {
            missed += upper[i][i] > 0 || x[i] == 0 ? 0 : x[i] * (x[i] / (FLATTEST * diagonal[i]));
            x[i] = upper[i][i] > 0 ? x[i] / upper[i][i] : 0;
            if (x[i] != 0) {
                Dense.add(-x[i], upper[i], x, i + 1);
            }
        }
        return missed;
    }

    /** Replaces x by U⁻¹x, and returns it. */
    double[] solveUpper(double[] x) {
        for (int i = size - 1; i >= 0; i--) {
            double right = x[i];
            x[i] = 0;
            x[i] = upper[i][i] > 0 ? (right - Dense.dot(upper[i], x)) / upper[i][i] : 0;
        }
        return x;
    }

    /** Passes each column of U⁻¹ in one reused array. Their outer products add up to the matrix's inverse. */
    void forEachOfInverse(Consumer<double[]> action) {
        double[][] rows = new double[size][size];
        for (int i = 0; i < size; i++) {
            rows[i][i] = 1;
            solveLower(rows[i]);
        }
        double[] column = new double[size];
        for (int k = 0; k < size; k++) {
            for (int i = 0; i <= k; i++) {
                column[i] = rows[i][k];
            }
            action.accept(column);
        }
    }
}
