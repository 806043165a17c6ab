package dev.lockstep.sgd;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.simd.Sigmoid;
import java.util.List;
import java.util.Locale;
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
        return new StandardLoss(StandardLoss.Kind.SQUARED, 0);
    }

    /** Returns log(1 + e^(−yz)), for y = ±1. */
    static Loss logistic() {
        return new StandardLoss(StandardLoss.Kind.LOGISTIC, 0);
    }

    /** Returns max(0, 1 − yz), for y = ±1. */
    static Loss hinge() {
        return new StandardLoss(StandardLoss.Kind.HINGE, 0);
    }

    /**
     * Returns the loss that is squared for residuals up to {@code delta} and linear beyond.
     *
     * @throws IllegalArgumentException unless delta is positive and finite
     */
    static Loss huber(double delta) {
        return new StandardLoss(StandardLoss.Kind.HUBER, Require.positive("delta", delta));
    }

    /**
     * Returns the standard loss whose {@code toString} is this: {@code logistic}, {@code squared}, {@code hinge} or, for
     * example, {@code huber(0.5)}. Plain {@code huber} has δ = 1.
     *
     * @throws IllegalArgumentException if there is no such loss
     */
    static Loss named(String name) {
        for (Loss loss : List.of(logistic(), squared(), hinge())) {
            if (loss.toString().equals(Require.given("name", name))) {
                return loss;
            }
        }
        Matcher huber =
                Pattern.compile("huber(?:\\((\\d*\\.?\\d+(?:[eE]-?\\d+)?)\\))?").matcher(name);
        Require.that(huber.matches(), "the loss", "'" + name + "'", "logistic, squared, hinge, huber or huber(DELTA)");
        return huber(huber.group(1) == null ? 1 : Double.parseDouble(huber.group(1)));
    }
}

/** One class for all the standard losses, so that the call in the step stays inlined in a JVM that uses several. */
record StandardLoss(Kind kind, double delta) implements Loss {
    enum Kind {
        SQUARED,
        LOGISTIC,
        HINGE,
        HUBER
    }

    @Override
    public double value(double label, double score) {
        double margin = label * score;
        double residual = Math.abs(score - label);
        return switch (kind) {
            case SQUARED -> residual * residual / 2;
            case LOGISTIC -> Math.max(-margin, 0) + Math.log1p(Math.exp(-Math.abs(margin)));
            case HINGE -> Math.max(0, 1 - margin);
            case HUBER -> residual <= delta ? residual * residual / 2 : delta * (residual - delta / 2);
        };
    }

    /** Comparisons, because a switch on an enum first loads its ordinal and a table entry. */
    @Override
    public double derivative(double label, double score) {
        if (kind == Kind.LOGISTIC) {
            return -label * Sigmoid.of(-label, score);
        }
        if (kind == Kind.HINGE) {
            return label * score <= 1 ? -label : 0;
        }
        return kind == Kind.SQUARED ? score - label : Math.max(-delta, Math.min(delta, score - label));
    }

    @Override
    public boolean isClassification() {
        return kind == Kind.LOGISTIC || kind == Kind.HINGE;
    }

    @Override
    public String toString() {
        return kind == Kind.HUBER ? "huber(" + delta + ")" : kind.name().toLowerCase(Locale.ROOT);
    }
}
