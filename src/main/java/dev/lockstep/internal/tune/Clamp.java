package dev.lockstep.internal.tune;

import dev.lockstep.internal.engine.layout.TunedLayout;
import dev.lockstep.sgd.Loss;

/**
 * How far past its column's limit a value may go before it is clamped. A label may be linear in a long tail, or the
 * tail may be garbage or a saturated effect, and no fixed clamp suits both. So in a regression, each row with a value
 * past its limit votes for the tightest clamp or the widest, whichever would have predicted better.
 */
final class Clamp {
    /** The bounds on the multiple, and the factor by which a vote moves it. */
    private static final double TIGHTEST = 1, WIDEST = 4, VOTE = 1.2;

    /** A classifier's loss grows only linearly with a score's error, so its clamp matters little and stays in the middle. */
    private static final double FOR_CLASSES = 2;

    /** The vote uses the weights of the chain with the second smallest step. */
    private static final int LANE = 2;

    private final Loss loss;
    private final TunedLayout weights;

    /** Values are clamped at this multiple of their limits. */
    double multiple;

    /** What the tightest and the widest clamp would have added to the last row's score. */
    private double toTightest, toWidest;

    Clamp(Loss loss, TunedLayout weights) {
        this.loss = loss;
        this.weights = weights;
    }

    /** A warm start's model was fitted without clamps, so a regression then begins with the widest. */
    void reset(boolean warm) {
        multiple = loss.isClassification() ? FOR_CLASSES : warm ? WIDEST : TIGHTEST;
    }

    void startRow() {
        toTightest = toWidest = 0;
    }

    /**
     * Returns a scaled value, clamped. It counts in the row's vote only if {@code counts}, which is false while its
     * column's limit is unreliable.
     */
    double apply(int j, double z, double limit, boolean counts) {
        double clamped = bounded(z, multiple * limit),
                weight = counts && !loss.isClassification() ? weights.weight(j, LANE, 0) : 0;
        toTightest += weight * (bounded(z, TIGHTEST * limit) - clamped);
        toWidest += weight * (bounded(z, WIDEST * limit) - clamped);
        return clamped;
    }

    /** Moves the clamp by the last row's vote, given its label and score. */
    void vote(double label, double score) {
        if (toWidest != toTightest) {
            boolean widens = loss.value(label, score + toWidest) < loss.value(label, score + toTightest);
            multiple = widens ? Math.min(WIDEST, multiple * VOTE) : Math.max(TIGHTEST, multiple / VOTE);
        }
    }

    static double bounded(double value, double bound) {
        return Math.max(-bound, Math.min(bound, value));
    }
}
