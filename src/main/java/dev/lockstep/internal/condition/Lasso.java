package dev.lockstep.internal.condition;

import dev.lockstep.internal.engine.Model;
import java.util.List;

/** The {@link Distance} under an L1 penalty. Newton's step would cross its kinks, so this descends one weight at a time. */
final class Lasso {
    private static final int MOST_SWEEPS = 100;

    /** A sweep that adds under this share of the gain is the last. */
    private static final double SETTLED = 1e-3;

    private Lasso() {}

    /** What the quadratic model of the rest of the objective, and the penalty, gain together at their minimum. */
    static Distance distance(Model model, Model gradient, Hessian hessian, double l1) {
        double[] theta = hessian.covered(model), slopes = hessian.covered(gradient), parts = new double[theta.length];
        double[][] lines = new double[theta.length][];
        double total = 0, gained = 1, largest = 0;
        for (int sweep = 0; sweep < MOST_SWEEPS && gained > SETTLED * total; sweep++) {
            gained = 0;
            for (int i = 0; i < theta.length; i++) {
                double bend = hessian.diagonal[i], edge = i == 0 ? 0 : l1, pull = bend * theta[i] - slopes[i];
                double next = bend > 0 ? Math.copySign(Math.max(0, Math.abs(pull) - edge), pull) / bend : theta[i];
                double move = next - theta[i];
                if (move != 0) {
                    double gain = edge * (Math.abs(theta[i]) - Math.abs(next)) - move * (slopes[i] + bend * move / 2);
                    gained += gain;
                    parts[i] += gain;
                    largest = Math.max(largest, parts[i]);
                    theta[i] = next;
                    lines[i] = lines[i] == null ? hessian.factor.line(i) : lines[i];
                    Cholesky.add(move, lines[i], slopes, 0);
                }
            }
            total += gained;
        }
        int active = 0;
        for (double weight : theta) {
            active += weight != 0 ? 1 : 0;
        }
        return new Distance(total, largest, active, List.of());
    }
}
