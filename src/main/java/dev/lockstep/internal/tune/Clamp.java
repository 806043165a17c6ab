package dev.lockstep.internal.tune;

import dev.lockstep.internal.engine.layout.TunedLayout;
import dev.lockstep.sgd.Loss;

/**
 * How far past its column's limit a value is followed. A label may be linear in a long tail, or the tail may be garbage or a saturated effect, and no fixed
 * clamp suits both. So in a regression each row with a value past its limit votes for the tightest clamp or the widest, by which would have predicted better.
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

    /** A model that it starts from was fitted without clamps, so it begins with the widest. */
    void reset(boolean warm) {
        multiple = loss.isClassification() ? FOR_CLASSES : warm ? WIDEST : TIGHTEST;
    }

    void startRow() {
        toTightest = toWidest = 0;
    }

    /** Returns a scaled value, clamped. It counts in the row's vote unless its column's limit is still unsure. */
    double apply(int j, double z, double limit, boolean counts) {
        double clamped = bounded(z, multiple * limit),
                weight = counts && !loss.isClassification() ? weights.weight(j, LANE, 0) : 0;
        toTightest += weight * (bounded(z, TIGHTEST * limit) - clamped);
        toWidest += weight * (bounded(z, WIDEST * limit) - clamped);
        return clamped;
    }

    /** Takes the last row's label and score. */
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
