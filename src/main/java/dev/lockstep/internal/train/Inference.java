package dev.lockstep.internal.train;

import static java.util.stream.Collectors.joining;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Heap;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.condition.Covariance;
import dev.lockstep.internal.condition.Preconditioner;
import dev.lockstep.internal.condition.Sandwich;
import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.sgd.Loss;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.DoublePredicate;
import org.jspecify.annotations.Nullable;

/** Standard errors hold only at the optimum. So each pass that sums their matrices also takes Newton's step, until one is too small to matter. */
final class Inference {
    private static final int MOST_COLUMNS = 4096, MOST_PASSES = 60;

    /** The two sums and a factor, of this pass and of the last. */
    private static final int MATRICES = 6;

    /** The last step may change the matrices by this share. A stream that has come so near by itself is spared a second read. */
    private static final double SETTLED = 1e-4, NEAR = 0.05;

    /** What a step leaves, in standard errors, is about its own length times its change, over this. */
    private static final double CURVED = 8;

    /** A step that is this short in standard errors, and yet changes so much, leads towards infinity. */
    private static final double NO_GAIN = 1e-3, LARGE_CHANGE = 0.1;

    private final Options options;
    private final Source source;
    private final Scaling scale, map;

    /** @param optimum under the scale; null if it was not reached */
    record Result(@Nullable Models optimum, Errors errors) {}

    Inference(Options options, Scaling scale, Source source, Block sample) {
        this.options = options;
        this.scale = scale;
        this.source = source;
        map = Preconditioner.of(scale, source.statistics(), sample, options.intercept, false, true, false);
    }

    static void requireRoom(int columns) {
        Require.that(
                columns <= MOST_COLUMNS,
                "the number of columns in use",
                columns,
                "at most " + MOST_COLUMNS + " for intervals");
        Heap.require(
                "finding intervals on " + columns + " columns", (double) MATRICES * Double.BYTES * columns * columns);
    }

    Result from(Models trained) throws IOException {
        Model model = map.convert(trained, scale).only();
        Covariance last = null;
        double lowest = Double.POSITIVE_INFINITY, share = 1;
        boolean bounding = false;
        for (int pass = 0, strays = 0; pass < MOST_PASSES; pass++) {
            Sandwich sums = sumsAt(model, bounding);
            if (sums.separates()) {
                return none("the classes are separable, so the weights have no finite optimum");
            }
            if (pass == 0 && sums.isWild()) {
                model = new Model(new double[map.features], 0);
                continue;
            }
            if (last != null && !(sums.loss() <= lowest + 1e-9 * lowest)) {
                share /= 4;
                model = last.stepped(share);
                continue;
            }
            lowest = sums.loss();
            share = 1;
            last = new Covariance(sums);
            boolean blind = last.isBlind(), exact = !bounding && !blind;
            strays = exact && options.loss.isClassification() && last.errors() < NO_GAIN && last.change() > LARGE_CHANGE
                    ? strays + 1
                    : 0;
            if (exact
                    && (strays > 1 || isSettled(last, pass == 0 && source.size() == Source.UNKNOWN ? NEAR : SETTLED))) {
                return sums.rows() > last.rank() ? at(last, strays > 1) : none("there are no more rows than weights");
            }
            bounding = blind;
            model = blind ? model : last.stepped(1);
        }
        return none("Newton's method did not reach the optimum in " + MOST_PASSES + " passes");
    }

    private boolean isSettled(Covariance point, double tolerance) {
        boolean quadratic = options.loss.equals(Loss.squared());
        return point.change() <= tolerance && (quadratic || point.change() * point.errors() <= CURVED * tolerance);
    }

    private Sandwich sumsAt(Model model, boolean bounding) throws IOException {
        Sandwich sums = new Sandwich(model, options.loss, options.intercept, bounding);
        source.forEachBlock(rows ->
                map.apply(rows, rows, Precision.DOUBLE, map.features, false).forEach(sums::add));
        return sums;
    }

    private static Result none(String cause) {
        return new Result(null, new Errors(new TreeMap<>(), Double.NaN, List.of("no intervals: " + cause)));
    }

    private Result at(Covariance optimum, boolean separable) {
        // The user's intercept is the score of a row of zeros.
        double[] zeros = new double[map.features + 1];
        for (int j = 0; j < map.features; j++) {
            zeros[j] = -map.centre[j] / map.spread[j];
        }
        zeros[map.features] = 1;
        double[] variances = optimum.variances(zeros, separable);
        SortedMap<Integer, Double> errors = new TreeMap<>();
        for (int j = 0; j < map.features; j++) {
            errors.put(map.columnOf[j], Math.sqrt(variances[j]) / map.spread[j]);
        }
        double intercept = Math.sqrt(variances[map.features]);
        List<String> notes = new ArrayList<>();
        name(
                errors,
                intercept,
                Double::isNaN,
                "the rows cannot identify them, as when columns are constant or sum to others",
                notes);
        name(
                errors,
                intercept,
                Double::isInfinite,
                "they make some rows separable, and so have no finite optimum",
                notes);
        errors.replaceAll((column, error) -> finite(error));
        Models model = scale.convert(new Models(optimum.stepped(separable ? 0 : 1)), map);
        return new Result(model, new Errors(errors, finite(intercept), List.copyOf(notes)));
    }

    private static double finite(double error) {
        return Double.isFinite(error) ? error : Double.NaN;
    }

    private void name(
            SortedMap<Integer, Double> errors,
            double intercept,
            DoublePredicate fails,
            String cause,
            List<String> notes) {
        List<Integer> columns = errors.entrySet().stream()
                .filter(it -> fails.test(it.getValue()))
                .map(Map.Entry::getKey)
                .toList();
        List<String> names = new ArrayList<>();
        if (options.intercept && fails.test(intercept)) {
            names.add("the intercept");
        }
        if (!columns.isEmpty()) {
            names.add((columns.size() == 1 ? "column " : "columns ")
                    + columns.stream().map(String::valueOf).collect(joining(", ")));
        }
        if (!names.isEmpty()) {
            notes.add("no interval for " + String.join(" and ", names) + ": " + cause);
        }
    }
}
