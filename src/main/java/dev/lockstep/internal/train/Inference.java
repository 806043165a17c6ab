package dev.lockstep.internal.train;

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
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Standard errors hold only at the optimum. So each pass that sums their matrices also takes Newton's step, until one is too small to matter. */
final class Inference {
    private static final int MOST_COLUMNS = 4096, MOST_PASSES = 60, LONG_RUN = 10;

    private static final String SMALL_DELTA =
            "too few rows lie within the Huber loss's delta of the fit; raise it, as in huber(100)";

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
                return at(sums, last, strays > 1);
            }
            bounding = blind;
            model = blind ? model : last.stepped(1);
        }
        return none("Newton's method did not reach the optimum in " + MOST_PASSES + " passes"
                + (isHuber() ? ", as when " + SMALL_DELTA : ""));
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

    private Result at(Sandwich sums, Covariance optimum, boolean separable) {
        if (sums.rows() <= optimum.rank()) {
            return none("there are no more rows than weights");
        }
        if (isHuber() && sums.bentRows() < Math.min(sums.rows(), 2L * optimum.rank())) {
            return none(SMALL_DELTA);
        }
        // The user's intercept is the score of a row of zeros.
        double[] zeros = new double[map.features + 1];
        Arrays.setAll(zeros, j -> j < map.features ? -map.centre[j] / map.spread[j] : 1);
        double[] variances = optimum.variances(zeros, separable);
        List<String> notes = new ArrayList<>();
        drop(
                variances,
                j -> Double.isNaN(variances[j]),
                "the rows cannot identify such a weight, as when columns are constant or sum to others",
                notes);
        drop(
                variances,
                j -> variances[j] == Double.POSITIVE_INFINITY,
                "some rows are separable, so such a weight has no finite optimum",
                notes);
        drop(
                variances,
                j -> variances[j] >= 0 && sums.isLone(j),
                "a column that only one row has shows no noise",
                notes);
        SortedMap<Integer, Double> errors = new TreeMap<>();
        for (int j = 0; j < map.features; j++) {
            errors.put(map.columnOf[j], Math.sqrt(variances[j]) / map.spread[j]);
        }
        Models model = scale.convert(new Models(optimum.stepped(separable ? 0 : 1)), map);
        return new Result(model, new Errors(errors, Math.sqrt(variances[map.features]), List.copyOf(notes)));
    }

    private boolean isHuber() {
        return !options.loss.isClassification() && !options.loss.equals(Loss.squared());
    }

    /** Takes away the variances at some places, and says why. */
    private void drop(double[] variances, IntPredicate fails, String cause, List<String> notes) {
        int[] places = IntStream.range(0, variances.length).filter(fails).toArray();
        int[] columns = Arrays.stream(places)
                .filter(j -> j < map.features)
                .map(j -> map.columnOf[j])
                .sorted()
                .toArray();
        Arrays.stream(places).forEach(j -> variances[j] = Double.NaN);
        List<String> names = new ArrayList<>();
        if (options.intercept && columns.length < places.length) {
            names.add("the intercept");
        }
        if (columns.length > 0) {
            names.add((columns.length == 1 ? "column " : "columns ") + listed(columns));
        }
        if (!names.isEmpty()) {
            notes.add("no interval for " + String.join(" and ", names) + ": " + cause);
        }
    }

    /** Ascending columns, with a long run as its ends. */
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
