package dev.lockstep.internal.metrics;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;

/**
 * The scores of two classes' rows, for the area under the ROC curve. Immutable. They are kept in runs, each less than
 * half as long as the one before it, so that joining many small blocks takes O(n log n) in all.
 */
final class Ranking {
    static final Ranking NONE = new Ranking(List.of());

    /**
     * A merged run with more distinct scores than this is binned, so that a file of any length takes bounded memory.
     */
    private static final int MOST_SCORES = 1 << 18;

    /** The weight of each class at each score. */
    @SuppressWarnings("ArrayRecordComponent") // No one compares two, or changes one.
    private record Run(double[] scores, double[] positives, double[] negatives, boolean isSorted) {
        int size() {
            return scores.length;
        }
    }

    private final List<Run> runs;

    private Ranking(List<Run> runs) {
        this.runs = runs;
    }

    /** It sorts nothing, as most callers never ask for the area. */
    static final class Builder {
        private final DoubleStream.Builder scores = DoubleStream.builder();
        private final DoubleStream.Builder positives = DoubleStream.builder(), negatives = DoubleStream.builder();

        void add(double score, boolean positive, double weight) {
            // Adding 0 makes −0 and 0 a tie.
            scores.add(score + 0.0);
            positives.add(positive ? weight : 0);
            negatives.add(positive ? 0 : weight);
        }

        Ranking build() {
            Run run = new Run(
                    scores.build().toArray(),
                    positives.build().toArray(),
                    negatives.build().toArray(),
                    false);
            return run.size() == 0 ? NONE : new Ranking(List.of(run));
        }
    }

    Ranking plus(Ranking other) {
        if (runs.isEmpty()) {
            return other;
        }
        List<Run> all = new ArrayList<>(runs);
        for (Run run : other.runs) {
            while (!all.isEmpty() && all.get(all.size() - 1).size() <= 2 * run.size()) {
                run = binned(merged(sorted(all.remove(all.size() - 1)), sorted(run)));
            }
            all.add(run);
        }
        return new Ranking(all);
    }

    /** The weighted share of pairs of a positive and a negative row in which the positive scores higher. A tie counts half. */
    double auc() {
        if (runs.isEmpty()) {
            return Double.NaN;
        }
        Run all = runs.stream().map(Ranking::sorted).reduce(Ranking::merged).orElseThrow();
        double positives = Arrays.stream(all.positives).sum(),
                negatives = Arrays.stream(all.negatives).sum();
        double below = 0, area = 0;
        for (int i = 0; i < all.size(); i++) {
            area += all.positives[i] * ((below + all.negatives[i] / 2) / negatives);
            below += all.negatives[i];
        }
        return Math.min(1, area / positives);
    }

    private static Run sorted(Run run) {
        if (run.isSorted) {
            return run;
        }
        double[] scores = run.scores.clone();
        Arrays.sort(scores);
        double[] positives = new double[scores.length], negatives = new double[scores.length];
        // A search finds the same place for equal scores, and the other places stay empty.
        for (int i = 0; i < scores.length; i++) {
            int place = Arrays.binarySearch(scores, run.scores[i]);
            positives[place] += run.positives[i];
            negatives[place] += run.negatives[i];
        }
        return new Run(scores, positives, negatives, true);
    }

    private static Run merged(Run one, Run other) {
        Writer out = new Writer(one.size() + other.size());
        for (int i = 0, j = 0; i + j < one.size() + other.size(); ) {
            boolean first = j == other.size() || (i < one.size() && one.scores[i] <= other.scores[j]);
            Run run = first ? one : other;
            int at = first ? i++ : j++;
            out.add(run.scores[at], run.positives[at], run.negatives[at]);
        }
        return out.run();
    }

    /** Merges neighbouring scores into bins of about equal weight. Each bin takes its weighted median score. */
    private static Run binned(Run run) {
        if (run.size() <= MOST_SCORES) {
            return run;
        }
        double positives = Arrays.stream(run.positives).sum(),
                negatives = Arrays.stream(run.negatives).sum();
        // Both classes have the same total share, or a rare one's rows would all be tied. A class with no rows adds
        // nothing.
        IntToDoubleFunction share = i -> run.positives[i] / Math.max(positives, Double.MIN_VALUE)
                + run.negatives[i] / Math.max(negatives, Double.MIN_VALUE);
        double binWeight = 8.0 / MOST_SCORES;
        Writer out = new Writer(run.size());
        for (int from = 0, to; from < run.size(); from = to) {
            double sum = share.applyAsDouble(from), lower = sum;
            for (to = from + 1; to < run.size() && sum + share.applyAsDouble(to) <= binWeight; to++) {
                sum += share.applyAsDouble(to);
            }
            int middle = from;
            while (2 * lower < sum && middle + 1 < to) {
                lower += share.applyAsDouble(++middle);
            }
            for (int i = from; i < to; i++) {
                out.add(run.scores[middle], run.positives[i], run.negatives[i]);
            }
        }
        return out.run();
    }

    /** Takes ascending scores, and adds up those that are equal. */
    private static final class Writer {
        private final double[] scores, positives, negatives;
        private int size;

        Writer(int room) {
            scores = new double[room];
            positives = new double[room];
            negatives = new double[room];
        }

        void add(double score, double positive, double negative) {
            size += size > 0 && scores[size - 1] == score ? 0 : 1;
            scores[size - 1] = score;
            positives[size - 1] += positive;
            negatives[size - 1] += negative;
        }

        Run run() {
            return new Run(
                    Arrays.copyOf(scores, size), Arrays.copyOf(positives, size), Arrays.copyOf(negatives, size), true);
        }
    }
}
