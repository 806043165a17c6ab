package dev.lockstep.internal.train;

import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.solve.Basis;
import dev.lockstep.internal.solve.Covariance;
import dev.lockstep.sgd.Loss;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns the covariance into standard errors in the columns' original units, and says why any weight has none. */
final class Intervals {
    private static final int LONG_RUN = 10;

    private static final String SMALL_DELTA =
            "too few rows lie within the Huber loss's delta of the fit; raise it, as in huber(100)";

    private final Preparation preparation;
    private final Options options;
    private final Scaling map;
    private final List<String> notes = new ArrayList<>();

    Intervals(Preparation preparation, Scaling map) {
        this.preparation = preparation;
        this.map = map;
        options = preparation.options;
    }

    /**
     * Returns the errors of each output, in ascending order of label. A null covariance stands for separable classes.
     */
    List<Errors> of(@Nullable Covariance covariance) {
        if (preparation.newRows < preparation.earlierRows) {
            preparation.findings.warnings.add("intervals make the model the optimum of these " + preparation.newRows
                    + " rows alone, without the " + preparation.earlierRows + " that it had learnt from");
        }
        boolean huber = !options.loss.isClassification() && !options.loss.equals(Loss.squared());
        String cause = covariance == null
                ? "the classes are separable"
                : preparation.newRows <= covariance.rank()
                        ? "there are no more rows than weights"
                        : huber
                                        && covariance.curvedRows()
                                                < Math.min((double) preparation.newRows, 2 * covariance.rank())
                                ? SMALL_DELTA
                                : covariance.isAtOptimum()
                                        ? ""
                                        : "Newton's method did not reach the optimum"
                                                + (huber ? ", as when " + SMALL_DELTA : "");
        if (covariance == null || !cause.isEmpty()) {
            preparation.findings.warnings.add("no intervals: " + cause);
            return Collections.nCopies(
                    preparation.classes.outputs(),
                    new Errors(new TreeMap<>(), Double.NaN, List.of("no intervals: " + cause)));
        }
        double[][] variances = covariance.variances(new Basis(map, map.unscaled()));
        drop(
                variances,
                (index, variance) -> Double.isNaN(variance),
                "the rows cannot identify such a weight, as when columns are constant or sum to others");
        drop(
                variances,
                (index, variance) -> variance == Double.POSITIVE_INFINITY,
                "some rows are separable, so such a weight has no finite optimum");
        drop(
                variances,
                (index, variance) -> variance >= 0 && index > 0 && covariance.hasOneRow(index - 1),
                "a column that only one row has shows no noise");
        preparation.findings.warnings.addAll(notes);
        return preparation.classes.ascending(
                Arrays.stream(variances).map(this::errors).toList());
    }

    private Errors errors(double[] variances) {
        SortedMap<Integer, Double> errors = new TreeMap<>();
        IntStream.range(0, map.features).forEach(j -> errors.put(map.columnOf[j], Math.sqrt(variances[j + 1])));
        return new Errors(errors, Math.sqrt(variances[0]), List.copyOf(notes));
    }

    /** Sets the variances that fail a test to NaN, and records the cause. Index 0 is the intercept. */
    private void drop(double[][] variances, BiPredicate<Integer, Double> fails, String cause) {
        BitSet indices = new BitSet();
        for (double[] ofOutput : variances) {
            for (int index : IntStream.range(0, ofOutput.length)
                    .filter(j -> fails.test(j, ofOutput[j]))
                    .toArray()) {
                ofOutput[index] = Double.NaN;
                indices.set(index);
            }
        }
        int[] columns = indices.stream()
                .filter(index -> index > 0)
                .map(index -> map.columnOf[index - 1])
                .sorted()
                .toArray();
        List<String> names =
                new ArrayList<>(options.intercept && indices.get(0) ? List.of("the intercept") : List.of());
        if (columns.length > 0) {
            names.add((columns.length == 1 ? "column " : "columns ") + listed(columns));
        }
        if (!names.isEmpty()) {
            notes.add("no interval for " + String.join(" and ", names) + ": " + cause);
        }
    }

    /** Formats ascending columns, and abbreviates a long consecutive range to its ends. */
    private static String listed(int[] columns) {
        StringJoiner list = new StringJoiner(", ");
        for (int from = 0, to; from < columns.length; from = to) {
            to = from + 1;
            while (to < columns.length && columns[to] == columns[to - 1] + 1) {
                to++;
            }
            to = to - from < LONG_RUN ? from + 1 : to;
            list.add(columns[from] + (to > from + 1 ? " to " + columns[to - 1] : ""));
        }
        return list.toString();
    }
}
