package dev.lockstep.internal.solve;

import dev.lockstep.internal.condition.Dense;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A symmetric matrix as UᵀU. A column that depends on those before it gets a row of zeros, which leaves out the null space. */
final class Cholesky {
    /** A column depends on the others if they leave less than this share of its square, which sums over many rows blur. */
    private static final double DEPENDENT = 1e-10;

    /** Rounding leaves a gradient along a null vector that would not matter even at this share of the curvature. */
    private static final double FLATTEST = 1e-18;

    final double[][] upper;
    final double[] diagonal;
    final int size, rank;

    /** Factors the rows and columns at these places. Each inner loop is one that C2 vectorizes. */
    Cholesky(double[][] matrix, int[] places) {
        size = places.length;
        upper = new double[size][size];
        diagonal = new double[size];
        for (int i = 0; i < size; i++) {
            double[] row = upper[i];
            for (int j = i; j < size; j++) {
                row[j] = matrix[places[i]][places[j]];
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

    /** Returns the x for which the matrix times x is the right side, as far as that lies outside the null space. */
    double[] solve(double[] right) {
        double[] x = right.clone();
        solveLower(x);
        return solveUpper(x);
    }

    /** What a Newton step on this gradient might miss by leaving out the null space. */
    double hiddenGain(double[] gradient) {
        return solveLower(gradient.clone());
    }

    /** Replaces x by U⁻ᵀx, and returns its hidden gain. */
    private double solveLower(double[] x) {
        double hidden = 0;
        for (int i = 0; i < size; i++) {
            hidden += upper[i][i] > 0 || x[i] == 0 ? 0 : x[i] * (x[i] / (FLATTEST * diagonal[i]));
            x[i] = upper[i][i] > 0 ? x[i] / upper[i][i] : 0;
            if (x[i] != 0) {
                Dense.add(-x[i], upper[i], x, i + 1);
            }
        }
        return hidden;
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

    /** Hands over the columns of U⁻¹ in one array. Their squares add up to the matrix's inverse. */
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
