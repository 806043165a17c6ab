package dev.lockstep.cli;

import dev.lockstep.data.Precision;
import dev.lockstep.fit.Order;
import dev.lockstep.fit.Trainer;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.Loss;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that configure a {@link Trainer}. */
final class TrainOptions {
    enum LossName {
        LOGISTIC,
        SQUARED,
        HINGE,
        HUBER
    }

    enum AverageName {
        UNIFORM,
        LINEAR,
        EXPONENTIAL,
        NONE
    }

    enum Scale {
        AUTO,
        NONE
    }

    @Option(names = "--loss", paramLabel = "NAME", description = "logistic (default), squared, hinge or huber.")
    LossName loss = LossName.LOGISTIC;

    @Option(names = "--huber-delta", paramLabel = "DELTA", description = "Where the Huber loss turns linear (1).")
    double huberDelta = 1;

    @Option(names = "--step", paramLabel = "SIZE", description = "auto (default), or the first step size.")
    String step = "auto";

    @Option(names = "--decay", paramLabel = "ALPHA", description = "The step falls as k^-ALPHA; from 0 (default) to 1.")
    double decay;

    @Option(names = "--l2", paramLabel = "LAMBDA", description = "The L2 penalty on the scaled weights (0).")
    double l2;

    @Option(names = "--passes", paramLabel = "N", description = "Passes over the rows; by default more for fewer rows.")
    @Nullable
    Integer passes;

    @Option(
            names = "--order",
            paramLabel = "NAME",
            description = "shuffle, given, uniform or norm; by default shuffle for classes, norm for regression.")
    @Nullable
    Order order;

    @Option(
            names = "--average",
            paramLabel = "NAME",
            description = "uniform, linear, exponential or none; by default uniform over the second half.")
    @Nullable
    AverageName average;

    @Option(names = "--forget", paramLabel = "BETA", description = "What each step leaves of the exponential average.")
    @Nullable
    Double forget;

    @Option(names = "--average-from", paramLabel = "K", description = "The first step that the average counts.")
    @Nullable
    Long averageFrom;

    @Option(names = "--scale", paramLabel = "HOW", description = "auto (default) or none.")
    Scale scale = Scale.AUTO;

    @Option(names = "--no-intercept", description = "Fit no intercept.")
    boolean noIntercept;

    @Option(
            names = "--positive",
            paramLabel = "LABEL",
            description = "The positive class; by default the larger of two.")
    @Nullable
    Double positive;

    @Option(names = "--precision", paramLabel = "TYPE", description = "double (default) or float.")
    Precision precision = Precision.DOUBLE;

    @Option(names = "--seed", paramLabel = "N", description = "The seed of all random choices (0).")
    long seed;

    Loss loss() {
        return switch (loss) {
            case LOGISTIC -> Loss.logistic();
            case SQUARED -> Loss.squared();
            case HINGE -> Loss.hinge();
            case HUBER -> Loss.huber(huberDelta);
        };
    }

    Trainer trainer() {
        Trainer trainer = Trainer.of(loss())
                .decay(decay)
                .l2(l2)
                .scale(scale == Scale.AUTO)
                .intercept(!noIntercept)
                .precision(precision)
                .seed(seed);
        if (!step.equals("auto")) {
            trainer.step(parseStep());
        }
        Optional.ofNullable(passes).ifPresent(trainer::passes);
        Optional.ofNullable(order).ifPresent(trainer::order);
        Optional.ofNullable(positive).ifPresent(trainer::positiveLabel);
        if (average != null || forget != null || averageFrom != null) {
            trainer.average(average().from(averageFrom == null ? 0 : averageFrom));
        }
        return trainer;
    }

    private double parseStep() {
        try {
            return Double.parseDouble(step);
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("--step is '" + step + "'; it must be auto or a number", e);
        }
    }

    private Average average() {
        if (forget != null) {
            if (average != null && average != AverageName.EXPONENTIAL) {
                throw new IllegalArgumentException("--forget goes only with --average exponential");
            }
            return Average.exponential(forget);
        }
        return switch (average == null ? AverageName.UNIFORM : average) {
            case UNIFORM -> Average.uniform();
            case LINEAR -> Average.linear();
            case NONE -> Average.none();
            case EXPONENTIAL ->
                throw new IllegalArgumentException("--average exponential needs --forget, such as 0.9999");
        };
    }
}
