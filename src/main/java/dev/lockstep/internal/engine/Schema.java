package dev.lockstep.internal.engine;

import dev.lockstep.internal.rows.DenseRange;
import dev.lockstep.sgd.Hashing;
import dev.lockstep.sgd.Loss;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A model's metadata: which rows it takes, and what its scores mean.
 *
 * @param loss the name of the loss that it was trained on; empty for a user's own, and null for weights of unknown origin
 * @param mapped whether its features are those of an RBF map, whose rows are always dense
 * @param dense null where a dense row holds all the features, from 0
 * @param bounds null for a model that is linear in every value
 */
public record Schema(
        @Nullable Hashing hashing,
        @Nullable String loss,
        boolean mapped,
        @Nullable DenseRange dense,
        @Nullable Bounds bounds)
        implements Serializable {
    public static final Schema NONE = new Schema(null, null, false, null);

    public static final String LOGISTIC = Loss.logistic().toString(),
            SOFTMAX = Loss.softmax().toString();

    public Schema(@Nullable Hashing hashing, @Nullable String loss, boolean mapped, @Nullable DenseRange dense) {
        this(hashing, loss, mapped, dense, null);
    }

    public Schema with(DenseRange range) {
        return new Schema(hashing, loss, mapped, range, bounds);
    }

    public Schema withBounds(@Nullable Bounds others) {
        return new Schema(hashing, loss, mapped, dense, others);
    }

    /** Refuses a model whose scores are not log-odds. Weights of unknown origin are accepted. */
    public void requireProbabilities(boolean amongClasses) {
        if (loss == null || loss.equals(LOGISTIC) || (amongClasses && loss.equals(SOFTMAX))) {
            return;
        }
        throw new IllegalStateException("probabilities need the logistic loss; this model "
                + (loss.equals(SOFTMAX)
                        ? "is one class of a softmax, so ask its SoftmaxModel"
                        : loss.isEmpty() ? "has a loss of your own" : "has the " + loss + " loss"));
    }
}
