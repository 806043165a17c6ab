package dev.lockstep.internal.engine.rule;

import dev.lockstep.internal.simd.LossKind;
import dev.lockstep.sgd.Loss;

/** Represents softmax where a {@link Loss} is needed, and has its arithmetic on a row's scores. */
public enum SoftmaxLoss implements Loss {
    INSTANCE;

    private static final Loss OF_TWO = new StandardLoss(LossKind.LOGISTIC, 0);

    public static boolean is(Loss loss) {
        return loss instanceof SoftmaxLoss;
    }

    /** Returns the first class with the largest score. */
    public static int top(double[] scores, int at, int classes) {
        int top = 0;
        for (int c = 1; c < classes; c++) {
            top = scores[at + c] > scores[at + top] ? c : top;
        }
        return top;
    }

    /** Turns a row's scores into probabilities. Returns −log p of a class, which stays finite where p underflows. */
    public static double normalise(double[] scores, int at, int classes, int label) {
        int top = at + top(scores, at, classes);
        double largest = scores[top], gap = gap(largest, scores[at + label]), rest = 0;
        for (int i = at; i < at + classes; i++) {
            scores[i] = Math.exp(-gap(largest, scores[i]));
            rest += i == top ? 0 : scores[i];
        }
        for (int i = at; i < at + classes; i++) {
            scores[i] /= 1 + rest;
        }
        return gap + Math.log1p(rest);
    }

    /** Returns largest − score, without the NaN that two infinite scores would give. */
    private static double gap(double largest, double score) {
        return score == largest ? 0 : largest - score;
    }

    @Override
    public double value(double label, double score) {
        return OF_TWO.value(label, score);
    }

    @Override
    public double derivative(double label, double score) {
        return OF_TWO.derivative(label, score);
    }

    @Override
    public boolean isClassification() {
        return true;
    }

    @Override
    public String toString() {
        return "softmax";
    }
}
