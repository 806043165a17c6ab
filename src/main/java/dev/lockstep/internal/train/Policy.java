package dev.lockstep.internal.train;

import dev.lockstep.data.Order;
import dev.lockstep.internal.engine.rule.Averaging;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** Every choice that the options leave open, made from what a {@link Source} tells of itself. */
final class Policy {
    private static final int SPLITS = 10, MOST_HELD_OUT = 100_000;

    /** Fewer held-out rows than this choose badly, so small data holds out more of its splits in turn. */
    private static final int WANTED_HELD_OUT = 5000;

    /** Up to this many features in a stream's first block, a long ladder costs little beside the parsing. */
    private static final int FEW_FEATURES = 4096;

    /** The top step of a short ladder, times R². Least squares diverges past 1; a bounded gradient may go further. */
    private static final double CLASSIFICATION_TOP = 8;

    /** A long ladder reaches further down, where a small step stands in for a penalty, and this much further up. */
    private static final double LONG_REACH = 4;

    private static final int SHORT_LADDER = 8, LONG_LADDER = 16;

    private final Options options;
    private final Source source;
    private final boolean classify;
    final boolean streams;

    Policy(Options options, Source source) {
        this.options = options;
        this.source = source;
        classify = options.loss.isClassification();
        streams = source.size() == Source.UNKNOWN;
    }

    /** Enough for 10⁷ steps; or, as a remote shard must forget the start by itself, for 1.5 million on each. */
    int passes() {
        if (options.passes.isPresent() || streams) {
            return options.passes.orElse(1);
        }
        double wanted = source.isRemote() ? 1.5e6 / source.shardSize(Split.NONE) : 1e7 / (double) source.size();
        return (int) (source.isRemote() ? Math.max(2, Math.min(100, wanted)) : Math.max(5, Math.min(50, wanted)));
    }

    /** Shards merge after each pass, or where that is dear, halfway and at the end. */
    int rounds() {
        return source.isRemote() ? 2 : passes();
    }

    Order order() {
        return streams ? Order.GIVEN : options.order != null ? options.order : classify ? Order.SHUFFLE : Order.NORM;
    }

    /** The second half of a shard's steps. A stream's is not known, and the linear average forgets the start without it. */
    Averaging averaging(Split split) {
        long half = streams || source.isRemote() ? 0 : (long) (passes() * source.shardSize(split)) / 2;
        Averaging chosen = new Averaging(streams ? Averaging.Kind.LINEAR : Averaging.Kind.UNIFORM, 1, half);
        return Objects.requireNonNullElse(options.average, chosen);
    }

    /** The runs of the ladder; none if the step is given, or if no rows can judge it. */
    List<Split> splits() {
        if (options.step.isPresent() || source.isRemote()) {
            return List.of();
        }
        if (streams || judgesByObjective()) {
            return List.of(Split.NONE);
        }
        int size = (int) source.size(), count = Math.min(size, Math.max(SPLITS, size / MOST_HELD_OUT));
        int runs = (int) Math.min(count, Math.ceil((double) WANTED_HELD_OUT * count / size));
        return IntStream.range(0, runs).mapToObj(i -> new Split(i, count)).toList();
    }

    /** A penalty names the objective. Held-out loss would prefer a step that stops short of its optimum. */
    boolean judgesByObjective() {
        return options.l2 > 0 && !streams;
    }

    /** The steps to try, each twice the one before. Huber's clipped gradients on large labels need larger ones. */
    double[] ladder() {
        Survey rows = source.survey();
        boolean cheap = streams ? rows.features() <= FEW_FEATURES : source.size() < SPLITS * WANTED_HELD_OUT;
        // Least squares needs a bound on every row, which the norm order gets from the mean. A long ladder reaches it
        // anyway.
        boolean bounded = classify || order() == Order.NORM || (streams && cheap);
        double top = classify ? CLASSIFICATION_TOP * (cheap ? LONG_REACH : 1) : rows.clipping();
        double largest = limited(top / (bounded ? rows.meanNorm() : rows.largestNorm()));
        int rungs = cheap || rows.clipping() > 2 ? LONG_LADDER : SHORT_LADDER;
        return IntStream.range(1 - rungs, 1)
                .mapToDouble(k -> Math.scalb(largest, k))
                .toArray();
    }

    /** With no ladder, the largest chain's γR² is 4 for classification, and the theory's ¼ for regression. */
    double untriedStep() {
        return Math.scalb(
                limited((classify ? 4 : 0.25) / source.survey().meanNorm()), 1 - options.richardson.orElse(1));
    }

    private double limited(double step) {
        return Math.min(step, 0.5 / (options.l2 + 0.0));
    }
}
