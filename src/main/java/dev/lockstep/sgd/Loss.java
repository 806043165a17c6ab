package dev.lockstep.sgd;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import dev.lockstep.internal.engine.rule.StandardLoss;
import dev.lockstep.internal.simd.LossKind;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A loss ℓ(y, z) of a label y and a score z. Implement it to bring your own; both methods should be pure, and free of
 * allocation if the steps are to be.
 */
public interface Loss {
    /** Returns ℓ(y, z). */
    double value(double label, double score);

    /** Returns ∂ℓ/∂z. */
    double derivative(double label, double score);

    /** Returns whether labels are classes, so that any but −1 and +1 is refused. False unless overridden. */
    default boolean isClassification() {
        return false;
    }

    /** Returns ½(z − y)². */
    static Loss squared() {
        return new StandardLoss(LossKind.SQUARED, 0);
    }

    /** Returns log(1 + e^(−yz)), for y = ±1. */
    static Loss logistic() {
        return new StandardLoss(LossKind.LOGISTIC, 0);
    }

    /**
     * Returns −log p of the right class among many, where p is the softmax of a score for each class. A trainer takes
     * it, and {@link Sgd.Builder#buildSoftmax} implies it. Its two methods give the case of two classes, which is the
     * logistic loss.
     */
    static Loss softmax() {
        return SoftmaxLoss.INSTANCE;
    }

    /** Returns max(0, 1 − yz), for y = ±1. */
    static Loss hinge() {
        return new StandardLoss(LossKind.HINGE, 0);
    }

    /**
     * Returns the loss that is squared for residuals up to {@code delta} and linear beyond.
     *
     * @throws IllegalArgumentException unless delta is positive and finite
     */
    static Loss huber(double delta) {
        return new StandardLoss(LossKind.HUBER, Require.positive("delta", delta));
    }

    /**
     * Returns the standard loss whose {@code toString} is this: {@code logistic}, {@code softmax}, {@code squared},
     * {@code hinge} or, for example, {@code huber(0.5)}. Plain {@code huber} has δ = 1.
     *
     * @throws IllegalArgumentException if there is no such loss
     */
    static Loss named(String name) {
        for (Loss loss : List.of(logistic(), softmax(), squared(), hinge())) {
            if (loss.toString().equals(Require.given("name", name))) {
                return loss;
            }
        }
        Matcher huber =
                Pattern.compile("huber(?:\\((\\d*\\.?\\d+(?:[eE]-?\\d+)?)\\))?").matcher(name);
        Require.that(
                huber.matches(),
                "the loss",
                "'" + name + "'",
                "logistic, softmax, squared, hinge, huber or huber(DELTA)");
        return huber(huber.group(1) == null ? 1 : Double.parseDouble(huber.group(1)));
    }
}
