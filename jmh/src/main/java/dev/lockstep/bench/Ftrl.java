package dev.lockstep.bench;

import dev.lockstep.sgd.LinearModel;
import java.util.Arrays;

/**
 * FTRL-Proximal for the logistic loss (McMahan et al., 2013, with β = 1) in scalar Java, with no average and no checks. A feature's
 * two numbers share a cache line, and it stores √n, which saves one of two square roots.
 */
final class Ftrl {
    private final double[] state, weights = new double[Clicks.ENTRIES];
    private final double step, perStep, l1;
    private final boolean branches;
    private double bias, biasRoot;

    /**
     * Makes one whose penalty on the sum of the losses is this.
     *
     * @param branches whether a weight of 0 skips its division, as published; otherwise nothing branches on a weight
     */
    Ftrl(int features, double step, double l1, boolean branches) {
        state = new double[2 * features];
        this.step = step;
        perStep = 1 / step;
        this.l1 = l1;
        this.branches = branches;
    }

    private double weight(int at) {
        double z = state[at];
        if (branches) {
            return Math.abs(z) <= l1 ? 0 : step * (Math.copySign(l1, z) - z) / (1 + state[at + 1]);
        }
        return -0.5 * step * (((z - l1) + Math.abs(z - l1)) + ((z + l1) - Math.abs(z + l1))) / (1 + state[at + 1]);
    }

    double step(int[] indices, float[] values, int from, int count, double label) {
        double score = bias;
        for (int i = 0; i < count; i++) {
            weights[i] = weight(2 * indices[from + i]);
            score += weights[i] * values[from + i];
        }
        double slope = -label / (1 + Math.exp(label * score));
        for (int i = 0; i < count; i++) {
            int at = 2 * indices[from + i];
            double g = slope * values[from + i], root = state[at + 1], grown = Math.sqrt(root * root + g * g);
            state[at] += g - (grown - root) * perStep * weights[i];
            state[at + 1] = grown;
        }
        biasRoot = Math.sqrt(biasRoot * biasRoot + slope * slope);
        bias -= step * slope / (1 + biasRoot);
        return score;
    }

    LinearModel model() {
        double[] all = new double[state.length / 2];
        Arrays.setAll(all, j -> weight(2 * j));
        return LinearModel.of(all, bias);
    }
}
