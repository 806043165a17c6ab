package dev.lockstep.theory;

import dev.lockstep.data.Rows;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.hipparchus.linear.EigenDecompositionSymmetric;
import org.hipparchus.linear.LUDecomposition;
import org.hipparchus.linear.MatrixUtils;
import org.hipparchus.linear.RealMatrix;

/**
 * The mean loss over a pool of dense rows, with its optimum by Newton's method. It uses none of the library's arithmetic,
 * so that it can check it.
 */
final class Risk {
    /** Keeps Newton's step finite where columns are collinear. */
    private static final double RIDGE = 1e-11;

    private static final double FLAT = 1e-13;
    private static final int MOST_ITERATIONS = 60;

    final Rows rows;
    final int features;
    final boolean logistic;
    final double[] optimum;
    private final double[] x;
    private final double least;

    Risk(Rows rows, boolean logistic) {
        this.rows = rows;
        this.logistic = logistic;
        features = rows.features();
        x = rows.doubleValues();
        optimum = newton();
        least = value(optimum);
    }

    private double[] newton() {
        double[] theta = new double[features];
        for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
            double[] z = scores(theta);
            double[] gradient = meanOfRows(i -> slope(i, z[i]));
            RealMatrix damped = meanOfSquares(i -> curvature(z[i]))
                    .add(MatrixUtils.createRealIdentityMatrix(features).scalarMultiply(RIDGE));
            double[] step = inverse(damped).operate(gradient);
            theta = Vectors.minus(theta, step);
            if (Vectors.dot(gradient, step) < FLAT) {
                return theta;
            }
        }
        throw new IllegalArgumentException("Newton's method finds no optimum for these rows");
    }

    double excess(double[] theta) {
        return value(theta) - least;
    }

    private double value(double[] theta) {
        double[] z = scores(theta);
        return IntStream.range(0, z.length)
                .mapToDouble(i -> {
                    double margin = rows.label(i) * z[i];
                    return logistic
                            ? Math.max(0, -margin) + Math.log(1 + Math.exp(-Math.abs(margin)))
                            : Math.pow(z[i] - rows.label(i), 2) / 2;
                })
                .average()
                .orElseThrow();
    }

    double[] scores(double[] theta) {
        double[] z = new double[rows.size()];
        for (int i = 0; i < z.length; i++) {
            for (int j = 0; j < features; j++) {
                z[i] += x[i * features + j] * theta[j];
            }
        }
        return z;
    }

    private double slope(int row, double z) {
        return logistic ? sigmoid(z) - (rows.label(row) + 1) / 2 : z - rows.label(row);
    }

    private double curvature(double z) {
        return logistic ? sigmoid(z) * sigmoid(-z) : 1;
    }

    private static double sigmoid(double z) {
        return 1 / (1 + Math.exp(-z));
    }

    /** R², the mean of ‖x‖². */
    double meanSquaredNorm() {
        return Vectors.dot(x, x) / rows.size();
    }

    /** H at the optimum. */
    RealMatrix hessian() {
        double[] z = scores(optimum);
        return meanOfSquares(i -> curvature(z[i]));
    }

    /** C, the gradient's covariance at the optimum. */
    RealMatrix noise() {
        double[] z = scores(optimum);
        return meanOfSquares(i -> Math.pow(slope(i, z[i]), 2));
    }

    /** The logistic bias Δ = −½H⁻¹T[S], where HS + SH = C, which is diagonal in the eigenvectors of H. */
    double[] bias() {
        EigenDecompositionSymmetric eigen = new EigenDecompositionSymmetric(hessian());
        RealMatrix rotated = eigen.getVT().multiply(noise()).multiply(eigen.getV());
        for (int a = 0; a < features; a++) {
            for (int b = 0; b < features; b++) {
                rotated.multiplyEntry(a, b, 1 / (eigen.getEigenvalue(a) + eigen.getEigenvalue(b)));
            }
        }
        RealMatrix spread = eigen.getV().multiply(rotated).multiply(eigen.getVT());
        double[] z = scores(optimum);
        double[] third = meanOfRows(i -> {
            double[] row = Arrays.copyOfRange(x, i * features, (i + 1) * features);
            return curvature(z[i]) * (1 - 2 * sigmoid(z[i])) * Vectors.dot(row, spread.operate(row));
        });
        return inverse(hessian()).scalarMultiply(-0.5).operate(third);
    }

    static RealMatrix inverse(RealMatrix matrix) {
        return new LUDecomposition(matrix, 0).getSolver().getInverse();
    }

    private double[] meanOfRows(IntToDoubleFunction weight) {
        double[] mean = new double[features];
        for (int i = 0; i < rows.size(); i++) {
            double share = weight.applyAsDouble(i) / rows.size();
            for (int j = 0; j < features; j++) {
                mean[j] += share * x[i * features + j];
            }
        }
        return mean;
    }

    /** The weighted mean of xxᵀ. */
    private RealMatrix meanOfSquares(IntToDoubleFunction weight) {
        double[][] mean = new double[features][features];
        for (int i = 0; i < rows.size(); i++) {
            double share = weight.applyAsDouble(i) / rows.size();
            for (int a = 0; a < features; a++) {
                double scaled = share * x[i * features + a];
                for (int b = 0; scaled != 0 && b < features; b++) {
                    mean[a][b] += scaled * x[i * features + b];
                }
            }
        }
        return MatrixUtils.createRealMatrix(mean);
    }
}
