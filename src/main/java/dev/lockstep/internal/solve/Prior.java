package dev.lockstep.internal.solve;

import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.condition.Dense;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.Gram;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * A summary of the earlier rows for a resumed run: the quadratic model of their mean loss around a point, in scaled
 * {@link Coordinates}. It is exact for least squares. No one changes the arrays.
 *
 * @param root a matrix R for which RᵀR is the Hessian. It keeps the precision that the Hessian loses on collinear
 *     columns.
 */
@SuppressWarnings("ArrayRecordComponent") // No one compares two.
public record Prior(int features, double[] centre, double[] gradient, double meanLoss, double[][] root) {
    /** The same in a solver's coordinates. */
    static final class Quadratic {
        final double[][] hessian;
        final double[] centre;
        private final double[] gradient;
        private final double meanLoss;

        Quadratic(Prior prior, Coordinates coordinates, Basis toScale, Basis fromScale) {
            meanLoss = prior.meanLoss;
            centre = fromScale.times(prior.padded(prior.centre, coordinates), false);
            gradient = toScale.times(prior.padded(prior.gradient, coordinates), true);
            Gram gram = new Gram(centre.length, Math.pow(centre.length, 3) < Constants.VECTOR_WORK);
            int[] indices = IntStream.range(0, centre.length).toArray();
            Arrays.stream(prior.root)
                    .forEach(row ->
                            gram.add(1, indices, toScale.times(prior.padded(row, coordinates), true), indices.length));
            hessian = gram.matrix();
        }

        /** Adds a share of the gradient at x to a sum, and returns that share of the loss. */
        double addGradient(double[] x, double share, double[] sum) {
            double[] move = Dense.plus(x, -1, centre), newGradient = gradient.clone();
            for (int i = 0; i < x.length; i++) {
                Dense.add(move[i], hessian[i], newGradient);
            }
            Dense.add(share, newGradient, sum);
            return share * (meanLoss + Dense.dot(Dense.plus(gradient, 1, newGradient), move) / 2);
        }
    }

    /** Approximates a prior where no Hessian was stored. It assumes an optimal model and uncorrelated features. */
    public static Prior guess(Models model, Penalty penalty, double[] curvatures) {
        Coordinates coordinates = new Coordinates(model.count(), model.features(), true);
        double[] gradient = coordinates.join(
                c -> 0,
                c -> Arrays.stream(model.get(c).weights)
                        .map(w -> -penalty.l2() * w - penalty.l1() * Math.signum(w))
                        .toArray());
        return new Prior(model.features(), new double[0], new double[0], 0, new double[0][])
                .withClasses(coordinates.of(model), gradient, curvatures);
    }

    /**
     * Adds a diagonal prior for each new class, centred on zero weights and this intercept. The curvatures may cover
     * more features than this prior has.
     */
    public Prior withClasses(int outputs, double intercept, double[] curvatures) {
        double[] centres = new double[Math.max(1, outputs - 1) * (features + 1)],
                mean = new Coordinates(centre.length / (features + 1) + 1, features, true).mean(centre);
        mean[0] += intercept;
        Arrays.setAll(centres, i -> i < centre.length ? centre[i] : mean[i % mean.length]);
        return withClasses(centres, Arrays.copyOf(gradient, centres.length), curvatures);
    }

    private Prior withClasses(double[] centres, double[] newGradient, double[] curvatures) {
        double[][] rows = Arrays.copyOf(root, centres.length);
        for (int i = root.length; i < rows.length; i++) {
            rows[i] = Dense.times(Math.sqrt(curvatures[i % (features + 1)]), Basis.unit(i, rows.length));
        }
        return new Prior(features, centres, newGradient, meanLoss, rows);
    }

    /** Returns the prior for the model with negated scores. */
    public Prior negated() {
        return new Prior(features, Dense.times(-1, centre), Dense.times(-1, gradient), meanLoss, root);
    }

    /** The earlier rows were 0 in any new feature. */
    private double[] padded(double[] x, Coordinates coordinates) {
        double[] padded = new double[coordinates.size()];
        for (int block = 0; block * (features + 1) < x.length; block++) {
            System.arraycopy(x, block * (features + 1), padded, block * coordinates.width(), features + 1);
        }
        return padded;
    }
}
