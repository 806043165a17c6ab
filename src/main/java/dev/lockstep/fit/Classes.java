package dev.lockstep.fit;

import dev.lockstep.data.Rows;
import dev.lockstep.format.ModelFile;
import dev.lockstep.format.SectionWriter;
import dev.lockstep.internal.Require;
import dev.lockstep.prepare.Entries;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Turns a data set's own labels into the −1 and +1 that classification losses need, and leaves other labels alone.
 *
 * <p>Of two labels the larger is positive, but a sorted stream shows the second only late. So the optimizer's +1 is fixed
 * by the first block, and the model is negated at the end if that turns out to be the negative class.
 */
final class Classes {
    private static final int MAX_LISTED = 25;
    private static final int MAX_KEPT = 1000;

    private final boolean classify;
    private final OptionalDouble chosen;

    /** In order of appearance. */
    private final Set<Double> seen = new LinkedHashSet<>();

    private double trainedAsPositive = Double.NaN;

    Classes(Options options) {
        classify = options.loss.isClassification();
        chosen = options.positive;
        if (!classify && chosen.isPresent()) {
            throw new IllegalArgumentException("a positive label needs a classification loss, not " + options.loss);
        }
    }

    Classes copy(Options options) {
        Classes copy = new Classes(options);
        copy.seen.addAll(seen);
        copy.trainedAsPositive = trainedAsPositive;
        return copy;
    }

    /** Checks the rows' labels and weights, and returns the labels for the optimizer. */
    double[] admit(Rows rows) {
        double[] labels = new double[rows.size()];
        double last = Double.NaN;
        double beforeLast = Double.NaN;
        for (int row = 0; row < labels.length; row++) {
            Entries.checkLabelAndWeight(rows, row);
            labels[row] = rows.label(row) + 0.0;
            if (classify && rows.weight(row) > 0 && labels[row] != last && labels[row] != beforeLast) {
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

    /** Call this once all rows have been admitted. */
    void requireTwo() {
        if (seen.size() == 1) {
            throw new RefusedLabelException(
                    seen.iterator().next(), "there is one class only: every label is " + listSeen());
        }
        if (chosen.isPresent() && !seen.contains(chosen.getAsDouble())) {
            throw new RefusedLabelException(
                    chosen.getAsDouble(),
                    "the positive label " + spell(chosen.getAsDouble()) + " is not among the labels " + listSeen());
        }
    }

    OptionalDouble positive() {
        return chosen.isPresent()
                ? chosen
                : seen.stream().mapToDouble(label -> label).max();
    }

    /** What turns the optimizer's scores into the user's: ±1. */
    double orientation() {
        return classify && trainedAsPositive != positive().orElseThrow() ? -1 : 1;
    }

    List<Double> labels() {
        return seen.stream().sorted().toList();
    }

    private String listSeen() {
        return labels().stream().limit(MAX_LISTED).map(Classes::spell).collect(Collectors.joining(", "))
                + (seen.size() > MAX_LISTED ? ", ..." : "");
    }

    static String spell(double label) {
        return BigDecimal.valueOf(label).stripTrailingZeros().toPlainString();
    }

    void write(SectionWriter out) {
        out.putDoubles(seen.stream().mapToDouble(label -> label).toArray()).putDouble(trainedAsPositive);
    }

    static Classes read(ByteBuffer in, Options options) {
        Classes classes = new Classes(options);
        Arrays.stream(Require.finiteCopy("labels", ModelFile.getDoubles(in))).forEach(classes.seen::add);
        classes.trainedAsPositive = in.getDouble();
        Require.that(
                classes.classify != classes.seen.isEmpty(),
                "the number of classes",
                classes.seen.size(),
                "what the loss needs");
        classes.requireTwo();
        return classes;
    }
}
