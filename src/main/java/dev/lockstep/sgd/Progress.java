package dev.lockstep.sgd;

import dev.lockstep.internal.engine.Learner;
import dev.lockstep.internal.tune.Tuner;

/**
 * How a self-tuning optimizer has done on its last 1,000 to 2,000 rows. The losses are weighted means without any
 * penalty, and NaN before the first step.
 *
 * @param loss the progressive loss: that of each row's prediction before the row was learnt
 * @param constantLoss the loss of a model that knows only the recent labels: their mean, robust under the Huber loss,
 *     or the class frequencies
 * @param leadingStep the leading chain's step size, as a multiple of 1/(R²L), where R² is the mean squared norm of the
 *     scaled rows and L the loss's curvature; at most 4
 * @param averaged whether that chain's average predicts, as on a steady stream. Otherwise its iterate does, as under
 *     drift.
 */
public record Progress(double loss, double constantLoss, double leadingStep, boolean averaged) {
    static Progress of(Learner learner) {
        if (!(learner instanceof Tuner tuner)) {
            throw new IllegalStateException(
                    "only a self-tuning optimizer tracks its progress; this one was given a step size");
        }
        return new Progress(
                tuner.recent().loss(), tuner.recent().constantLoss(), tuner.leadingStep(), tuner.leadsByAverage());
    }
}
