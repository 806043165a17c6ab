package dev.lockstep.internal.train;

import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Predictor;
import dev.lockstep.internal.engine.Predictors;
import dev.lockstep.internal.metrics.Tally;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.DenseRange;
import dev.lockstep.internal.rows.Fourier;
import dev.lockstep.internal.rows.ScaledColumns;
import dev.lockstep.internal.solve.Prior;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of training, which must not be modified. There is one model, or for softmax one per label in ascending
 * order. The models apply to the original columns, or to the RBF features if there are any.
 */
public record Outcome(
        List<Predictor> models,
        @Nullable Fourier kernel,
        Options options,
        Classes classes,
        Findings findings,
        @Nullable State state) {
    /** The state needed to resume training. Only a narrow problem has a prior. */
    public record State(
            ScaledColumns scale, Engine engine, @Nullable Prior prior) {}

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

    /** The number of the user's columns. */
    public int columns() {
        return kernel == null ? models.get(0).features : kernel.inputs.scale.columns;
    }

    DenseRange denseRange() {
        return kernel == null ? models.get(0).denseRange() : kernel.inputs.dense;
    }

    public Outcome withDenseRows(int first, int length) {
        if (kernel != null) {
            Fourier map = kernel.with(kernel.inputs.withDenseRows(first, length), kernel.bandwidth);
            return new Outcome(models, map, options, classes, findings, state);
        }
        List<Predictor> each = models.stream()
                .map(model -> Predictors.withDenseRows(model, first, length))
                .toList();
        return new Outcome(each, null, options, classes, findings, state);
    }

    /** Scores rows labelled like the training rows. Of two classes, any but the positive one is negative. */
    public Tally evaluate(Block given) {
        return evaluate(given, false);
    }

    /** As {@link #evaluate(Block)}. If strict, an unknown label is an error, unless a positive label was set. */
    public Tally evaluate(Block given, boolean strict) {
        double[] labels = classes.labels().stream().mapToDouble(label -> label).toArray();
        double positive = classes.positive().orElse(Double.NaN);
        double unknown = options.isSoftmax() || (strict && options.positive.isEmpty()) ? Tally.UNKNOWN_CLASS : -1;
        return Tally.of(models, options.loss, mapped(given), y -> {
            if (labels.length == 0) {
                return y;
            }
            int place = Arrays.binarySearch(labels, y + 0.0);
            if (place < 0) {
                return unknown;
            }
            return options.isSoftmax() ? place : y == positive ? 1 : -1;
        });
    }
}
