package dev.lockstep.fit;

import dev.lockstep.data.Order;
import dev.lockstep.data.Rows;
import dev.lockstep.prepare.Norms;
import dev.lockstep.prepare.Scaling;
import dev.lockstep.sgd.Average;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A data set in memory, made ready for the optimizer: checked, scaled and relabelled. */
final class Problem {
    /** Small data gets passes enough for this many steps, within the bounds below. */
    private static final int WANTED_STEPS = 10_000_000;

    private static final int LEAST_PASSES = 5;
    private static final int MOST_PASSES = 50;

    final Options options;
    final Classes classes;
    final Scaling scaling;
    final Rows rows;
    final Norms norms;
    final Order order;
    final int passes;

    /** The rows that have weight. */
    final int[] members;

    /** With an earlier state, the rows are scaled and labelled as its rows were. */
    Problem(Rows data, Options options, @Nullable Resumable earlier) {
        this.options = options;
        classes = earlier == null ? new Classes(options) : earlier.classes().copy(options);
        double[] labels = classes.admit(data);
        members = IntStream.range(0, data.size())
                .filter(row -> data.weight(row) > 0)
                .toArray();
        if (members.length == 0) {
            throw new IllegalArgumentException("there are no rows with a positive weight");
        }
        classes.requireTwo();
        if (earlier == null) {
            scaling = new Scaling(data, options.scale, options.intercept);
        } else {
            scaling = earlier.scaling().copy();
            scaling.extend(data);
        }
        int width =
                Math.max(scaling.features(), earlier == null ? 0 : earlier.sgd().features());
        rows = scaling.apply(data, labels, options.precision, width);
        norms = Norms.of(rows, options.intercept);
        order = options.order != null ? options.order : options.loss.isClassification() ? Order.SHUFFLE : Order.NORM;
        passes = options.passes.orElse(Math.max(LEAST_PASSES, Math.min(MOST_PASSES, WANTED_STEPS / members.length)));
    }

    /** The average for a run on so many rows: the second half of each shard's steps, unless the user said otherwise. */
    Average average(int size) {
        return options.average != null
                ? options.average
                : Average.uniform().from((long) passes * size / shards(size) / 2);
    }

    int shards(int size) {
        return Math.min(options.threads, size);
    }
}
