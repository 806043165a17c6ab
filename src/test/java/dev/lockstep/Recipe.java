package dev.lockstep;

import dev.lockstep.data.Precision;
import dev.lockstep.kernel.StepKernel;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.Bank;
import dev.lockstep.sgd.Chain;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** One configuration as plain numbers, from which both the optimizer and the literal recursion are built. */
public final class Recipe {
    public String loss = "logistic";
    public double huberDelta = 0.5;
    public double step = 0.05;
    public double decay;
    public double decayScale = 1;
    public double l1, l2;
    public boolean adaptive;

    /** Above 0 for acceleration. */
    public double momentumStep;

    public boolean intercept = true;
    public String average = "uniform";
    public double forget = 0.9;
    public long averageFrom;
    public LinearModel start = LinearModel.of(new double[0], 0);
    public long startStep;

    /** A stable recipe for rows in [-1, 1]. Large λ and small β make every kind of fold common. */
    public static Recipe random(SplittableRandom random, int features) {
        Recipe recipe = new Recipe();
        // The hinge is left to the reference cases: rounding can flip its jump.
        recipe.loss = pick(random, "logistic", "squared", "huber");
        recipe.step = random.nextDouble(0.02, 0.25) / (features + 1);
        recipe.decay = pick(random, 0.0, 0.0, 0.5, 0.7, 1.0);
        recipe.decayScale = pick(random, 1.0, 30.0);
        recipe.l2 = pick(random, 0.0, 1e-4, 0.02, 0.24) / recipe.step;
        recipe.intercept = random.nextBoolean();
        recipe.average = pick(random, "uniform", "linear", "exponential", "none");
        recipe.forget = pick(random, 1e-9, 0.1, 0.9, 0.999, 1.0);
        recipe.averageFrom = pick(random, 0, 1, 17, 10_000);
        if (random.nextBoolean()) {
            double bias = recipe.intercept ? random.nextDouble(-1, 1) : 0;
            recipe.start = LinearModel.of(random.doubles(features, -1, 1).toArray(), bias);
        }
        return recipe;
    }

    /** The same for dual averaging. */
    public static Recipe randomDual(SplittableRandom random, int features) {
        Recipe recipe = random(random, features);
        recipe.decay = 0;
        recipe.start = new Recipe().start;
        recipe.l1 = pick(random, 0.0, 1e-3, 0.03);
        recipe.adaptive = recipe.l1 == 0 || random.nextBoolean();
        return recipe;
    }

    /** The same for acceleration. */
    public static Recipe randomAccelerated(SplittableRandom random, int features) {
        Recipe recipe = random(random, features);
        recipe.loss = "squared";
        recipe.decay = recipe.l2 = 0;
        recipe.momentumStep = recipe.step * random.nextDouble(0.1, 1) / (features + 1);
        recipe.startStep = pick(random, 0, 0, 5);
        return recipe;
    }

    /** The same for softmax. */
    public static Recipe randomSoftmax(SplittableRandom random, int features) {
        Recipe recipe = random(random, features);
        recipe.loss = "softmax";
        recipe.start = new Recipe().start;
        return recipe;
    }

    @SafeVarargs
    private static <T> T pick(SplittableRandom random, T... options) {
        return options[random.nextInt(options.length)];
    }

    public Loss libraryLoss() {
        return switch (loss) {
            case "logistic" -> Loss.logistic();
            case "hinge" -> Loss.hinge();
            case "softmax" -> Loss.softmax();
            case "huber" -> Loss.huber(huberDelta);
            default -> Loss.squared();
        };
    }

    public Average libraryAverage() {
        Average kind = switch (average) {
            case "uniform" -> Average.uniform();
            case "linear" -> Average.linear();
            case "exponential" -> Average.exponential(forget);
            default -> Average.none();
        };
        return kind.from(averageFrom);
    }

    public Sgd.Builder builder(int features, Precision precision) {
        Sgd.Builder builder = shared(features, precision).stepSize(stepSize()).l2(l2);
        return momentumStep > 0 ? builder.accelerated(true).momentumStep(momentumStep) : builder;
    }

    /** A kernel has no decay and no start. */
    public StepKernel kernel(int features, boolean sparse) {
        StepKernel.Builder builder = StepKernel.builder(features)
                .loss(libraryLoss())
                .stepSize(step)
                .l2(l2)
                .average(libraryAverage())
                .intercept(intercept);
        return sparse ? builder.buildSparse() : builder.buildDense();
    }

    /** As {@link #random}, within what a kernel takes. */
    public static Recipe randomKernel(SplittableRandom random, int features) {
        Recipe recipe = random(random, features);
        recipe.decay = 0;
        recipe.start = new Recipe().start;
        return recipe;
    }

    public StepSize stepSize() {
        return StepSize.decaying(step, decay, decayScale);
    }

    /** Chain k has a (k + 1)-th of the step, and every other chain has no L2. */
    public Bank bank(int features, Precision precision, int chains) {
        return shared(features, precision)
                .buildBank(IntStream.range(0, chains)
                        .mapToObj(k ->
                                new Chain(StepSize.decaying(step / (k + 1), decay, decayScale), k % 2 == 0 ? l2 : 0))
                        .toList());
    }

    private Sgd.Builder shared(int features, Precision precision) {
        return Sgd.builder(features)
                .loss(libraryLoss())
                .l1(l1)
                .adaptive(adaptive)
                .intercept(intercept)
                .average(libraryAverage())
                .start(start)
                .startStep(startStep)
                .precision(precision);
    }
}
