package dev.lockstep.internal.train;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Task;
import dev.lockstep.internal.condition.ConstantModel;
import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Estimates;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.Settings;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.engine.rule.Rules;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import dev.lockstep.internal.engine.rule.StepAndPenalty;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Feeder;
import dev.lockstep.internal.rows.Fourier;
import dev.lockstep.internal.rows.Norms;
import dev.lockstep.internal.rows.RandomStreams;
import dev.lockstep.internal.rows.RowView;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Chooses the bandwidth of the RBF features. Each candidate near the median distance between rows trains a bank on four
 * fifths of a sample, and is validated on the rest.
 */
final class Bandwidth {
    private static final int PAIRS = 512, MOST_PASSES = 16, FEWEST_ROWS = 20;

    /**
     * A candidate is an offset from the median distance, in half octaves. The initial grid spans the first two values,
     * and the search widens it up to the third.
     */
    private static final int GRID_FROM = -8, GRID_TO = 2, FURTHEST = 20;

    private final Options options;

    private final Block kept, validation;
    private final Fourier atMedian;
    private final int outputs;
    private final NavigableMap<Integer, Double> losses = new TreeMap<>();

    /** Takes an RBF map, whose bandwidth is ignored, and a sample of unscaled rows. */
    Bandwidth(Preparation preparation, Fourier map, Block sample) {
        options = preparation.options;

        outputs = preparation.classes.outputs();
        int[] order = Feeder.permutation(sample.size(), RandomStreams.BANDWIDTH.of(options.seed, 0, 0));
        int split = order.length - order.length / 5;
        kept = sample.pick(Arrays.copyOf(order, split));
        validation = sample.pick(Arrays.copyOfRange(order, split, order.length));
        atMedian = map.with(map.inputs, medianDistance(preparation.scale, kept.spaced(PAIRS + 1)));
    }

    /** Returns the median non-zero distance between consecutive rows, which must be in random order. */
    private static double medianDistance(Scaling scale, Block rows) {
        Block scaled = scale.apply(rows, rows, Precision.DOUBLE, scale.features, false);
        double[] gaps = new double[scale.features];
        double[] distances = IntStream.range(1, rows.size())
                .mapToDouble(i -> distance(scaled.load(i - 1, new RowView()), scaled.load(i, new RowView()), gaps))
                .filter(distance -> distance > 0 && Double.isFinite(distance))
                .sorted()
                .toArray();
        return distances.length == 0 ? 1 : distances[distances.length / 2];
    }

    /** The scratch array must be all zeros, and is left so. */
    private static double distance(RowView one, RowView other, double[] gaps) {
        IntStream.range(one.from, one.to).forEach(at -> gaps[one.column(at)] += one.value(at));
        IntStream.range(other.from, other.to).forEach(at -> gaps[other.column(at)] -= other.value(at));
        double sum = 0;
        for (RowView row : List.of(one, other)) {
            for (int at = row.from; at < row.to; at++) {
                sum += gaps[row.column(at)] * gaps[row.column(at)];
                gaps[row.column(at)] = 0;
            }
        }
        return Math.sqrt(sum);
    }

    Fourier choose() {
        if (kept.size() < FEWEST_ROWS) {
            return atMedian;
        }
        validate(IntStream.iterate(GRID_FROM, k -> k <= GRID_TO, k -> k + 2).toArray());
        for (int best = best();
                Math.abs(best) < FURTHEST && (best == losses.firstKey() || best == losses.lastKey());
                best = best()) {
            validate(best + (best == losses.firstKey() ? -2 : 2));
        }
        validate(best() - 1, best() + 1);
        int best = best();
        boolean close = losses.getOrDefault(best + 1, Double.NaN)
                <= Constants.BANDWIDTH_MARGIN * losses.getOrDefault(best, Double.NaN);
        return candidate(close ? best + 1 : best);
    }

    /** Returns the candidate with the lowest loss. A tie goes to the one nearest the median distance. */
    private int best() {
        return Collections.min(
                        losses.entrySet(),
                        Map.Entry.<Integer, Double>comparingByValue().thenComparing(it -> Math.abs(it.getKey())))
                .getKey();
    }

    private Fourier candidate(int halfOctaves) {
        return atMedian.with(atMedian.inputs, atMedian.bandwidth * StrictMath.pow(2, halfOctaves / 2.0));
    }

    private void validate(int... candidates) {
        List<Double> found = Task.map(options.helpers(), candidates.length, i -> lossOf(candidate(candidates[i])));
        IntStream.range(0, candidates.length).forEach(i -> losses.put(candidates[i], found.get(i)));
    }

    /** Computing the features costs more than a few chains' steps, so a bank tries several step sizes at once. */
    private double lossOf(Fourier map) {
        Block rows = map.view(kept);
        Models start = ConstantModel.of(rows, options.loss, outputs, options.intercept);
        int steps = (int) Math.min(Constants.BANDWIDTH_STEPS / Math.sqrt(outputs), MOST_PASSES * rows.size());
        Norms norms = new Norms(rows, options.intercept);
        double largest = options.loss.isClassification()
                ? Constants.LARGEST_STEP / 4 / norms.mean
                : 1 / (PreconditionedSample.secant(rows.spaced(PAIRS), start.only(), options.loss) * norms.largest);
        int count = Math.max(Constants.RACED_STEPS / outputs, Constants.RACED_STEPS / 2);
        List<StepAndPenalty> chains = IntStream.range(0, count)
                .mapToObj(k -> new StepAndPenalty(Math.scalb(Math.min(largest, 0.5 / options.l2), -k), options.l2))
                .toList();
        Averaging tail = new Averaging(Averaging.Kind.UNIFORM, 1, steps / 2);
        Engine bank = new Engine(
                new Settings(
                        Rules.of(options.loss, outputs, chains, true),
                        null,
                        new Decay(0, 1),
                        tail,
                        options.intercept,
                        Precision.DOUBLE,
                        new Settings.Start(start, 0),
                        null),
                map.features);
        for (int left = steps; left > 0; left -= rows.size()) {
            bank.train(rows, 0, Math.min(left, rows.size()));
        }
        double[] scores = new double[count * outputs], sums = new double[count];
        map.view(validation).forEach(row -> {
            Estimates.predictEach(bank, row, scores);
            for (int k = 0; k < count; k++) {
                sums[k] += row.weight
                        * (outputs == 1
                                ? options.loss.value(row.label, scores[k])
                                : SoftmaxLoss.normalise(scores, k * outputs, outputs, (int) row.label));
            }
        });
        return Arrays.stream(sums).filter(Double::isFinite).min().orElse(Double.POSITIVE_INFINITY);
    }
}
