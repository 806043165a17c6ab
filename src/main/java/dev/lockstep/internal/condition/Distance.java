package dev.lockstep.internal.condition;

import dev.lockstep.internal.engine.Models;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How far an objective lies above its minimum over the features that a Hessian covers: ½gᵀH⁻¹g.
 *
 * @param largestPart the most that any one feature adds to those before it
 * @param directions the number of independent features, the intercept included, times the classes less one under softmax
 * @param suspects the features that have far to go, the furthest first
 */
public record Distance(double total, double largestPart, int directions, List<Integer> suspects) {
    private static final int MOST_SUSPECTS = 3;

    public static Distance of(Models gradients, Hessian hessian) {
        double[] moves = new double[hessian.diagonal.length];
        double sum = 0, largest = 0;
        for (int output = 0; output < gradients.count(); output++) {
            double[] way = hessian.covered(gradients.get(output));
            double bend = hessian.ofOutput[output];
            hessian.factor.solveLower(way);
            sum += Cholesky.dot(way, way, 0) / 2 / bend;
            for (double part : way) {
                largest = Math.max(largest, part * part / 2 / bend);
            }
            hessian.factor.solveUpper(way);
            for (int place = 0; place < way.length; place++) {
                moves[place] += way[place] * (way[place] * hessian.diagonal[place]) / bend;
            }
        }
        double total = sum;
        List<Integer> suspects = IntStream.range(1, moves.length)
                .filter(place -> moves[place] > total)
                .boxed()
                .sorted(Comparator.comparingDouble(place -> -moves[place]))
                .limit(MOST_SUSPECTS)
                .map(place -> hessian.features[place - 1])
                .toList();
        return new Distance(total, largest, hessian.factor.rank * Math.max(1, gradients.count() - 1), suspects);
    }
}
