package dev.lockstep;

import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.kernel.StepKernel;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Row;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Test rows that can be laid out in any storage. */
public final class Table {
    public final double[][] x;
    public final double[] labels;
    public final double[] weights;
    public final int features;

    public Table(double[][] x, double[] labels, double[] weights) {
        this.x = x;
        this.labels = labels;
        this.weights = weights;
        features = x[0].length;
    }

    /** Signed values and weights that use all of a double's digits, a third and a ninth of them zero; labels ±1. */
    public static Table random(SplittableRandom random, int size, int features) {
        double[][] x = new double[size][features];
        for (double[] row : x) {
            Arrays.setAll(row, j -> random.nextInt(3) == 0 ? 0 : random.nextDouble(-1, 1));
        }
        double[] labels = random.ints(size, 0, 2).mapToDouble(i -> 2 * i - 1).toArray();
        double[] weights = random.ints(size, 0, 9)
                .mapToDouble(i -> i == 0 ? 0 : random.nextDouble())
                .toArray();
        return new Table(x, labels, weights);
    }

    /** Rows with labels that suit the recipe's loss. */
    public static Table random(SplittableRandom random, int size, int features, Recipe recipe) {
        Table table = random(random, size, features);
        return recipe.libraryLoss().isClassification() ? table : table.withRealLabels();
    }

    public Table withRealLabels() {
        return new Table(
                x,
                IntStream.range(0, x.length)
                        .mapToDouble(i -> labels[i] * Math.cos(i))
                        .toArray(),
                weights);
    }

    public Table withClasses(SplittableRandom random, int classes) {
        return new Table(x, random.ints(x.length, 0, classes).asDoubleStream().toArray(), weights);
    }

    /** The values that rows of float precision hold. */
    public Table roundedToFloat() {
        return new Table(
                Arrays.stream(x)
                        .map(row ->
                                Arrays.stream(row).map(value -> (float) value).toArray())
                        .toArray(double[][]::new),
                labels,
                weights);
    }

    public Table in(Precision precision) {
        return precision == Precision.FLOAT ? roundedToFloat() : this;
    }

    public Table unweighted() {
        return new Table(x, labels, Arrays.stream(weights).map(w -> 1).toArray());
    }

    /** Sparse rows come shuffled, with some entries split into two halves under a repeated index. */
    public Rows rows(boolean sparse, Precision precision) {
        boolean wide = precision == Precision.DOUBLE;
        if (!sparse) {
            double[] values = Arrays.stream(x).flatMapToDouble(Arrays::stream).toArray();
            return (wide ? Rows.dense(values, features, labels) : Rows.dense(floats(values), features, labels))
                    .withWeights(weights);
        }
        List<double[]> entries = new ArrayList<>();
        int[] offsets = new int[x.length + 1];
        Random random = new Random(1);
        for (int i = 0; i < x.length; i++) {
            for (int j = 0; j < features; j++) {
                int parts = x[i][j] == 0 ? 0 : random.nextInt(4) == 0 ? 2 : 1;
                entries.addAll(Collections.nCopies(parts, new double[] {j, x[i][j] / parts}));
            }
            offsets[i + 1] = entries.size();
            Collections.shuffle(entries.subList(offsets[i], offsets[i + 1]), random);
        }
        int[] indices = entries.stream().mapToInt(entry -> (int) entry[0]).toArray();
        double[] values = entries.stream().mapToDouble(entry -> entry[1]).toArray();
        return (wide
                        ? Rows.sparse(offsets, indices, values, features, labels)
                        : Rows.sparse(offsets, indices, floats(values), features, labels))
                .withWeights(weights);
    }

    /** Sparse rows whose columns ascend, and so do not repeat. */
    public Rows ascending(Precision precision) {
        int[] offsets = new int[x.length + 1];
        Arrays.setAll(
                offsets,
                i -> i == 0
                        ? 0
                        : offsets[i - 1]
                                + (int) Arrays.stream(x[i - 1])
                                        .filter(v -> v != 0)
                                        .count());
        int[] indices = Arrays.stream(x)
                .flatMapToInt(row -> IntStream.range(0, features).filter(j -> row[j] != 0))
                .toArray();
        double[] values = Arrays.stream(x)
                .flatMapToDouble(Arrays::stream)
                .filter(v -> v != 0)
                .toArray();
        return (precision == Precision.DOUBLE
                        ? Rows.sparse(offsets, indices, values, features, labels)
                        : Rows.sparse(offsets, indices, floats(values), features, labels))
                .withWeights(weights);
    }

    /** The entries of the sparse rows, each with the value 1. */
    public Rows ones() {
        Rows sparse = rows(true, Precision.DOUBLE);
        int[] offsets = IntStream.rangeClosed(0, x.length).map(sparse::offset).toArray();
        return Rows.ones(offsets, sparse.indices(), features, labels).withWeights(weights);
    }

    /** Dense rows at the start of an array too large for the cache. The rest have weight 0. */
    public Rows streamed(Precision precision) {
        int size = 1_100_000 / features;
        double[] values = Arrays.copyOf(rows(false, Precision.DOUBLE).doubleValues(), size * features);
        double[] padded = Arrays.copyOf(labels, size);
        Rows rows = precision == Precision.DOUBLE
                ? Rows.dense(values, features, padded)
                : Rows.dense(floats(values), features, padded);
        return rows.withWeights(Arrays.copyOf(weights, size));
    }

    public static Row view(Rows rows, int i, Row row) {
        int from = rows.offset(i);
        int length = rows.offset(i + 1) - from;
        row.label(rows.label(i)).weight(rows.weight(i));
        if (rows.isOnes()) {
            return row.ones(rows.indices(), from, length);
        }
        if (rows.precision() == Precision.DOUBLE) {
            return rows.isSparse()
                    ? row.sparse(rows.indices(), rows.doubleValues(), from, length)
                    : row.dense(rows.doubleValues(), from, length);
        }
        return rows.isSparse()
                ? row.sparse(rows.indices(), rows.floatValues(), from, length)
                : row.dense(rows.floatValues(), from, length);
    }

    /** Steps a kernel on a row, whatever its weight. */
    public static double step(StepKernel kernel, double[] state, int at, Rows rows, int i) {
        int from = rows.offset(i), count = rows.offset(i + 1) - from;
        if (rows.isOnes()) {
            return kernel.step(state, at, rows.indices(), from, count, rows.label(i));
        }
        if (rows.precision() == Precision.DOUBLE) {
            return rows.isSparse()
                    ? kernel.step(state, at, rows.indices(), rows.doubleValues(), from, count, rows.label(i))
                    : kernel.step(state, at, rows.doubleValues(), from, rows.label(i));
        }
        return rows.isSparse()
                ? kernel.step(state, at, rows.indices(), rows.floatValues(), from, count, rows.label(i))
                : kernel.step(state, at, rows.floatValues(), from, rows.label(i));
    }

    public static double predict(StepKernel kernel, double[] state, int at, Rows rows, int i) {
        int from = rows.offset(i), count = rows.offset(i + 1) - from;
        if (rows.isOnes()) {
            return kernel.predict(state, at, rows.indices(), from, count);
        }
        if (rows.precision() == Precision.DOUBLE) {
            return rows.isSparse()
                    ? kernel.predict(state, at, rows.indices(), rows.doubleValues(), from, count)
                    : kernel.predict(state, at, rows.doubleValues(), from);
        }
        return rows.isSparse()
                ? kernel.predict(state, at, rows.indices(), rows.floatValues(), from, count)
                : kernel.predict(state, at, rows.floatValues(), from);
    }

    /** A kernel's estimate, with the intercept appended. */
    public static double[] flat(StepKernel kernel, double[] state, int at) {
        double[] weights = new double[kernel.features()];
        return flat(weights, kernel.estimateInto(state, at, weights));
    }

    public static double value(Rows rows, int at) {
        return rows.isOnes()
                ? 1
                : rows.precision() == Precision.DOUBLE ? rows.doubleValues()[at] : rows.floatValues()[at];
    }

    public static float[] floats(double[] values) {
        float[] floats = new float[values.length];
        for (int i = 0; i < values.length; i++) {
            floats[i] = (float) values[i];
        }
        return floats;
    }

    /** The weights with the intercept appended. */
    public static double[] flat(double[] weights, double intercept) {
        double[] all = Arrays.copyOf(weights, weights.length + 1);
        all[weights.length] = intercept;
        return all;
    }

    public static double[] flat(LinearModel model) {
        return flat(model.weights(), model.intercept());
    }
}
