package dev.lockstep.internal.engine;

import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.sgd.Hashing;
import dev.lockstep.sgd.Loss;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The implementation of a public optimizer: an engine with a given step size, or the self-tuning learner. An output is
 * the estimate for one class, or the only estimate. Weights are in the rows' own units.
 */
public interface Learner extends Capture.Source {
    int features();

    /** The number of outputs, which is 1 unless the loss is softmax. */
    int classes();

    long steps();

    Loss loss();

    @Nullable
    Hashing hashing();

    /** The schema of its models. */
    Schema schema();

    /** A view of its own, for rows that come without one. */
    RowView view();

    void train(Block rows, int from, int to);

    /** Returns the iterate's score before the update. */
    double step(RowView row);

    /** The same for a row of weight 1 in arrays of its own. */
    double step(int @Nullable [] indices, double[] values, double label);

    double predictThenStep(RowView row);

    double predict(RowView row);

    /** Writes a score for each output. */
    void predictAll(RowView row, double[] scores);

    /** Writes row i's score, or else its probability, to {@code scores[i + shift]}. */
    void predict(Block rows, int from, int to, double[] scores, int shift, boolean probabilities);

    /** Returns a reader of an output's weights, for use in ascending order until the next step. */
    IntToDoubleFunction weights(int output);

    double intercept(int output);

    /** An output's dot product with an empty sparse row, after any clamps. */
    default double onZeros(int output) {
        return 0;
    }

    /** Returns the outputs as users get them: sparse if most weights are 0, and with their schema. */
    default List<Predictor> models() {
        Schema schema = schema();
        return IntStream.range(0, classes())
                .mapToObj(output -> Predictors.of(features(), weights(output), intercept(output), schema))
                .toList();
    }

    /** Writes an output's weights, and returns its intercept. */
    double copyEstimate(int output, double[] weights);

    double copyIterate(int output, double[] weights);

    long stepsToFold();

    void fold();

    void restartAverage();

    void reset();

    /** Grows to at least this many features and classes. */
    void widen(int features, int classes);

    void setStep(double step, Decay decay);

    Learner fork();

    void merge(Learner shard);

    /** Overwrites a spare learner with this one's exact state. Returns it, or a new learner if it does not fit. */
    Learner copyInto(@Nullable Learner spare);

    /** Whether the weights seem to be blowing up. It throws if they are known to have. */
    boolean isSuspect();

    /** Throws if the weights have blown up or seem to be doing so. Call this before handing weights to a user. */
    Learner requireStable();

    /** Saves the scalars that the present estimate needs, so that the next steps can copy it piece by piece. */
    void freeze(Capture capture);

    void finishCapture();
}
