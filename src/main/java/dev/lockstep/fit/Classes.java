package dev.lockstep.fit;

import dev.lockstep.data.Rows;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.OptionalDouble;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Turns a data set's own labels into the −1 and +1 that classification losses need. */
final class Classes {
    private static final int MAX_LISTED = 25;

    private Classes() {}

    /** Returns the chosen label, or else the larger of exactly two. */
    static double positive(Rows rows, OptionalDouble chosen) {
        double[] labels = distinct(rows);
        if (labels.length == 1) {
            throw new IllegalArgumentException("there is one class only: every label is " + list(labels));
        }
        if (chosen.isPresent() && Arrays.binarySearch(labels, chosen.getAsDouble() + 0.0) < 0) {
            throw new IllegalArgumentException(
                    "the positive label " + list(chosen.getAsDouble()) + " is not among the labels " + list(labels));
        }
        if (chosen.isEmpty() && labels.length > 2) {
            throw new IllegalArgumentException("there are " + labels.length + " classes (" + list(labels)
                    + "); name the positive label, or use a regression loss");
        }
        return chosen.orElse(labels[1]);
    }

    static double sign(double label, double positive) {
        return label == positive ? 1 : -1;
    }

    private static double[] distinct(Rows rows) {
        double[] sorted = IntStream.range(0, rows.size())
                .mapToDouble(row -> rows.label(row) + 0.0)
                .sorted()
                .toArray();
        return IntStream.range(0, sorted.length)
                .filter(i -> i == 0 || sorted[i] != sorted[i - 1])
                .mapToDouble(i -> sorted[i])
                .toArray();
    }

    private static String list(double... labels) {
        return Arrays.stream(labels)
                        .limit(MAX_LISTED)
                        .mapToObj(label ->
                                BigDecimal.valueOf(label).stripTrailingZeros().toPlainString())
                        .collect(Collectors.joining(", "))
                + (labels.length > MAX_LISTED ? ", ..." : "");
    }
}
