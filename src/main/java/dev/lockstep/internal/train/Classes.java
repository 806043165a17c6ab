package dev.lockstep.internal.train;

import dev.lockstep.internal.base.Exceptions;
import dev.lockstep.internal.engine.rule.SoftmaxRule;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/**
 * Encodes a data set's labels for the loss: as −1 and +1, or for softmax as indices in order of appearance. Regression
 * labels are unchanged.
 *
 * <p>Of two labels the larger is positive, but in a sorted stream the second appears late. So the optimizer's +1 is
 * fixed by the first block, and the model is negated at the end if that turns out to be the negative class.
 */
public final class Classes {
    private static final int MAX_LISTED = 25, MAX_KEPT = 1000;

    private static final String MEASUREMENTS = ", so the labels look like measurements; use the squared loss";

    private final boolean classify, softmax;
    private final OptionalDouble chosen;

    /** The distinct labels, in order of appearance. */
    public final Set<Double> seen = new LinkedHashSet<>();

    /** How a file wrote each label. */
    public final Map<Double, String> spellings = new HashMap<>();

    public double trainedAsPositive = Double.NaN;

    /** Under softmax, the labels that only one row has had. */
    private final Set<Double> seenOnce = new LinkedHashSet<>();

    /** The labels that this run's rows have had. */
    private final Set<Double> seenInThisRun = new HashSet<>();

    public Classes(Options options) {
        classify = options.loss.isClassification();
        softmax = options.isSoftmax();
        chosen = options.positive;
        if (softmax && chosen.isPresent()) {
            throw new IllegalArgumentException("a positive label makes two classes; it does not go with softmax");
        }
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

    /** Records the labels of rows with positive weight, and returns them encoded for the optimizer. */
    double[] relabel(double[] given) {
        if (softmax) {
            recordMulticlass(given);
        } else if (classify) {
            recordBinary(given);
        }
        return relabelAgain(given);
    }

    /** Encodes labels that are already recorded, and changes no state. */
    double[] relabelAgain(double[] given) {
        Map<Double, Integer> numbers = new HashMap<>();
        seen.forEach(label -> numbers.put(label, numbers.size()));
        double positive = positive().orElse(Double.NaN), sign = orientation();
        double[] labels = new double[given.length];
        for (int row = 0; row < labels.length; row++) {
            double label = given[row] + 0.0;
            labels[row] =
                    softmax ? numbers.getOrDefault(label, 0) : !classify ? label : label == positive ? sign : -sign;
        }
        return labels;
    }

    /** Returns the fraction of the first {@code classes} classes that do not occur in this run's rows. */
    double absentShare(int classes) {
        return (double) seen.stream()
                        .limit(classes)
                        .filter(label -> !seenInThisRun.contains(label))
                        .count()
                / classes;
    }

    /** Whether these labels would bring the classes to more than two. */
    boolean wouldPassTwo(double[] given) {
        Set<Double> all = new HashSet<>(seen);
        double last = Double.NaN, beforeLast = Double.NaN;
        for (int row = 0; row < given.length && all.size() <= 2; row++) {
            if (given[row] != last && given[row] != beforeLast) {
                beforeLast = last;
                last = given[row];
                all.add(last + 0.0);
            }
        }
        return all.size() > 2;
    }

    /** Returns the ±1 encoding of the first label, which becomes class 0 under softmax. */
    double signOfFirst() {
        return seen.isEmpty() || seen.iterator().next() == trainedAsPositive ? 1 : -1;
    }

    /** Returns the classes seen so far, encoded for softmax. */
    Classes asMany(Options options) {
        Classes all = new Classes(options);
        seen.forEach(all::add);
        all.seenOnce.clear();
        all.seenInThisRun.addAll(seenInThisRun);
        all.spellings.putAll(spellings);
        return all;
    }

    private void recordMulticlass(double[] given) {
        for (double each : given) {
            Double label = each + 0.0;
            seenInThisRun.add(label);
            if (seen.contains(label)) {
                seenOnce.remove(label);
            } else {
                add(label);
            }
        }
    }

    private void add(double label) {
        if (label != Math.rint(label)) {
            throw Exceptions.refusedLabel(label, "the label " + format(label) + " is a fraction" + MEASUREMENTS);
        }
        if (seen.size() == SoftmaxRule.MOST_CLASSES) {
            throw Exceptions.refusedLabel(
                    label,
                    "there are more than the " + seen.size()
                            + " classes that softmax takes; if the labels are measurements, use the squared loss");
        }
        seen.add(label);
        seenOnce.add(label);
    }

    /** Returns the number of scores per row. Softmax has at least two, even if a stream has had only one class. */
    public int outputs() {
        return softmax ? Math.max(2, seen.size()) : 1;
    }

    /** For each output of the optimizer, its rank in ascending order of label. */
    int[] ranks() {
        List<Double> sorted = labels();
        return softmax
                ? seen.stream()
                        .mapToInt(label -> Collections.binarySearch(sorted, label))
                        .toArray()
                : new int[1];
    }

    /** Reorders a list with one entry per output into ascending order of label. */
    <T> List<T> ascending(List<T> byOutput) {
        List<T> sorted = new ArrayList<>(byOutput);
        int[] ranks = ranks();
        for (int output = 0; output < ranks.length; output++) {
            sorted.set(ranks[output], byOutput.get(output));
        }
        return List.copyOf(sorted);
    }

    private void recordBinary(double[] given) {
        double last = Double.NaN, beforeLast = Double.NaN;
        for (double label : given) {
            if (label != last && label != beforeLast) {
                beforeLast = last;
                last = label + 0.0;
                if (seen.size() < MAX_KEPT || last == chosen.orElse(Double.NaN)) {
                    seen.add(last);
                    seenInThisRun.add(last);
                }
            }
        }
        if (chosen.isEmpty() && seen.size() > 2) {
            throw Exceptions.refusedLabel(
                    List.copyOf(seen).get(2),
                    "there are " + (seen.size() == MAX_KEPT ? "at least " : "") + seen.size() + " classes ("
                            + listSeen() + "); name the positive label, or use softmax or a regression loss");
        }
        if (!seen.isEmpty() && Double.isNaN(trainedAsPositive)) {
            trainedAsPositive = positive().orElseThrow();
        }
    }

    /** Call this once all rows have been relabelled. */
    public void requireTwo() {
        if (seen.size() == 1) {
            throw Exceptions.refusedLabel(
                    seen.iterator().next(), "there is one class only: every label is " + listSeen());
        }
        if (2 * seenOnce.size() > seen.size()) {
            throw Exceptions.refusedLabel(
                    seenOnce.iterator().next(),
                    seenOnce.size() + " of the " + seen.size() + " labels occur only once" + MEASUREMENTS);
        }
        if (chosen.isPresent() && !seen.contains(chosen.getAsDouble())) {
            throw Exceptions.refusedLabel(
                    chosen.getAsDouble(),
                    "the positive label " + format(chosen.getAsDouble()) + " is not among the labels " + listSeen());
        }
    }

    public OptionalDouble positive() {
        DoubleStream all = seen.stream().mapToDouble(label -> label);
        return softmax || chosen.isPresent() ? chosen : all.max();
    }

    /** Returns the factor, ±1, that converts the optimizer's scores to the user's. */
    double orientation() {
        return !softmax && !seen.isEmpty() && trainedAsPositive != positive().orElseThrow() ? -1 : 1;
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
        double plus = positive()
                .orElseThrow(() -> new IllegalStateException(
                        softmax ? "softmax has no positive class" : "regression has no classes"));
        List<Double> labels =
                labels().stream().filter(label -> (label == plus) == positive).toList();
        return labels.size() == 1 ? spelling(labels.get(0)) : "other";
    }

    /**
     * The label that each of a model's classes stands for, ascending. Several negative labels are together NaN, which
     * comes first.
     */
    public List<Double> predicted() {
        return softmax || seen.size() <= 2
                ? labels()
                : List.of(Double.NaN, positive().orElseThrow());
    }
}
