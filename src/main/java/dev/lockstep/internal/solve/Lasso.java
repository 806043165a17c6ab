package dev.lockstep.internal.solve;

import dev.lockstep.internal.condition.Dense;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Minimises a quadratic model plus an L1 penalty on all but index 0, the intercept. Coordinate descent finds the
 * support. It converges slowly on collinear columns, so linear solves on the support finish the work.
 */
final class Lasso {
    private static final int SWEEPS = 20;

    /** The multiply-adds after which it gives up. */
    private static final double MOST_WORK = 0x1p33;

    /** Coordinate descent has converged when a sweep lowers the objective by less than this fraction of the penalty. */
    private static final double TOLERANCE = 1e-13;

    /**
     * This relative damping of the diagonal turns a null direction into a long step, which ends where a weight reaches
     * 0.
     */
    private static final double DAMPING = 1e-10;

    final double[] x;
    final double gain;
    final boolean solved;

    private final double[][] hessian;
    private final double[] currentGradient;
    private double work;

    /**
     * @param warm whether the start has about the right support. If not, it follows a path of decreasing penalties,
     *     from the one at which all weights are 0.
     */
    Lasso(double[][] hessian, double[] gradient, double[] start, double l1, boolean warm) {
        this.hessian = hessian;
        x = start.clone();
        currentGradient = gradient.clone();
        if (!warm) {
            sweep(Double.MAX_VALUE);
            sweep(Double.MAX_VALUE);
            for (double pathPenalty =
                            Arrays.stream(currentGradient).map(Math::abs).max().orElseThrow() / 2;
                    pathPenalty > l1 && work < MOST_WORK;
                    pathPenalty /= 2) {
                descend(pathPenalty);
            }
        }
        boolean converged = false;
        while (!converged && work < MOST_WORK) {
            descend(l1);
            while (work < MOST_WORK && !solveOnSupport(l1)) {}
            converged = !(sweep(l1) > TOLERANCE * l1 * norm(x));
        }
        solved = converged;
        gain = l1 * (norm(start) - norm(x))
                - Dense.dot(Dense.plus(gradient, 1, currentGradient), Dense.plus(x, -1, start)) / 2;
    }

    private static double norm(double[] x) {
        return Arrays.stream(x, 1, x.length).map(Math::abs).sum();
    }

    private void descend(double l1) {
        for (int i = 0; i < SWEEPS && sweep(l1) > TOLERANCE * l1 * norm(x); i++) {}
    }

    /** Updates each coordinate once, and returns a lower bound on the decrease of the objective. */
    private double sweep(double l1) {
        double gained = 0;
        for (int i = 0; i < x.length; i++) {
            double curvature = hessian[i][i], pull = curvature * x[i] - currentGradient[i];
            double next = curvature > 0
                    ? Math.copySign(Math.max(0, Math.abs(pull) - (i == 0 ? 0 : l1)), pull) / curvature
                    : i == 0 ? x[i] : 0;
            gained += i == 0 ? 0 : curvature * (next - x[i]) * (next - x[i]) / 2;
            move(i, next);
        }
        work += 1 << 16;
        return gained;
    }

    private void move(int i, double to) {
        if (to != x[i]) {
            Dense.add(to - x[i], hessian[i], currentGradient);
            x[i] = to;
            work += x.length;
        }
    }

    /** Moves towards the minimum at the present signs. Returns false if a weight reached 0 on the way. */
    private boolean solveOnSupport(double l1) {
        int[] support =
                IntStream.range(0, x.length).filter(i -> i == 0 || x[i] != 0).toArray();
        double[][] part = Arrays.stream(support)
                .mapToObj(i -> Arrays.stream(support)
                        .mapToDouble(j -> hessian[i][j] * (i == j ? 1 + DAMPING : 1))
                        .toArray())
                .toArray(double[][]::new);
        double[] step = new Cholesky(part)
                .solve(Arrays.stream(support)
                        .mapToDouble(i -> -currentGradient[i] - (i == 0 ? 0 : Math.copySign(l1, x[i])))
                        .toArray());
        work += Math.pow(support.length, 3) / 6;
        double length = 1;
        int crossing = -1;
        for (int k = 1; k < support.length; k++) {
            if (x[support[k]] * (x[support[k]] + length * step[k]) < 0) {
                length = -x[support[k]] / step[k];
                crossing = k;
            }
        }
        for (int k = 0; k < support.length; k++) {
            move(support[k], k == crossing ? 0 : x[support[k]] + length * step[k]);
        }
        return crossing < 0;
    }
}
