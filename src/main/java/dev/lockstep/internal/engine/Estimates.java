package dev.lockstep.internal.engine;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.layout.Strip;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.sgd.DivergenceException;
import java.util.Arrays;

/** Reads an engine's averages: the scores of a row, or the weights themselves. An output is a rule's sum of lanes. */
public final class Estimates {
    private Estimates() {}

    public static double predict(Engine engine, int output, RowView row) {
        takeDots(engine, row, Precision.DOUBLE);
        return requireFinite(engine, score(engine, output));
    }

    private static double requireFinite(Engine engine, double score) {
        if (!Double.isFinite(score)) {
            throw new DivergenceException(Math.max(1, engine.schedule.steps()));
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

    /** One sweep serves the prediction and the step. A row of weight 0 is skipped, whatever its score. */
    public static double predictThenStep(Engine engine, RowView row) {
        RowCheck.labelAndWeight(row, engine.stepper.labels);
        takeDots(engine, row, engine.rangeFor(row));
        double served = score(engine, 0), dot = engine.lanes.first[Lanes.ON_V];
        // If the iterate's own score has overflowed too, the step ends the engine.
        if (row.weight > 0 && Double.isFinite(dot)) {
            requireFinite(engine, served);
        }
        engine.finishStep(row, dot);
        return served;
    }

    /** A prediction must not disturb the state, so it reads the layout that is there. */
    private static void takeDots(Engine engine, RowView row, Precision range) {
        engine.requireLive();
        RowCheck.shape(row, engine.features);
        if (engine.liesFor(row.isSparse())) {
            engine.layout.dot3(row);
            double[] s = engine.lanes.first;
            if (Double.isFinite(s[Lanes.ON_V] + s[Lanes.ON_U] + s[Lanes.ON_TOTAL])) {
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
        for (int i = 0, width = rule.lanesPerOutput(); i < width; i++) {
            sum += rule.share(i) * laneScore(engine, engine.lanes, output * width + i);
        }
        return sum;
    }

    private static double laneScore(Engine engine, Lanes lanes, int k) {
        double onV = lanes.get(Lanes.ON_V, k), onU = lanes.get(Lanes.ON_U, k), onTotal = lanes.get(Lanes.ON_TOTAL, k);
        return engine.divergedAt[k] == 0 ? average(engine, k, onV, onU, onTotal) + intercept(engine, k) : Double.NaN;
    }

    /** A lane's average of anything linear in the weights, given that thing's value on v, u and the total. */
    private static double average(Engine engine, int k, double onV, double onU, double onTotal) {
        double weightSum = engine.schedule.weightSum(), mass = engine.lanes.get(Lanes.MASS, k);
        return weightSum == 0 ? engine.lanes.get(Lanes.SIGMA, k) * onV : (onTotal + (mass * onV - onU)) / weightSum;
    }

    public static double weight(Engine engine, int lane, int feature) {
        Strip strip = engine.strip(lane);
        return average(engine, lane, strip.v(feature), strip.u(feature), strip.total(feature));
    }

    static double intercept(Engine engine, int k) {
        double weightSum = engine.schedule.weightSum();
        return weightSum == 0 ? engine.lanes.get(Lanes.BIAS, k) : engine.lanes.get(Lanes.BIAS_SUM, k) / weightSum;
    }

    public static Model model(Engine engine, int output) {
        double[] weights = new double[engine.features];
        return new Model(weights, copyEstimate(engine, output, weights));
    }

    /** Writes an output's weights, and returns its intercept. */
    public static double copyEstimate(Engine engine, int output, double[] weights) {
        int first = output * engine.settings.rule().lanesPerOutput();
        checkBuffer(engine, first, weights);
        return requireFinite(engine, first, weights, writeEstimate(engine, output, weights));
    }

    /** The same with no checks, and so with no effect on the engine. */
    static double writeEstimate(Engine engine, int output, double[] weights) {
        Rule rule = engine.settings.rule();
        int first = output * rule.lanesPerOutput();
        Arrays.fill(weights, 0);
        double intercept = 0;
        for (int i = 0; i < rule.lanesPerOutput(); i++) {
            double share = rule.share(i);
            for (int j = 0; j < weights.length; j++) {
                weights[j] += share * weight(engine, first + i, j);
            }
            intercept += share * intercept(engine, first + i);
        }
        return intercept;
    }

    /** Writes the first lane's last iterate, and returns its intercept. */
    public static double copyIterate(Engine engine, double[] weights) {
        checkBuffer(engine, 0, weights);
        for (int j = 0; j < weights.length; j++) {
            weights[j] = engine.lanes.first[Lanes.SIGMA] * engine.strip(0).v(j);
        }
        return requireFinite(engine, 0, weights, engine.lanes.first[Lanes.BIAS]);
    }

    private static void checkBuffer(Engine engine, int lane, double[] weights) {
        engine.requireLive(lane);
        if (Require.given("weights", weights).length != engine.features) {
            Require.that(false, "the buffer's length", weights.length, engine.features + ", the number of features");
        }
    }

    /** The last step can overflow with no later score to show it. */
    private static double requireFinite(Engine engine, int lane, double[] weights, double intercept) {
        boolean finite = Double.isFinite(intercept);
        for (double weight : weights) {
            finite &= Double.isFinite(weight);
        }
        if (!finite) {
            engine.diverge(lane, engine.schedule.steps());
            engine.requireLive(lane);
        }
        return intercept;
    }
}
