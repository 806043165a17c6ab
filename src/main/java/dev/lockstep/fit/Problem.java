package dev.lockstep.fit;

import dev.lockstep.data.Rows;
import dev.lockstep.sgd.Average;
import java.util.Arrays;
import java.util.OptionalDouble;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** A data set made ready for the optimizer: checked, scaled, relabelled, and with the open options settled. */
final class Problem {
    /** Small data gets passes enough for this many steps, within the bounds below. */
    private static final int WANTED_STEPS = 10_000_000;

    private static final int LEAST_PASSES = 5;
    private static final int MOST_PASSES = 50;

    final Options options;
    final OptionalDouble positive;
    final Scaling scaling;
    final Rows rows;
    final Norms norms;
    final Order order;
    final int passes;

    /** The rows that have weight. */
    final int[] members;

    Problem(Rows data, Options options) {
        this.options = options;
        IntStream.range(0, data.size()).forEach(row -> checkLabelAndWeight(data, row));
        members = IntStream.range(0, data.size())
                .filter(row -> data.weight(row) > 0)
                .toArray();
        if (members.length == 0) {
            throw new IllegalArgumentException("there are no rows with a positive weight");
        }
        boolean classes = options.loss.isClassification();
        if (!classes && options.positive.isPresent()) {
            throw new IllegalArgumentException("a positive label needs a classification loss, not " + options.loss);
        }
        positive = classes ? OptionalDouble.of(Classes.positive(data, options.positive)) : OptionalDouble.empty();
        double[] labels = new double[data.size()];
        Arrays.setAll(labels, row -> classes ? Classes.sign(data.label(row), positive.getAsDouble()) : data.label(row));

        scaling = new Scaling(data, options.scale, options.intercept);
        Rows scaled = scaling.apply(data, labels, options.precision);
        boolean weighted = IntStream.range(0, data.size()).anyMatch(row -> data.weight(row) != 1);
        rows = weighted
                ? scaled.withWeights(IntStream.range(0, data.size())
                        .mapToDouble(data::weight)
                        .toArray())
                : scaled;
        norms = Norms.of(rows, options.intercept);
        order = options.order != null ? options.order : classes ? Order.SHUFFLE : Order.NORM;
        passes = options.passes.orElse(Math.max(LEAST_PASSES, Math.min(MOST_PASSES, WANTED_STEPS / members.length)));
    }

    static void checkLabelAndWeight(Rows rows, int row) {
        if (!Double.isFinite(rows.label(row))) {
            throw Entries.refuse(row, "the label is " + rows.label(row) + "; it must be finite");
        }
        if (!(Double.isFinite(rows.weight(row)) && rows.weight(row) >= 0)) {
            throw Entries.refuse(row, "the weight is " + rows.weight(row) + "; it must be finite and not negative");
        }
    }

    /** R² + λ. Least squares needs a bound on every row, which only the norm order gets from the mean. */
    double curvature() {
        boolean bounded = options.loss.isClassification() || order == Order.NORM;
        return (bounded ? norms.mean() : norms.largest()) + options.l2;
    }

    /** The average for a run of so many steps: its second half, unless the user said otherwise. */
    Average average(long steps) {
        return options.average != null ? options.average : Average.uniform().from(steps / 2);
    }

    Feeder feeder(int[] subset, SplittableRandom random) {
        return new Feeder(rows, subset, order, norms, random);
    }
}
