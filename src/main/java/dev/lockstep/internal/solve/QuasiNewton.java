package dev.lockstep.internal.solve;

import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.condition.Dense;
import dev.lockstep.internal.engine.Models;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/**
 * Bounds the suboptimality of a wide, penalised problem by the duality gap. SGD's noise in directions of high curvature
 * adds little loss, but makes that bound useless. So steps of L-BFGS remove the noise first. Under an L1 penalty they
 * keep to one orthant, as in Andrew and Gao's OWL-QN.
 */
public final class QuasiNewton {
    private static final int MEMORY = 5;
    private static final double WOLFE_CURVATURE = 0.9;

    private final Objective objective;

    /** The inverse of the Hessian's diagonal, roughly. */
    private final double[] scales;

    /** The latest correction pairs, newest first: each step s, its change of the gradient y, and ⟨s, y⟩. */
    private final Deque<double[][]> history = new ArrayDeque<>();

    private Objective.Point at;
    private double lowerBound;

    /** @param curvatures roughly the loss's second derivative along the intercept, and then along each feature */
    public QuasiNewton(Objective objective, Models start, double[] curvatures) {
        this.objective = objective;
        at = objective.new Point(objective.coordinates.of(start), Detail.GRADIENT);
        scales = new double[at.x.length];
        Arrays.setAll(
                scales, i -> 1 / (curvatures[i % curvatures.length] + (objective.isWeight(i) ? objective.l2 : 0)));
        raiseBound();
    }

    /** Steps until the gap is half the convergence threshold, or until the rows have been read {@code passes} times. */
    public QuasiNewton minimise(int passes) {
        while (objective.passes < passes && gap() > Constants.CONVERGED / 2) {
            Objective.Point from = at;
            double[] gradient = from.gradient(), steepest = steepest(gradient), direction = direction(steepest);
            at = objective.search(
                    from,
                    direction,
                    length -> inOrthant(from.x, steepest, Dense.plus(from.x, length, direction)),
                    WOLFE_CURVATURE,
                    Detail.GRADIENT);
            double[] move = Dense.plus(at.x, -1, from.x), change = Dense.plus(at.gradient(), -1, gradient);
            double product = Dense.dot(move, change);
            if (!(product > 0)) {
                break;
            }
            history.addFirst(new double[][] {move, change, {product}});
            if (history.size() > MEMORY) {
                history.removeLast();
            }
            raiseBound();
        }
        return this;
    }

    /**
     * The direction of steepest descent, in which a weight of 0 moves only if its partial derivative exceeds the L1
     * penalty.
     */
    private double[] steepest(double[] gradient) {
        double[] steepest = Dense.times(-1, gradient);
        for (int i = 0; i < steepest.length && objective.l1 > 0; i++) {
            double subgradient = at.x[i] != 0
                    ? Math.copySign(objective.l1, at.x[i])
                    : Math.max(-objective.l1, Math.min(objective.l1, steepest[i]));
            steepest[i] -= objective.isWeight(i) ? subgradient : 0;
        }
        return steepest;
    }

    /** The two-loop recursion, on the weights that may move. */
    private double[] direction(double[] steepest) {
        List<double[][]> pairs = new ArrayList<>();
        for (double[][] pair : history) {
            double[] change = objective.l1 > 0 ? free(pair[1].clone(), steepest) : pair[1];
            double product = objective.l1 > 0 ? Dense.dot(pair[0], change) : pair[2][0];
            if (product > 0) {
                pairs.add(new double[][] {pair[0], change, {product, 0}});
            }
        }
        double[] direction = steepest.clone();
        for (double[][] pair : pairs) {
            pair[2][1] = Dense.dot(pair[0], direction) / pair[2][0];
            Dense.add(-pair[2][1], pair[1], direction);
        }
        double size =
                pairs.isEmpty() ? 0.1 : pairs.get(0)[2][0] / Dense.dot(pairs.get(0)[1], scaled(1, pairs.get(0)[1]));
        direction = scaled(size, direction);
        for (int k = pairs.size() - 1; k >= 0; k--) {
            double[][] pair = pairs.get(k);
            Dense.add(pair[2][1] - Dense.dot(pair[1], direction) / pair[2][0], pair[0], direction);
        }
        return free(direction, steepest);
    }

    private double[] scaled(double factor, double[] x) {
        double[] y = new double[x.length];
        Arrays.setAll(y, i -> factor * scales[i] * x[i]);
        return y;
    }

    /** Zeroes the entries whose weights the L1 penalty holds at 0. */
    private double[] free(double[] x, double[] steepest) {
        for (int i = 0; i < x.length && objective.l1 > 0; i++) {
            x[i] = at.x[i] == 0 && steepest[i] == 0 ? 0 : x[i];
        }
        return x;
    }

    /** Stops each weight at 0 that would leave its orthant. */
    private double[] inOrthant(double[] from, double[] steepest, double[] to) {
        for (int i = 0; i < to.length && objective.l1 > 0; i++) {
            to[i] = objective.isWeight(i) && to[i] * (from[i] == 0 ? steepest[i] : from[i]) < 0 ? 0 : to[i];
        }
        return to;
    }

    /**
     * Tightens the lower bound on the optimum. The loss is convex and non-negative, so it lies above its tangent plane,
     * and above any fraction of that. Adding the penalty to either gives a minimum in closed form. The intercept has no
     * penalty, so it is assumed to be within one typical residual of its optimum.
     */
    private void raiseBound() {
        double tangent = at.meanLoss, excess = 0, largest = objective.l1;
        for (int i = 0, inBlock = 0;
                i < at.x.length;
                i++, inBlock = inBlock == objective.coordinates.features() ? 0 : inBlock + 1) {
            double partial = at.lossGradient[i],
                    beyond = inBlock == 0 ? 0 : Math.max(0, Math.abs(partial) - objective.l1);
            tangent -= inBlock == 0 ? Math.abs(partial) * Math.sqrt(2 * at.measure.loss()) : partial * at.x[i];
            excess += beyond * beyond;
            largest = Math.max(largest, objective.l1 + beyond);
        }
        lowerBound = Math.max(lowerBound, objective.l2 > 0 ? tangent - excess / (2 * objective.l2) : 0);
        lowerBound = Math.max(lowerBound, objective.l1 > 0 ? tangent * objective.l1 / largest : 0);
    }

    /** Returns the duality gap relative to the objective, which bounds the relative suboptimality. */
    public double gap() {
        return Math.max(0, at.value() - lowerBound - at.part(0)) / at.part(1);
    }

    public Models model() {
        return objective.coordinates.models(at.x);
    }
}
