package dev.lockstep.internal.tune;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.Bounds;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.Predictor;
import dev.lockstep.internal.engine.Settings;
import dev.lockstep.internal.engine.rule.PlainRule;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import dev.lockstep.internal.rows.ScaledColumns;
import dev.lockstep.sgd.Hashing;
import dev.lockstep.sgd.Loss;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that a self-tuning learner is built from.
 *
 * @param scaledPenalty whether the penalties apply to the weights of scaled columns, or else to those in the rows' own units
 * @param start the first model of each class, and how many rows it was trained on
 * @param known the scale of those rows, as far as it is known
 * @param classWeights a factor on the rows of each class, by its number, or of the labels −1 and +1; any other has 1
 */
public record TunerOptions(
        Loss loss,
        double l1,
        double l2,
        boolean scaledPenalty,
        boolean intercept,
        boolean missingValues,
        Settings.Start start,
        ScaledColumns known,
        @Nullable Hashing hashing,
        List<Double> classWeights) {
    public TunerOptions {
        classWeights.forEach(weight -> Require.positive("a class weight", weight));
        Require.that(
                PlainRule.isStandard(loss), "the loss", "one of your own", "a built-in one unless stepSize is set");
        Require.that(
                SoftmaxLoss.is(loss) == start.models().count() > 1,
                "the number of classes",
                start.models().count(),
                "what the loss needs");
        Require.notNegative("l1", l1);
        Require.notNegative("l2", l2);
        start.check(intercept);
    }

    public int classes() {
        return start.models().count();
    }

    boolean isPenalised() {
        return l1 > 0 || l2 > 0;
    }

    /** Whether this is a warm start from a model. */
    boolean isWarm() {
        return start.models().features() > 0 || start.steps() > 0;
    }

    TunerOptions withClasses(int classes) {
        return new TunerOptions(
                loss,
                l1,
                l2,
                scaledPenalty,
                intercept,
                missingValues,
                new Settings.Start(start.models().padded(classes), start.steps()),
                known,
                hashing,
                classWeights);
    }

    /** The options of a learner that runs the same code, for a warm-up. */
    TunerOptions standIn(int features, int classes) {
        return new TunerOptions(
                loss,
                l1,
                l2,
                scaledPenalty,
                intercept,
                missingValues,
                new Settings.Start(Models.zeros(classes, isWarm() ? features : 0), 0),
                ScaledColumns.NONE,
                null,
                classWeights);
    }

    /** Recovers the columns' centres and spreads from the bounds of a self-tuning learner's model. */
    public static ScaledColumns scaleOf(Predictor model) {
        Bounds bounds = model.schema.bounds();
        if (bounds == null) {
            return ScaledColumns.NONE;
        }
        int[] columns = model.held()
                .filter(j -> bounds.centre(j) != 0 && bounds.radius(j) > 0 && bounds.radius(j) < Double.MAX_VALUE)
                .toArray();
        return new ScaledColumns(
                model.features,
                columns,
                Arrays.stream(columns).mapToDouble(bounds::centre).toArray(),
                Arrays.stream(columns)
                        .mapToDouble(j -> bounds.radius(j) / Units.LIMIT_RATIO)
                        .toArray());
    }
}
