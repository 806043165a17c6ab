package dev.lockstep.fit;

import dev.lockstep.internal.engine.Scores;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Stage;
import dev.lockstep.internal.train.Outcome;
import dev.lockstep.sgd.Loss;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;

/** Turns a fit's scores into its labels and their probabilities. */
final class Predictions {
    /** The number of a block's scores that are computed at a time. */
    private static final int BATCH_SCORES = 1 << 16;

    private final Outcome fit;
    private final Loss loss;

    /** Ascending; empty for regression. */
    private final List<Double> labels;

    /** Which of two classes a score above 0 stands for. */
    private final int positive;

    Predictions(Outcome fit) {
        this.fit = fit;
        loss = fit.options().loss;
        labels = fit.classes().predicted();
        positive = labels.indexOf(fit.classes().positive().orElse(Double.NaN));
    }

    double label(double[] scores) {
        if (labels.isEmpty()) {
            return scores[0];
        }
        return labels.get(
                scores.length > 1
                        ? SoftmaxLoss.top(scores, 0, scores.length)
                        : scores[0] > 0 ? positive : 1 - positive);
    }

    void requireProbabilities() {
        if (!loss.equals(Loss.logistic()) && !loss.equals(Loss.softmax())) {
            throw new IllegalStateException("probabilities need the logistic loss or softmax; this fit has " + loss);
        }
    }

    /** May reuse the array. */
    double[] probabilities(double[] scores) {
        if (scores.length > 1) {
            SoftmaxLoss.normalise(scores, 0, scores.length, 0);
            return scores;
        }
        double second = positive == 1 ? scores[0] : -scores[0];
        return new double[] {Scores.probability(-second), Scores.probability(second)};
    }

    /** Passes on each row's scores, in a new array, with the row's number. */
    void forEach(Block rows, ObjIntConsumer<double[]> action) {
        int[] done = {0};
        Stage.inBatches(
                fit.mapped(rows),
                0,
                rows.size(),
                (block, from, to) -> forEach(block, from, to, scores -> action.accept(scores, done[0]++)));
    }

    private void forEach(Block rows, int first, int end, Consumer<double[]> action) {
        int count = fit.models().size(), batch = Math.min(end - first, BATCH_SCORES / count);
        double[] scores = new double[batch * count];
        for (int from = first, to; from < end; from = to) {
            to = from + Math.min(end - from, batch);
            Scores.ofClasses(fit.models(), rows, from, to, scores);
            for (int row = from; row < to; row++) {
                action.accept(Arrays.copyOfRange(scores, (row - from) * count, (row - from + 1) * count));
            }
        }
    }
}
