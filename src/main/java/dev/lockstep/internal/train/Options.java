package dev.lockstep.internal.train;

import dev.lockstep.data.Order;
import dev.lockstep.data.Precision;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.sgd.Loss;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.concurrent.Executor;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/** What a trainer was told. Whatever is empty or null is chosen from the data; a fit's own copy has it settled. */
public final class Options implements Cloneable {
    public final Loss loss;
    public OptionalDouble step = OptionalDouble.empty(), positive = OptionalDouble.empty();
    public OptionalInt richardson = OptionalInt.empty(), passes = OptionalInt.empty();
    public double decay, l2;

    /** Whether the step was searched for; and whether it comes from a fit that is resumed, and not from the user. */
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

    public Options copy() {
        try {
            return (Options) clone();
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }
}
