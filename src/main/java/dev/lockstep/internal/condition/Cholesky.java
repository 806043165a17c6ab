package dev.lockstep.internal.condition;

/** A symmetric matrix as UᵀU. A column that depends on those before it gets a row of zeros, which leaves out the null space. */
final class Cholesky {
    /** A column depends on the others if they leave less than this share of its square. */
    private static final double DEPENDENT = 1e-12;

    final double[][] upper;
    final int size, rank;

    Cholesky(double[][] matrix) {
        this(matrix, DEPENDENT);
    }

    /** Factors in place a matrix of which the upper triangle is filled. Each inner loop is one that C2 vectorizes. */
    Cholesky(double[][] matrix, double dependent) {
        upper = matrix;
        size = matrix.length;
        int independent = 0;
        for (int i = 0; i < size; i++) {
            double[] row = upper[i];
            double square = row[i];
            for (int k = 0; k < i; k++) {
                add(-upper[k][i], upper[k], row, i);
            }
            double factor = row[i] > dependent * square ? 1 / Math.sqrt(row[i]) : 0;
            for (int j = i; j < size; j++) {
                row[j] = factor > 0 ? factor * row[j] : 0;
            }
            independent += factor > 0 ? 1 : 0;
        }
        rank = independent;
    }

    /** Does y += a·x, from an index on. */
    static void add(double a, double[] x, double[] y, int from) {
        for (int j = from; j < y.length; j++) {
            y[j] += a * x[j];
        }
    }

    /** Returns a row of the matrix itself. */
    double[] line(int i) {
        double[] line = new double[size];
        for (int k = 0; k <= i; k++) {
            add(upper[k][i], upper[k], line, k);
        }
        return line;
    }

    /** Returns the rows of U⁻¹. */
    double[][] inverseOfUpper() {
        double[][] rows = new double[size][size];
        for (int i = 0; i < size; i++) {
            rows[i][i] = 1;
            solveLower(rows[i]);
        }
        return rows;
    }

    /** Replaces x by U⁻ᵀx. */
    void solveLower(double[] x) {
        for (int i = 0; i < size; i++) {
            x[i] = upper[i][i] > 0 ? x[i] / upper[i][i] : 0;
            if (x[i] != 0) {
                add(-x[i], upper[i], x, i + 1);
            }
        }
    }

    /** Replaces x by U⁻¹x. */
    void solveUpper(double[] x) {
        for (int i = size - 1; i >= 0; i--) {
            x[i] = upper[i][i] > 0 ? (x[i] - dot(upper[i], x, i + 1)) / upper[i][i] : 0;
        }
    }

    static double dot(double[] x, double[] y, int from) {
        double sum = 0;
        for (int j = from; j < y.length; j++) {
            sum += x[j] * y[j];
        }
        return sum;
    }
}
