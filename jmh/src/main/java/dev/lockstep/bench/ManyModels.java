package dev.lockstep.bench;

import dev.lockstep.kernel.StepKernel;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Steps of many small logistic models in a random order, one call each. The rows stay in cache, and their labels change with each pass. */
abstract class ManyModels {
    static final int STEPS = 1 << 16;
    static final double STEP_SIZE = 0.25;
    private static final int ROWS = 256;

    final int features;
    private final double[][] rows = new double[ROWS][];
    private final int[] order;
    private final double[] labels;
    private int shift;

    ManyModels(int features, int models) {
        this.features = features;
        SplittableRandom random = new SplittableRandom(1);
        double reach = Math.sqrt(3.0 / features);
        Arrays.setAll(rows, i -> random.doubles(features, -reach, reach).toArray());
        order = random.ints(STEPS, 0, models).toArray();
        labels = random.doubles(4099).map(u -> u < 0.5 ? -1 : 1).toArray();
    }

    static ManyModels of(Baseline baseline, int features, int models) {
        return switch (baseline) {
            case KERNEL -> new OnKernel(features, models);
            case LOCKSTEP -> new OnOptimizers(features, models);
            case SCALAR -> new FlatLoop(features, models);
            case TEXTBOOK -> new ObjectLoop(features, models);
            default -> throw new IllegalArgumentException(baseline.key + " does not run on many models");
        };
    }

    abstract void step(int model, double[] x, double label);

    /** The average of a model's first weight. */
    abstract double firstWeight(int model);

    final void pass() {
        shift = (shift + 1021) % labels.length;
        for (int i = 0, at = shift; i < STEPS; i++, at = at + 1 == labels.length ? 0 : at + 1) {
            step(order[i], rows[i & (ROWS - 1)], labels[at]);
        }
    }

    /** Four sums hide the adder's latency. */
    static double dot(double[] x, double[] w, int at) {
        double s0 = 0, s1 = 0, s2 = 0, s3 = 0;
        int j = 0;
        for (; j < x.length - 3; j += 4) {
            s0 += x[j] * w[at + j];
            s1 += x[j + 1] * w[at + j + 1];
            s2 += x[j + 2] * w[at + j + 2];
            s3 += x[j + 3] * w[at + j + 3];
        }
        for (; j < x.length; j++) {
            s0 += x[j] * w[at + j];
        }
        return (s0 + s1) + (s2 + s3);
    }

    private static final class OnKernel extends ManyModels {
        private final StepKernel kernel =
                StepKernel.builder(features).stepSize(STEP_SIZE).buildDense();
        private final double[] state;

        OnKernel(int features, int models) {
            super(features, models);
            Suite.shiftHeap();
            state = new double[models * kernel.stateSize()];
            for (int model = 0; model < models; model++) {
                kernel.reset(state, model * kernel.stateSize());
            }
        }

        @Override
        void step(int model, double[] x, double label) {
            kernel.step(state, model * kernel.stateSize(), x, 0, label);
        }

        @Override
        double firstWeight(int model) {
            double[] weights = new double[features];
            kernel.estimateInto(state, model * kernel.stateSize(), weights);
            return weights[0];
        }
    }

    private static final class OnOptimizers extends ManyModels {
        private final Sgd[] optimizers;

        OnOptimizers(int features, int models) {
            super(features, models);
            optimizers = new Sgd[models];
            Arrays.setAll(
                    optimizers,
                    model -> Sgd.builder(features)
                            .stepSize(StepSize.constant(STEP_SIZE))
                            .build());
        }

        @Override
        void step(int model, double[] x, double label) {
            optimizers[model].step(x, label);
        }

        @Override
        double firstWeight(int model) {
            return optimizers[model].model().weight(0);
        }
    }

    /** Each model is v, u and three scalars, end to end in one array, which takes the fewest cache lines. */
    private static final class FlatLoop extends ManyModels {
        private final double[] w;

        FlatLoop(int features, int models) {
            super(features, models);
            w = new double[models * (2 * features + 3)];
        }

        @Override
        void step(int model, double[] x, double label) {
            int v = model * (2 * features + 3), u = v + features, scalars = u + features;
            double c = STEP_SIZE * label / (1 + Math.exp(label * (dot(x, w, v) + w[scalars]))),
                    e = c * ++w[scalars + 2];
            for (int j = 0; j < x.length; j++) {
                w[v + j] += c * x[j];
                w[u + j] += e * x[j];
            }
            w[scalars] += c;
            w[scalars + 1] += w[scalars];
        }

        @Override
        double firstWeight(int model) {
            int v = model * (2 * features + 3);
            return w[v] - w[v + features] / (w[v + 2 * features + 2] + 1);
        }
    }

    /** Each model is an object with arrays of its own. All of the update's indices then agree, which lets C2 vectorize it. */
    private static final class ObjectLoop extends ManyModels {
        private final class Model {
            final double[] v = new double[features], u = new double[features];
            double bias, count;

            @SuppressWarnings("UnusedVariable") // Keeping the intercept's average is part of the work that is timed.
            double biasSum;
        }

        private final Model[] models;

        ObjectLoop(int features, int count) {
            super(features, count);
            models = new Model[count];
            Arrays.setAll(models, model -> new Model());
        }

        @Override
        void step(int model, double[] x, double label) {
            Model it = models[model];
            double[] v = it.v, u = it.u;
            double c = STEP_SIZE * label / (1 + Math.exp(label * (dot(x, v, 0) + it.bias))), e = c * ++it.count;
            for (int j = 0; j < x.length; j++) {
                double value = x[j];
                v[j] += c * value;
                u[j] += e * value;
            }
            it.bias += c;
            it.biasSum += it.bias;
        }

        @Override
        double firstWeight(int model) {
            return models[model].v[0] - models[model].u[0] / (models[model].count + 1);
        }
    }
}
