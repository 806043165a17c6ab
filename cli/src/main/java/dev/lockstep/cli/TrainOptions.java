package dev.lockstep.cli;

import dev.lockstep.data.Order;
import dev.lockstep.data.Precision;
import dev.lockstep.fit.Fit;
import dev.lockstep.fit.Trainer;
import dev.lockstep.internal.base.Require;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.Loss;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that configure a {@link Trainer}. One that was not given is null, and leaves a resumed model its own. */
final class TrainOptions {
    enum AverageName {
        UNIFORM,
        LINEAR,
        EXPONENTIAL,
        NONE
    }

    enum Kernel {
        RBF,
        NONE
    }

    enum Scale {
        AUTO,
        NONE
    }

    @Option(
            names = "--loss",
            paramLabel = "NAME",
            description =
                    "logistic, softmax, squared, hinge, huber or huber(DELTA); by default logistic for two classes, softmax for more.")
    @Nullable
    String loss;

    @Option(names = "--step", paramLabel = "SIZE", description = "auto (default), or the first step size.")
    @Nullable
    String step;

    @Option(names = "--decay", paramLabel = "ALPHA", description = "The step falls as k^-ALPHA; from 0 (default) to 1.")
    @Nullable
    Double decay;

    @Option(
            names = "--l2",
            paramLabel = "LAMBDA",
            description = "The L2 penalty on the scaled weights; by default chosen for a narrow table, or 0.")
    @Nullable
    Double l2;

    @Option(
            names = "--l1",
            paramLabel = "LAMBDA",
            description = "The L1 penalty on the scaled weights, which makes many 0 (0).")
    @Nullable
    Double l1;

    @Option(
            names = "--adaptive",
            description = "Give each feature a step of its own, as the automatic step does with --l1.")
    boolean adaptive;

    @Option(
            names = "--accelerate",
            description = "Add momentum to least squares, for ill-conditioned rows with little noise.")
    boolean accelerate;

    @Option(
            names = "--momentum-step",
            paramLabel = "SIZE",
            description = "Its second step size; by default chosen, or a given --step over the features.")
    @Nullable
    Double momentumStep;

    @Option(
            names = "--kernel",
            paramLabel = "NAME",
            description = "none (default), or rbf: fit a smooth function of the scaled rows.")
    @Nullable
    Kernel kernel;

    @Option(names = "--kernel-features", paramLabel = "M", description = "The kernel's random features (1024).")
    @Nullable
    Integer kernelFeatures;

    @Option(
            names = "--bandwidth",
            paramLabel = "S",
            description = "auto (default), or the kernel's width, as a distance between scaled rows.")
    @Nullable
    String bandwidth;

    @Option(names = "--intervals", description = "Give each weight a standard error and a 95%% confidence interval.")
    boolean intervals;

    @Option(
            names = "--passes",
            paramLabel = "N",
            description = "Passes over the rows; by default as many as they need.")
    @Nullable
    Integer passes;

    @Option(
            names = "--order",
            paramLabel = "NAME",
            description =
                    "shuffle, given, uniform or norm; by default shuffle for classes or a kernel, norm for regression.")
    @Nullable
    Order order;

    @Option(
            names = "--average",
            paramLabel = "NAME",
            description =
                    "uniform, linear, exponential or none; by default uniform over the second half, or linear with --stream, --accelerate or --kernel.")
    @Nullable
    AverageName average;

    @Option(names = "--forget", paramLabel = "BETA", description = "What each step leaves of the exponential average.")
    @Nullable
    Double forget;

    @Option(names = "--average-from", paramLabel = "K", description = "The first step that the average counts.")
    @Nullable
    Long averageFrom;

    @Option(names = "--richardson", paramLabel = "N", description = "Extrapolate from 1, 2 or 3 chains; by default 1.")
    @Nullable
    Integer richardson;

    @Option(names = "--scale", paramLabel = "HOW", description = "auto (default) or none.")
    @Nullable
    Scale scale;

    @Option(names = "--no-intercept", description = "Fit no intercept.")
    boolean noIntercept;

    @Option(
            names = "--positive",
            paramLabel = "LABEL",
            description = "The positive class; by default the larger of two.")
    @Nullable
    Double positive;

    @Option(
            names = "--class-weight",
            paramLabel = "HOW",
            description = "Weigh the rows by class: balanced, or LABEL=W,... with 1 for the rest.")
    @Nullable
    List<String> classWeight;

    @Option(names = "--precision", paramLabel = "TYPE", description = "double (default) or float.")
    @Nullable
    Precision precision;

    @Option(names = "--seed", paramLabel = "N", description = "The seed of all random choices (0).")
    @Nullable
    Long seed;

    Loss loss(@Nullable Fit earlier) {
        if (loss == null) {
            return earlier == null ? Loss.logistic() : earlier.loss();
        }
        Loss named = Loss.named(loss.toLowerCase(Locale.ROOT));
        if (earlier != null) {
            Require.that(
                    named.equals(earlier.loss()),
                    "--loss",
                    named,
                    earlier.loss() + ", as in the model that is resumed");
        }
        return named;
    }

    Trainer trainer(@Nullable Fit earlier) {
        Loss chosen = loss(earlier);
        Trainer trainer =
                earlier != null ? Trainer.resuming(earlier) : loss == null ? Trainer.classifier() : Trainer.of(chosen);
        if (noIntercept) {
            trainer.intercept(false);
        }
        if (adaptive) {
            trainer.adaptive(true);
        }
        if (accelerate) {
            trainer.accelerated(true);
        }
        trainer.intervals(intervals);
        Optional.ofNullable(momentumStep).ifPresent(trainer::momentumStep);
        Optional.ofNullable(kernel).ifPresent(name -> trainer.rbfKernel(name == Kernel.RBF));
        Optional.ofNullable(kernelFeatures).ifPresent(trainer::kernelFeatures);
        if (bandwidth != null) {
            boolean has = kernel == Kernel.RBF
                    || (earlier != null && earlier.featureMap().isPresent());
            if (!has) {
                throw new IllegalArgumentException("--bandwidth goes only with --kernel rbf");
            }
            if (!bandwidth.equals("auto")) {
                trainer.bandwidth(parse("--bandwidth", bandwidth));
            }
        }
        Optional.ofNullable(l1).ifPresent(trainer::l1);
        Optional.ofNullable(decay).ifPresent(trainer::decay);
        Optional.ofNullable(l2).ifPresent(trainer::l2);
        Optional.ofNullable(richardson).ifPresent(trainer::richardson);
        Optional.ofNullable(scale).ifPresent(how -> trainer.scale(how == Scale.AUTO));
        Optional.ofNullable(precision).ifPresent(trainer::precision);
        Optional.ofNullable(seed).ifPresent(trainer::seed);
        if ("auto".equals(step)) {
            trainer.chooseStep();
        } else if (step != null) {
            trainer.step(parse("--step", step));
        }
        Optional.ofNullable(passes).ifPresent(trainer::passes);
        Optional.ofNullable(order).ifPresent(trainer::order);
        Optional.ofNullable(positive).ifPresent(trainer::positiveLabel);
        if (average != null || forget != null || averageFrom != null) {
            boolean accelerated =
                    accelerate || (earlier != null && earlier.momentumStep().isPresent());
            trainer.average(average(accelerated ? AverageName.LINEAR : AverageName.UNIFORM)
                    .from(averageFrom == null ? 0 : averageFrom));
        }
        return trainer;
    }

    @Nullable
    ClassWeights classWeights(@Nullable Fit earlier) {
        if (classWeight == null) {
            return null;
        }
        Require.that(
                loss(earlier).isClassification(), "the loss", loss(earlier), "one for classes, with --class-weight");
        Double inherited = earlier == null || earlier.positiveLabel().isEmpty()
                ? null
                : earlier.positiveLabel().getAsDouble();
        return new ClassWeights(String.join(",", classWeight), positive != null ? positive : inherited);
    }

    private static double parse(String flag, String text) {
        try {
            return Double.parseDouble(text);
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException(flag + " is '" + text + "'; it must be auto or a number", e);
        }
    }

    private Average average(AverageName usual) {
        if (forget != null) {
            if (average != null && average != AverageName.EXPONENTIAL) {
                throw new IllegalArgumentException("--forget goes only with --average exponential");
            }
            return Average.exponential(forget);
        }
        return switch (average == null ? usual : average) {
            case UNIFORM -> Average.uniform();
            case LINEAR -> Average.linear();
            case NONE -> Average.none();
            case EXPONENTIAL ->
                throw new IllegalArgumentException("--average exponential needs --forget, such as 0.9999");
        };
    }
}
