package dev.lockstep.internal.train;

import dev.lockstep.fit.RefusedLabelException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/**
 * Turns a data set's own labels into the −1 and +1 that classification losses need, and leaves other labels alone.
 *
 * <p>Of two labels the larger is positive, but a sorted stream shows the second only late. So the optimizer's +1 is fixed
 * by the first block, and the model is negated at the end if that turns out to be the negative class.
 */
public final class Classes {
    private static final int MAX_LISTED = 25, MAX_KEPT = 1000;

    private final boolean classify;
    private final OptionalDouble chosen;

    /** In order of appearance. */
    public final Set<Double> seen = new LinkedHashSet<>();

    /** How a file wrote each label. */
    public final Map<Double, String> spellings = new HashMap<>();

    public double trainedAsPositive = Double.NaN;

    public Classes(Options options) {
        classify = options.loss.isClassification();
        chosen = options.positive;
        if (!classify && chosen.isPresent()) {
            throw new IllegalArgumentException("a positive label needs a classification loss, not " + options.loss);
        }
    }

    public Classes copy(Options options) {
        Classes copy = new Classes(options);
        copy.seen.addAll(seen);
        copy.spellings.putAll(spellings);
        copy.trainedAsPositive = trainedAsPositive;
        return copy;
    }

    /** Notes the labels of rows that have weight, and returns those for the optimizer. */
    double[] relabel(double[] given) {
        double[] labels = new double[given.length];
        double last = Double.NaN, beforeLast = Double.NaN;
        for (int row = 0; row < labels.length; row++) {
            labels[row] = given[row] + 0.0;
            if (classify && labels[row] != last && labels[row] != beforeLast) {
                beforeLast = last;
                last = labels[row];
                if (seen.size() < MAX_KEPT || last == chosen.orElse(Double.NaN)) {
                    seen.add(last);
                }
            }
        }
        if (chosen.isEmpty() && seen.size() > 2) {
            throw new RefusedLabelException(
                    List.copyOf(seen).get(2),
                    "there are " + (seen.size() == MAX_KEPT ? "at least " : "") + seen.size() + " classes ("
                            + listSeen() + "); name the positive label, or use a regression loss");
        }
        if (!seen.isEmpty()) {
            double positive = positive().orElseThrow();
            trainedAsPositive = Double.isNaN(trainedAsPositive) ? positive : trainedAsPositive;
            double sign = orientation();
            Arrays.setAll(labels, row -> labels[row] == positive ? sign : -sign);
        }
        return labels;
    }

    /** Call this once all rows have been relabelled. */
    public void requireTwo() {
        if (seen.size() == 1) {
            throw new RefusedLabelException(
                    seen.iterator().next(), "there is one class only: every label is " + listSeen());
        }
        if (chosen.isPresent() && !seen.contains(chosen.getAsDouble())) {
            throw new RefusedLabelException(
                    chosen.getAsDouble(),
                    "the positive label " + format(chosen.getAsDouble()) + " is not among the labels " + listSeen());
        }
    }

    public OptionalDouble positive() {
        DoubleStream all = seen.stream().mapToDouble(label -> label);
        return chosen.isPresent() ? chosen : all.max();
    }

    /** What turns the optimizer's scores into the user's: ±1. */
    double orientation() {
        return !seen.isEmpty() && trainedAsPositive != positive().orElseThrow() ? -1 : 1;
    }

    public List<Double> labels() {
        return seen.stream().sorted().toList();
    }

    private String listSeen() {
        return labels().stream().limit(MAX_LISTED).map(Classes::format).collect(Collectors.joining(", "))
                + (seen.size() > MAX_LISTED ? ", ..." : "");
    }

    private static String format(double label) {
        return BigDecimal.valueOf(label).stripTrailingZeros().toPlainString();
    }

    public String spelling(double label) {
        return spellings.getOrDefault(label, format(label));
    }

    /** Several negative labels are together called {@code other}. */
    public String name(boolean positive) {
        double plus = positive().orElseThrow(() -> new IllegalStateException("regression has no classes"));
        List<Double> labels =
                labels().stream().filter(label -> (label == plus) == positive).toList();
        return labels.size() == 1 ? spelling(labels.get(0)) : "other";
    }
}
