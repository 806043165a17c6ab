package dev.lockstep.internal.engine;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Exceptions;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.layout.Layout;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.Scalars;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Reads an engine's averages: the scores of a row, or the weights themselves. An output is a rule's sum of lanes. */
public final class Estimates {
    private static final int WINDOW = 512;

    private Estimates() {}

    public static double predict(Engine engine, int output, RowView row) {
        takeDots(engine, row, Precision.DOUBLE);
        return requireFinite(engine, score(engine, output));
    }

    private static double requireFinite(Engine engine, double score) {
        if (!Double.isFinite(score)) {
            throw Exceptions.divergence(Math.max(1, engine.steps()));
        }
        return score;
    }

    /** Writes each output's score, or NaN for one that has diverged. */
    public static void predictEach(Engine engine, RowView row, double[] scores) {
        takeDots(engine, row, Precision.DOUBLE);
        for (int output = 0; output < scores.length; output++) {
            double score = score(engine, output);
            scores[output] = Double.isFinite(score) ? score : Double.NaN;
        }
    }

    /** The same for an engine that is not a bank, which throws if it has diverged. */
    public static void predictAll(Engine engine, RowView row, double[] scores) {
        takeDots(engine, row, Precision.DOUBLE);
        for (int output = 0; output < scores.length; output++) {
            scores[output] = requireFinite(engine, score(engine, output));
        }
    }

    /** One sweep serves the prediction and the step. A row of weight 0 is skipped, whatever its score. */
    public static double predictThenStep(Engine engine, RowView row) {
        RowCheck.labelAndWeight(row, engine.stepper.labels);
        engine.beforeStep(row);
        takeDots(engine, row, engine.rangeFor(row));
        double served = score(engine, 0), dot = engine.lanes.get(Lanes.ON_V, 0);
        // If the iterate's own score has overflowed too, the step marks the engine as diverged.
        if (row.weight > 0 && Double.isFinite(dot)) {
            requireFinite(engine, served);
        }
        engine.finishStep(row);
        return served;
    }

    /** A prediction must not change the state, so it reads the present layout even if the row is of the other kind. */
    private static void takeDots(Engine engine, RowView row, Precision range) {
        engine.requireLive();
        RowCheck.shape(row, engine.features);
        if (engine.hasLayoutFor(row.isSparse())) {
            engine.layout.dot3(row);
            Lanes lanes = engine.lanes;
            if (Double.isFinite(lanes.get(Lanes.ON_V, 0) + lanes.get(Lanes.ON_U, 0) + lanes.get(Lanes.ON_TOTAL, 0))) {
                return;
            }
        }
        RowCheck.entries(row, engine.features, range);
        engine.layout.dotSlowly(row);
    }

    private static double score(Engine engine, int output) {
        if (engine.lanes.count == 1) {
            return laneScore(engine, engine.lanes, 0);
        }
        Rule rule = engine.settings.rule();
        double sum = 0;
        for (int i = 0; i < rule.lanesPerOutput(); i++) {
            sum += rule.share(i) * laneScore(engine, engine.lanes, rule.lane(output, i));
        }
        return sum;
    }

    private static double laneScore(Engine engine, Lanes lanes, int k) {
        double onV = lanes.get(Lanes.ON_V, k), onU = lanes.get(Lanes.ON_U, k), onTotal = lanes.get(Lanes.ON_TOTAL, k);
        double sigma = inIterate(lanes, Lanes.SIGMA, k), mass = lanes.get(Lanes.MASS, k);
        double average = Scalars.average(sigma, mass, engine.lanes.weightSum(), onV, onU, onTotal);
        return engine.divergedAt[k] == 0 ? average + intercept(engine, k) : Double.NaN;
    }

    static double intercept(Engine engine, int k) {
        double weightSum = engine.lanes.weightSum();
        return weightSum == 0
                ? inIterate(engine.lanes, Lanes.BIAS, k)
                : engine.lanes.get(Lanes.BIAS_SUM, k) / weightSum;
    }

    private static double inIterate(Lanes lanes, int quantity, int k) {
        return lanes.get(Lanes.MIX_WEIGHT, k) * lanes.get(quantity, k);
    }

    /** The outputs that make one model: those of a bank's chain, or else of chain 0. */
    public static Models models(Engine engine, int chain) {
        return models(engine, chain, null);
    }

    /** The same, reusing the arrays of spare models of the same shape, which must then not be used. */
    public static Models models(Engine engine, int chain, @Nullable Models spare) {
        int classes = engine.settings.rule().classes();
        double[][] weights = new double[classes][];
        Arrays.setAll(weights, c -> spare == null ? new double[engine.features] : spare.get(c).weights);
        for (int from = 0; from < engine.features; from += Layout.CHUNK) {
            int to = Math.min(engine.features, from + Layout.CHUNK);
            for (int c = 0; c < classes; c++) {
                Arrays.fill(weights[c], from, to, 0);
                addRange(engine, chain * classes + c, from, to, weights[c], 0);
            }
        }
        return new Models(classes, c -> {
            int output = chain * classes + c, lane = engine.settings.rule().lane(output, 0);
            engine.requireLive(lane);
            return new Model(weights[c], requireFinite(engine, lane, weights[c], outputIntercept(engine, output)));
        });
    }

    /** Returns an output as users get it: sparse if most weights are 0, and with its schema. */
    public static Predictor compact(Engine engine, int output) {
        return Predictors.of(
                engine.features, weights(engine, output), checkedIntercept(engine, output), engine.settings.schema());
    }

    /**
     * Returns a reader of an output's weights, for use in ascending order until the next step. Reading a weight that
     * has overflowed marks the output as diverged, and throws.
     */
    public static IntToDoubleFunction weights(Engine engine, int output) {
        int first = engine.settings.rule().lane(output, 0);
        engine.requireLive(first);
        return new IntToDoubleFunction() {
            private final double[] window = new double[Math.min(WINDOW, engine.features)];
            private int from, to;

            @Override
            public double applyAsDouble(int j) {
                if (j < from || j >= to) {
                    from = j;
                    to = Math.min(engine.features, j + WINDOW);
                    writeRange(engine, output, from, to, window);
                }
                return requireFinite(engine, first, window[j - from]);
            }
        };
    }

    public static double checkedIntercept(Engine engine, int output) {
        return requireFinite(engine, engine.settings.rule().lane(output, 0), outputIntercept(engine, output));
    }

    private static double outputIntercept(Engine engine, int output) {
        Rule rule = engine.settings.rule();
        double intercept = 0;
        for (int i = 0; i < rule.lanesPerOutput(); i++) {
            intercept += rule.share(i) * intercept(engine, rule.lane(output, i));
        }
        return intercept;
    }

    /** Writes an output's weights, and returns its intercept. */
    public static double copyEstimate(Engine engine, int output, double[] weights) {
        int first = engine.settings.rule().lane(output, 0);
        checkBuffer(engine, first, weights);
        return requireFinite(engine, first, weights, writeEstimate(engine, output, weights));
    }

    /** The same with no checks, so that an overflow does not mark the engine as diverged. */
    static double writeEstimate(Engine engine, int output, double[] weights) {
        writeRange(engine, output, 0, weights.length, weights);
        return outputIntercept(engine, output);
    }

    private static void writeRange(Engine engine, int output, int from, int to, double[] weights) {
        Arrays.fill(weights, 0);
        addRange(engine, output, from, to, weights, -from);
    }

    private static void addRange(Engine engine, int output, int from, int to, double[] weights, int shift) {
        engine.finishCapture();
        Rule rule = engine.settings.rule();
        for (int i = 0; i < rule.lanesPerOutput(); i++) {
            int lane = rule.lane(output, i);
            engine.laneState(lane).addEstimates(from, to, engine.layout.now(lane), rule.share(i), weights, shift);
        }
    }

    /** Writes the last iterate that starts at a lane, and returns its intercept. */
    public static double copyIterate(Engine engine, int lane, double[] weights) {
        checkBuffer(engine, lane, weights);
        Arrays.fill(weights, 0);
        double intercept = 0;
        for (int k = lane; k < lane + engine.settings.rule().sequences(); k++) {
            double part = inIterate(engine.lanes, Lanes.SIGMA, k);
            for (int j = 0; j < weights.length; j++) {
                weights[j] += part * engine.laneState(k).v(j);
            }
            intercept += inIterate(engine.lanes, Lanes.BIAS, k);
        }
        return requireFinite(engine, lane, weights, intercept);
    }

    private static void checkBuffer(Engine engine, int lane, double[] weights) {
        engine.requireLive(lane);
        Require.buffer("weights", weights, engine.features, "features");
    }

    /** The last step can overflow with no later score to show it. */
    private static double requireFinite(Engine engine, int lane, double[] weights, double intercept) {
        for (double weight : weights) {
            requireFinite(engine, lane, weight);
        }
        return requireFinite(engine, lane, intercept);
    }

    private static double requireFinite(Engine engine, int lane, double weight) {
        if (!Double.isFinite(weight)) {
            engine.diverge(lane, engine.steps());
            engine.requireLive(lane);
        }
        return weight;
    }
}
