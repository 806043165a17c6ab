package dev.lockstep.internal.condition;

import dev.lockstep.internal.engine.Model;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How far an objective lies above its minimum over the features that a Hessian covers: ½gᵀH⁻¹g.
 *
 * @param largestPart the most that any one feature adds to those before it
 * @param directions the number of independent features, the intercept included
 * @param suspects the features that have far to go, the furthest first
 */
public record Distance(double total, double largestPart, int directions, List<Integer> suspects) {
    private static final int MOST_SUSPECTS = 3;

    public static Distance of(Model gradient, Hessian hessian) {
        double[] way = hessian.covered(gradient);
        hessian.factor.solveLower(way);
        double total = Cholesky.dot(way, way, 0) / 2, largest = 0;
        for (double part : way) {
            largest = Math.max(largest, part * part / 2);
        }
        hessian.factor.solveUpper(way);
        for (int place = 0; place < way.length; place++) {
            way[place] *= way[place] * hessian.diagonal[place];
        }
        List<Integer> suspects = IntStream.range(1, way.length)
                .filter(place -> way[place] > total)
                .boxed()
                .sorted(Comparator.comparingDouble(place -> -way[place]))
                .limit(MOST_SUSPECTS)
                .map(place -> hessian.features[place - 1])
                .toList();
        return new Distance(total, largest, hessian.factor.rank, suspects);
    }
}
