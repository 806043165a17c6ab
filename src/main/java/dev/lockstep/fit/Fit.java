package dev.lockstep.fit;

import dev.lockstep.data.Rows;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import java.util.Arrays;
import java.util.OptionalDouble;

/** A trained model, with what the {@link Trainer} chose on the way. Immutable. */
public final class Fit {
    private final LinearModel model;
    private final Loss loss;
    private final OptionalDouble positive;
    private final double step;
    private final Order order;
    private final int passes;
    private final long steps;
    private final double penalty;

    Fit(Problem problem, LinearModel scaledModel, double step, long steps) {
        model = problem.scaling.restore(scaledModel);
        loss = problem.options.loss;
        positive = problem.positive;
        order = problem.order;
        passes = problem.passes;
        penalty = problem.options.l2
                / 2
                * Arrays.stream(scaledModel.weights()).map(w -> w * w).sum();
        this.step = step;
        this.steps = steps;
    }

    /** Returns the model, in the units of the rows that were given. */
    public LinearModel model() {
        return model;
    }

    /** Returns the label that a score above 0 stands for; empty for regression. */
    public OptionalDouble positiveLabel() {
        return positive;
    }

    /** Returns the first step size γ, which applies to the scaled features. */
    public double step() {
        return step;
    }

    /** Returns (λ/2)‖θ‖² of the scaled weights. With the mean training loss it makes up the objective. */
    public double penalty() {
        return penalty;
    }

    /** Returns the order of the passes. */
    public Order order() {
        return order;
    }

    /** Returns the number of passes. */
    public int passes() {
        return passes;
    }

    /** Returns the number of steps behind the model. */
    public long steps() {
        return steps;
    }

    /**
     * Scores rows labelled like the training rows, in O(entries). Any label but the positive one counts as negative.
     *
     * @throws IllegalArgumentException if a row is unsound
     */
    public Metrics evaluate(Rows rows) {
        return Metrics.of(
                model, loss, rows, label -> positive.isPresent() ? Classes.sign(label, positive.getAsDouble()) : label);
    }
}
