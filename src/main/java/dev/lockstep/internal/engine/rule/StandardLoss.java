package dev.lockstep.internal.engine.rule;

import dev.lockstep.internal.simd.LossKind;
import dev.lockstep.internal.simd.Sigmoid;
import dev.lockstep.sgd.Loss;
import java.util.Locale;

/** The losses that are built in. Only these can be stored, and compiled into a sweep. */
public record StandardLoss(LossKind kind, double delta) implements Loss {
    @Override
    public double value(double label, double score) {
        double margin = label * score;
        double residual = Math.abs(score - label);
        return switch (kind) {
            case SQUARED -> residual * residual / 2;
            case LOGISTIC -> Math.max(-margin, 0) + Math.log1p(Math.exp(-Math.abs(margin)));
            case HINGE -> Math.max(0, 1 - margin);
            case HUBER -> residual <= delta ? residual * residual / 2 : delta * (residual - delta / 2);
        };
    }

    @Override
    public double derivative(double label, double score) {
        return kind.derivative(label, score, delta);
    }

    /** Returns ℓ″, wherever it exists. */
    public double curvature(double label, double score) {
        return switch (kind) {
            case SQUARED -> 1;
            case LOGISTIC -> Sigmoid.of(1, score) * Sigmoid.of(-1, score);
            case HINGE -> 0;
            case HUBER -> Math.abs(score - label) <= delta ? 1 : 0;
        };
    }

    @Override
    public boolean isClassification() {
        return kind.takesSigns();
    }

    @Override
    public String toString() {
        return kind == LossKind.HUBER ? "huber(" + delta + ")" : kind.name().toLowerCase(Locale.ROOT);
    }
}
