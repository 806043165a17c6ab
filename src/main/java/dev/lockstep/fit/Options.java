package dev.lockstep.fit;

import dev.lockstep.data.Order;
import dev.lockstep.data.Precision;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.concurrent.Executor;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/** What a {@link Trainer} was told. Whatever is empty or null is chosen from the data; a fit's own copy has it settled. */
final class Options implements Cloneable {
    final Loss loss;
    OptionalDouble step = OptionalDouble.empty();
    OptionalInt richardson = OptionalInt.empty();
    double decay;
    double l2;
    OptionalInt passes = OptionalInt.empty();

    @Nullable
    Order order;

    @Nullable
    Average average;

    boolean scale = true;
    boolean intercept = true;
    OptionalDouble positive = OptionalDouble.empty();
    Precision precision = Precision.DOUBLE;
    long seed;
    int threads = 1;
    Executor executor = Runnable::run;
    DoubleConsumer progress = share -> {};
    boolean trace;

    Options(Loss loss) {
        this.loss = loss;
    }

    Options copy() {
        try {
            return (Options) clone();
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }

    /** A builder with all but the step and L2. */
    Sgd.Builder builder(int features, Average usedAverage) {
        return Sgd.builder(features)
                .loss(loss)
                .average(usedAverage)
                .intercept(intercept)
                .precision(precision);
    }

    /** The optimizer of a settled step. */
    Sgd build(int features, Average usedAverage) {
        return builder(features, usedAverage)
                .stepSize(StepSize.decaying(step.orElseThrow(), decay))
                .l2(l2)
                .richardson(richardson.orElse(1))
                .build();
    }
}
