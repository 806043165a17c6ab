package dev.lockstep.sgd;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.rule.Decay;
import java.util.Objects;

/** The step γₖ = γ·(1 + (k − 1)/k₀)^(−α) of the k-th row. Immutable. */
public final class StepSize {
    private final double initial;
    final Decay decay;

    private StepSize(double initial, double decay, double decayScale) {
        this.decay = new Decay(decay, decayScale);
        this.initial = Require.positive("the step size", initial);
    }

    /**
     * Returns the constant step γ. With R² the mean of w‖x‖², the intercept's 1 included, theory suggests 1/(4R²) for
     * least squares and 1/(2R²) for logistic regression.
     *
     * @throws IllegalArgumentException unless the step is positive and finite
     */
    public static StepSize constant(double step) {
        return new StepSize(step, 0, 1);
    }

    /** Returns γ·k^(−α); see {@link #decaying(double, double, double)}. */
    public static StepSize decaying(double initial, double decay) {
        return new StepSize(initial, decay, 1);
    }

    /**
     * Returns the step that starts at γ = {@code initial} and decays with α = {@code decay} on a scale of k₀ rows. An α
     * other than 0, ½ or 1 costs a {@code Math.pow} a step.
     *
     * @throws IllegalArgumentException unless γ and k₀ are positive and finite, and α is from 0 to 1
     */
    public static StepSize decaying(double initial, double decay, double decayScale) {
        return new StepSize(initial, decay, decayScale);
    }

    /** Returns the first step, γ. */
    public double initial() {
        return initial;
    }

    /** Returns whether the other is a step size with the same γ, α and k₀. */
    @Override
    public boolean equals(Object other) {
        return other instanceof StepSize size && initial == size.initial && decay.equals(size.decay);
    }

    @Override
    public int hashCode() {
        return Objects.hash(initial, decay.power(), decay.scale());
    }

    @Override
    public String toString() {
        return decay.power() == 0
                ? "constant(" + initial + ")"
                : "decaying(" + initial + ", " + decay.power() + ", " + decay.scale() + ")";
    }
}
