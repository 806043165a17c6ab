package dev.lockstep.internal.simd;

/** The standard losses and their derivatives. In a sweep where the loss is a constant, C2 drops the others. */
public enum LossKind {
    SQUARED,
    LOGISTIC,
    HINGE,
    HUBER;

    /** Returns ℓ′. It uses comparisons, because a switch on an enum first loads the ordinal and a table entry. */
    public double derivative(double label, double score, double delta) {
        if (this == LOGISTIC) {
            return -label * Sigmoid.of(-label, score);
        }
        if (this == HINGE) {
            return label * score <= 1 ? -label : 0;
        }
        double residual = score - label;
        return this == SQUARED ? residual : Math.max(-delta, Math.min(delta, residual));
    }

    /** Whether the labels are −1 and +1. */
    public boolean takesSigns() {
        return this == LOGISTIC || this == HINGE;
    }
}
