package dev.lockstep.internal.solve;

import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.condition.Dense;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.Gram;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * What earlier rows leave for a run that resumes them: the quadratic model of their mean loss around a point, in the scale's {@link Coordinates}. It
 * is exact for least squares. No one changes the arrays.
 *
 * @param root rows whose squares add up to the Hessian. Unlike that, they keep the digits of collinear columns.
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
            int[] places = IntStream.range(0, centre.length).toArray();
            Arrays.stream(prior.root)
                    .forEach(row ->
                            gram.add(1, places, toScale.times(prior.padded(row, coordinates), true), places.length));
            hessian = gram.matrix();
        }

        /** Adds a share of the gradient at x to a sum, and returns that share of the loss. */
        double addGradient(double[] x, double share, double[] sum) {
            double[] move = Dense.plus(x, -1, centre), slopes = gradient.clone();
            for (int i = 0; i < x.length; i++) {
                Dense.add(move[i], hessian[i], slopes);
            }
            Dense.add(share, slopes, sum);
            return share * (meanLoss + Dense.dot(Dense.plus(gradient, 1, slopes), move) / 2);
        }
    }

    /** Stands in where no Hessian was kept: the model is taken to be its rows' optimum, and the features to be uncorrelated. */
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

    /** Adds a pull towards a model of zeros, at this intercept, for each class that is new. The curvatures may have further features. */
    public Prior withClasses(int outputs, double intercept, double[] curvatures) {
        double[] centres = new double[Math.max(1, outputs - 1) * (features + 1)],
                mean = new Coordinates(centre.length / (features + 1) + 1, features, true).mean(centre);
        mean[0] += intercept;
        Arrays.setAll(centres, i -> i < centre.length ? centre[i] : mean[i % mean.length]);
        return withClasses(centres, Arrays.copyOf(gradient, centres.length), curvatures);
    }

    private Prior withClasses(double[] centres, double[] slopes, double[] curvatures) {
        double[][] rows = Arrays.copyOf(root, centres.length);
        for (int i = root.length; i < rows.length; i++) {
            rows[i] = Dense.times(Math.sqrt(curvatures[i % (features + 1)]), Basis.unit(i, rows.length));
        }
        return new Prior(features, centres, slopes, meanLoss, rows);
    }

    /** The same for the opposite scores. */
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
