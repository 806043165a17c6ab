package dev.lockstep.internal.engine.rule;

import dev.lockstep.internal.base.Require;

/** Which weights p the iterates get in the estimate, from which step on. Only the exponential kind forgets. */
public record Averaging(Kind kind, double forget, long from) {
    public enum Kind {
        UNIFORM,
        LINEAR,
        EXPONENTIAL,
        NONE
    }

    public Averaging {
        Require.that(forget >= Double.MIN_NORMAL && forget <= 1, "forget", forget, "above 0 and at most 1");
        Require.that(from >= 0, "the average's first step", from, "0 or more");
    }

    public Averaging startingAt(long step) {
        return new Averaging(kind, forget, step);
    }

    /** Saved fits hold these strings, so they must never change. */
    @Override
    public String toString() {
        return switch (kind) {
            case UNIFORM -> "uniform from step " + from;
            case LINEAR -> "linear from step " + from;
            case EXPONENTIAL -> "exponential(" + forget + ") from step " + from;
            case NONE -> "none";
        };
    }
}
