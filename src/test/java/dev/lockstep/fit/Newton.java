package dev.lockstep.fit;

import dev.lockstep.sgd.Loss;
import java.util.stream.IntStream;
import org.hipparchus.linear.MatrixUtils;
import org.hipparchus.linear.QRDecomposition;
import org.hipparchus.linear.RealMatrix;
import org.hipparchus.linear.RealVector;

/** The exact solver for logistic and squared loss, on columns of full rank and without an intercept. */
final class Newton {
    private Newton() {}

    static RealVector solve(double[][] x, double[] labels, Loss loss) {
        RealMatrix rows = MatrixUtils.createRealMatrix(x);
        RealVector weights = MatrixUtils.createRealVector(x[0].length);
        for (int iteration = 0; iteration < 50; iteration++) {
            RealVector scores = rows.operate(weights), slopes = scores.copy();
            RealMatrix bent = rows.copy();
            for (int i = 0; i < x.length; i++) {
                double slope = loss.derivative(labels[i], scores.getEntry(i)), size = Math.abs(slope);
                slopes.setEntry(i, slope);
                bent.setRowVector(i, rows.getRowVector(i).mapMultiply(loss.isClassification() ? size * (1 - size) : 1));
            }
            RealVector move = new QRDecomposition(rows.transposeMultiply(bent))
                    .getSolver()
                    .solve(rows.preMultiply(slopes));
            double before = meanLoss(x, labels, loss, weights);
            while (meanLoss(x, labels, loss, weights.subtract(move)) > before) {
                move = move.mapDivide(2);
            }
            weights = weights.subtract(move);
        }
        return weights;
    }

    static double meanLoss(double[][] x, double[] labels, Loss loss, RealVector weights) {
        return IntStream.range(0, x.length)
                .mapToDouble(i -> loss.value(labels[i], weights.dotProduct(MatrixUtils.createRealVector(x[i]))))
                .average()
                .orElseThrow();
    }
}
