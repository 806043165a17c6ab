package dev.lockstep.internal.train;

import dev.lockstep.data.Order;
import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.engine.rule.AcceleratedRule;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.engine.rule.DualAveraging;
import dev.lockstep.internal.engine.rule.PlainRule;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import dev.lockstep.internal.solve.Penalty;
import dev.lockstep.sgd.Loss;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.concurrent.Executor;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/** A trainer's options. Those that are empty or null are chosen from the data; a fit's copy records the choices. */
public final class Options implements Cloneable {
    public Loss loss;

    /** Whether a third label turns the logistic loss into softmax. */
    public boolean takesMoreClasses;

    public OptionalDouble step = OptionalDouble.empty(), positive = OptionalDouble.empty();
    public OptionalInt richardson = OptionalInt.empty(), passes = OptionalInt.empty();
    public double decay, l1, l2;

    /** An upper limit on the passes at a chosen step. Unlike {@link #passes}, it lets a run end sooner. */
    public OptionalInt passLimit = OptionalInt.empty();

    /** Whether l2 was set, even to 0. */
    public boolean l2Given;

    /** The factor on the row weights for each label. The key NaN stands for all labels that are not listed. */
    public Map<Double, Double> classWeights = Map.of();

    public Optional<Boolean> adaptive = Optional.empty();
    public boolean accelerated, kernel, intervals;
    public OptionalDouble momentumStep = OptionalDouble.empty(), bandwidth = OptionalDouble.empty();
    public OptionalInt kernelFeatures = OptionalInt.empty();

    /** Whether the step size was chosen by search, and whether it was inherited from a resumed fit. */
    public boolean automatic, inherited;

    public @Nullable Order order;
    public @Nullable Averaging average;
    public boolean scale = true, intercept = true, trace;
    public Precision precision = Precision.DOUBLE;
    public long seed;
    public int threads = 1;
    public Executor executor = Runnable::run;
    public DoubleConsumer progress = share -> {};

    public Options(Loss loss) {
        this.loss = loss;
    }

    public boolean isSoftmax() {
        return SoftmaxLoss.is(loss);
    }

    /** Whether the loss has a second derivative that the solvers know. */
    boolean isSmooth() {
        return PlainRule.isStandard(loss) && !loss.equals(Loss.hinge());
    }

    double usualCurvature() {
        return loss.isClassification() ? Constants.USUAL_CURVATURE : 1;
    }

    /** Returns the executor for tasks that are not tied to a shard. */
    Executor helpers() {
        return threads > 1 ? executor : Runnable::run;
    }

    public Penalty penalty() {
        return new Penalty(l1, l2);
    }

    /** Whether steps are adaptive. By default they are if the step size is to be chosen under an L1 penalty. */
    public boolean adapts() {
        return adaptive.orElse(l1 > 0 && step.isEmpty());
    }

    /** Null for plain SGD. */
    public @Nullable DualAveraging dual() {
        return DualAveraging.of(l1, adapts());
    }

    /** Refuses options that do not go together, and decides whether steps are adaptive. */
    public Options checked() {
        DualAveraging dual = dual();
        if (dual != null) {
            Require.that(!isSoftmax(), "the loss", loss, "another with " + dual);
            dual.check(decay, richardson.orElse(1));
            richardson = OptionalInt.of(1);
        }
        if (accelerated) {
            AcceleratedRule.check(loss, l2, decay, richardson.orElse(1), dual);
            richardson = OptionalInt.of(1);
        }
        if (momentumStep.isPresent()) {
            Require.that(accelerated, "acceleration", "off", "on with a momentum step");
            Require.that(step.isPresent(), "the step", "left to be chosen", "given with a momentum step");
        }
        if (!kernel && (bandwidth.isPresent() || kernelFeatures.isPresent())) {
            throw new IllegalArgumentException("a bandwidth and kernel features go only with the rbf kernel");
        }
        if (intervals) {
            Require.that(isSmooth(), "the loss", loss, "squared, logistic, softmax or huber with intervals");
            Require.that(l1 == 0, "l1", l1, "0 with intervals, as a penalty biases the weights");
            Require.that(l2 == 0, "l2", l2, "0 with intervals, as a penalty biases the weights");
            Require.that(!kernel, "the kernel", "rbf", "none with intervals, as its weights belong to no column");
        }
        Require.that(
                classWeights.isEmpty() || loss.isClassification(),
                "the loss",
                loss,
                "one for classes, with class weights");
        adaptive = Optional.of(adapts());
        return this;
    }

    public Options copy() {
        try {
            return (Options) clone();
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }

    /** Returns the factor on the weight of a row with this label. */
    public double classWeight(double label) {
        return classWeights.getOrDefault(label + 0.0, classWeights.getOrDefault(Double.NaN, 1.0));
    }
}
