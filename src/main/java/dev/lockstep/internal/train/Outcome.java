package dev.lockstep.internal.train;

import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Predictor;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Fourier;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/** What training leaves. No one changes any of it once it is here. The models are in the rows' own units, or else on the kernel's features: one, or for softmax one for each label, ascending. */
public record Outcome(
        List<Predictor> models,
        @Nullable Fourier kernel,
        Options options,
        Classes classes,
        Findings findings,
        @Nullable State state) {
    /** What it takes to go on. */
    public record State(Scaling scaling, Engine engine) {}

    public State resumable() {
        if (state == null) {
            throw new IllegalArgumentException(
                    "the model was saved without the optimizer's state, so it cannot be resumed");
        }
        return state;
    }

    public Outcome with(Classes otherClasses) {
        return new Outcome(models, kernel, options, otherClasses, findings, state);
    }

    public Outcome withState(@Nullable State otherState) {
        return new Outcome(models, kernel, options, classes, findings, otherState);
    }

    public Outcome withoutKernel() {
        return new Outcome(models, null, options, classes, findings, null);
    }

    /** Returns the rows as the models take them. */
    public Block mapped(Block rows) {
        return kernel == null ? rows : kernel.view(rows);
    }

    /** The length of a dense row of the user's. */
    public int columns() {
        return kernel == null ? models.get(0).features : kernel.inputs.columns;
    }

    boolean countsFromOne() {
        return kernel == null ? models.get(0).countsFromOne() : kernel.inputs.countsFromOne;
    }

    /** Scores rows labelled like the training rows. */
    public Tally evaluate(Block given) {
        Block rows = mapped(given);
        if (options.isSoftmax()) {
            double[] labels =
                    classes.labels().stream().mapToDouble(label -> label).toArray();
            DoubleUnaryOperator number = y -> Math.max(Tally.UNKNOWN_CLASS, Arrays.binarySearch(labels, y + 0.0));
            return Tally.of(models, options.loss, rows, number);
        }
        double positive = classes.positive().orElse(Double.NaN);
        return Tally.of(models, options.loss, rows, y -> Double.isNaN(positive) ? y : y == positive ? 1 : -1);
    }
}
