package dev.lockstep.internal.solve;

import dev.lockstep.internal.condition.Dense;
import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.Models;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;

/**
 * Flattens models to one vector, with a block for each output: its intercept and then its weights. Adding one model to
 * all classes changes no probability, which would make a Hessian singular. So if {@code referenced}, the first class
 * has no block, and is subtracted from the others.
 */
public record Coordinates(int outputs, int features, boolean referenced) {
    public Coordinates {
        referenced &= outputs > 1;
    }

    int width() {
        return features + 1;
    }

    int blocks() {
        return referenced ? outputs - 1 : outputs;
    }

    public int size() {
        return blocks() * width();
    }

    double[] of(Models models) {
        double[] x = join(c -> models.get(c).intercept, c -> models.get(c).weights);
        for (int i = 0; i < x.length && referenced; i++) {
            x[i] -= i % width() == 0 ? models.get(0).intercept : models.get(0).weights[i % width() - 1];
        }
        return x;
    }

    /** Concatenates the blocks without subtracting the reference class, which is right for a gradient. */
    double[] join(IntToDoubleFunction intercept, IntFunction<double[]> weights) {
        double[] x = new double[size()];
        for (int at = 0, c = outputs - blocks(); c < outputs; c++, at += width()) {
            x[at] = intercept.applyAsDouble(c);
            System.arraycopy(weights.apply(c), 0, x, at + 1, features);
        }
        return x;
    }

    /** Converts a vector to models. With a reference class they are centred, which minimises the L2 penalty. */
    Models models(double[] x) {
        double[] mean = mean(x);
        return new Models(outputs, c -> {
            int at = (c - outputs + blocks()) * width();
            double[] block = at < 0 ? new double[width()] : Arrays.copyOfRange(x, at, at + width());
            Dense.add(-1, mean, block);
            return new Model(Arrays.copyOfRange(block, 1, width()), block[0]);
        });
    }

    /** The mean of all classes' blocks if there is a reference, and else zeros. */
    double[] mean(double[] x) {
        double[] mean = new double[width()];
        for (int i = 0; i < x.length && referenced; i++) {
            mean[i % mean.length] += x[i] / outputs;
        }
        return mean;
    }
}
