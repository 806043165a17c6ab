package dev.lockstep.fit;

import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.Require;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.SplittableRandom;

/**
 * Trains on a whole data set: scales its columns, chooses what was left open, and makes the passes. The result depends
 * on the rows, the options and the seed, and on the storage only by rounding.
 *
 * <p>Each setter changes this trainer and returns it; a bad value throws {@link IllegalArgumentException}. Threads may
 * train with one instance while none calls a setter.
 */
public final class Trainer {
    private final Options options;

    private Trainer(Loss loss) {
        options = new Options(Objects.requireNonNull(loss, "loss"));
    }

    /** Returns a trainer for any loss. */
    public static Trainer of(Loss loss) {
        return new Trainer(loss);
    }

    /** Returns a trainer for logistic regression. */
    public static Trainer logistic() {
        return of(Loss.logistic());
    }

    /** Sets the first step size γ, for the scaled features. By default it is chosen from the data. */
    public Trainer step(double step) {
        options.step = OptionalDouble.of(Require.positive("step", step));
        return this;
    }

    /** Sets α, from 0 to 1, in the step γ·k^(−α); 0 by default. */
    public Trainer decay(double decay) {
        Require.that(decay >= 0 && decay <= 1, "decay", decay, "from 0 to 1");
        options.decay = decay;
        return this;
    }

    /** Sets λ in the penalty (λ/2)‖θ‖² on the scaled weights; 0 by default. */
    public Trainer l2(double l2) {
        options.l2 = Require.notNegative("l2", l2);
        return this;
    }

    /** Sets the number of passes. By default it is from 5 to 50, the more the fewer the rows. */
    public Trainer passes(int passes) {
        Require.that(passes > 0, "passes", passes, "1 or more");
        options.passes = OptionalInt.of(passes);
        return this;
    }

    /** Sets the order; by default {@code SHUFFLE} for classification and {@code NORM} for regression. */
    public Trainer order(Order order) {
        options.order = Objects.requireNonNull(order, "order");
        return this;
    }

    /** Sets the average; by default the uniform one over the second half of the steps. */
    public Trainer average(Average average) {
        options.average = Objects.requireNonNull(average, "average");
        return this;
    }

    /** Sets whether to scale the columns; true by default. The model comes back in the rows' own units either way. */
    public Trainer scale(boolean scale) {
        options.scale = scale;
        return this;
    }

    /** Sets whether to fit an intercept; true by default. */
    public Trainer intercept(boolean intercept) {
        options.intercept = intercept;
        return this;
    }

    /** Sets the positive class, against all others. By default there must be two labels, and it is the larger. */
    public Trainer positiveLabel(double label) {
        Require.that(Double.isFinite(label), "the positive label", label, "finite");
        options.positive = OptionalDouble.of(label);
        return this;
    }

    /** Sets the type in which the scaled rows are held; double by default. */
    public Trainer precision(Precision precision) {
        options.precision = Objects.requireNonNull(precision, "precision");
        return this;
    }

    /** Sets the seed of all random choices; 0 by default. */
    public Trainer seed(long seed) {
        options.seed = seed;
        return this;
    }

    /** Returns the model that {@link #train} gives. */
    public LinearModel fit(Rows rows) {
        return train(rows).model();
    }

    /**
     * Trains on a scaled copy of the rows, in O(entries) a pass.
     *
     * @throws IllegalArgumentException if a row is unsound, or the labels do not suit the loss
     * @throws dev.lockstep.sgd.DivergenceException if the step is too large
     */
    public Fit train(Rows rows) {
        Problem problem = new Problem(rows, options);
        double step = options.step.orElse(1 / ((options.loss.isClassification() ? 2 : 4) * problem.curvature()));
        Sgd sgd = Sgd.builder(problem.rows.features())
                .loss(options.loss)
                .stepSize(StepSize.decaying(step, options.decay))
                .l2(options.l2)
                .average(problem.average((long) problem.passes * problem.members.length))
                .intercept(options.intercept)
                .precision(options.precision)
                .build();
        Feeder feeder = problem.feeder(problem.members, new SplittableRandom(options.seed));
        for (int pass = 0; pass < problem.passes; pass++) {
            feeder.pass(sgd::train);
        }
        return new Fit(problem, sgd.model(), step, sgd.steps());
    }
}
