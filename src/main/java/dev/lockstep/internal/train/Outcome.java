package dev.lockstep.internal.train;

import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Predictor;
import dev.lockstep.internal.rows.Block;
import org.jspecify.annotations.Nullable;

/** What training leaves. No one changes any of it once it is here. The model is in the rows' own units. */
public record Outcome(
        Predictor model,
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
        return new Outcome(model, options, otherClasses, findings, state);
    }

    public Outcome withState(@Nullable State otherState) {
        return new Outcome(model, options, classes, findings, otherState);
    }

    /** Scores rows labelled like the training rows. */
    public Tally evaluate(Block rows) {
        double positive = classes.positive().orElse(Double.NaN);
        return Tally.of(model, options.loss, rows, y -> Double.isNaN(positive) ? y : y == positive ? 1 : -1);
    }
}
