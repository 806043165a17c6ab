package dev.lockstep.fit;

import dev.lockstep.data.Precision;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.Loss;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** What a {@link Trainer} was told. Whatever is empty or null is chosen from the data. */
final class Options {
    final Loss loss;
    OptionalDouble step = OptionalDouble.empty();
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

    Options(Loss loss) {
        this.loss = loss;
    }
}
