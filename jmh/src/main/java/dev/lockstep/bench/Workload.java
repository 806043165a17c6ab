package dev.lockstep.bench;

import dev.lockstep.data.Rows;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * A cell's rows, with many independent draws of their labels. A few rows with fixed labels would be memorised, and
 * their vanishing gradients would time something other than training.
 */
final class Workload {
    private static final int LEAST_LABELS = 1 << 17;
    private static final int MOST_DRAWS = 512;

    /** Random values repeat with this period, which is prime so that rows do not. It makes set-up quick. */
    private static final int PERIOD = 1_000_003;

    private static final double LEAST_MEAN_GRADIENT = 0.15;

    final Cell cell;

    /** Always flat and with values, for the baselines. */
    final Rows rows;

    /** The arrays of those rows, or empty, and the entries in each row where they are alike. */
    final double[] values;

    final int[] indices;
    final int length;

    /** The model that the labels come from. */
    final LinearModel planted;

    /** The theory's step for the rows' mean squared norm, which is 1 unless they are ones or real, and an intercept. */
    final double step;

    private final double[][] labels;
    private final Rows[] draws;
    private int cursor;

    Workload(Cell cell) {
        this.cell = cell;
        length = cell.nonZeros();

        SplittableRandom random = new SplittableRandom(1);
        String data = cell.use().data();
        rows = data != null ? read(cell, data) : generate(cell, random);
        values = cell.isFloat() ? new double[0] : rows.doubleValues();
        indices = cell.sparse() ? rows.indices() : new int[0];
        double squaredNorm = data != null
                ? Arrays.stream(values).map(x -> x * x).sum() / rows.size()
                : cell.use() == Use.ONES ? length : 1;
        step = (cell.logistic() ? 0.5 : 0.25) / (squaredNorm + 1);
        double reach = 2 * Math.sqrt(3.0 / squaredNorm);
        planted = LinearModel.of(random.doubles(cell.features(), -reach, reach).toArray(), 0);
        double[] scores = new double[rows.size()];
        Arrays.setAll(scores, i -> planted.predict(rows, i));
        labels = new double[Math.max(2, Math.min(MOST_DRAWS, LEAST_LABELS / rows.size()))][];
        Arrays.setAll(
                labels, k -> Arrays.stream(scores).map(z -> label(z, random)).toArray());
        draws = Arrays.stream(labels).map(asHeld()::withLabels).toArray(Rows[]::new);
    }

    /** The rows as the cell has Lockstep take them. */
    private Rows asHeld() {
        int size = rows.size();
        return switch (cell.use()) {
            case ONES ->
                Rows.ones(
                        IntStream.rangeClosed(0, size).map(rows::offset).toArray(),
                        indices,
                        rows.features(),
                        labels[0]);
            case ARRAYS -> {
                double[][] arrays = new double[size][];
                Arrays.setAll(arrays, i -> Arrays.copyOfRange(values, i * length, (i + 1) * length));
                yield Rows.dense(arrays, labels[0]);
            }
            case BUFFER -> {
                ByteBuffer bytes = ByteBuffer.allocateDirect(values.length * Double.BYTES);
                yield Rows.dense(
                        bytes.order(ByteOrder.nativeOrder()).asDoubleBuffer().put(0, values), length, labels[0]);
            }
            default -> rows;
        };
    }

    /** Room for what a pass predicts. */
    double[] newScores() {
        return new double[cell.use() == Use.SCORE || cell.use() == Use.PREDICT_THEN_STEP ? rows.size() : 0];
    }

    private double label(double score, SplittableRandom random) {
        if (!cell.logistic()) {
            return score + random.nextGaussian();
        }
        return random.nextDouble() * (1 + Math.exp(-score)) < 1 ? 1 : -1;
    }

    /** Always with values, as the baselines need them. */
    private static Rows read(Cell cell, String data) {
        try {
            Rows read = Host.read(data);
            if (read.size() != cell.rows() || read.features() != cell.features()) {
                throw new IllegalStateException(data + " does not have the shape of the cell " + cell);
            }
            int[] offsets =
                    IntStream.rangeClosed(0, read.size()).map(read::offset).toArray();
            double[] values = read.isOnes()
                    ? DoubleStream.generate(() -> 1)
                            .limit(read.indices().length)
                            .toArray()
                    : read.doubleValues();
            return Rows.sparse(offsets, read.indices(), values, read.features(), new double[read.size()]);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Rows generate(Cell cell, SplittableRandom random) {
        int count = cell.rows() * cell.nonZeros();
        double reach = Math.sqrt(3.0 / cell.nonZeros());
        double[] period = random.doubles(Math.min(count, PERIOD), -reach, reach).toArray();
        double[] blank = new double[cell.rows()];
        if (cell.isFloat()) {
            float[] values = new float[count];
            for (int i = 0; i < period.length; i++) {
                values[i] = (float) period[i];
            }
            return Rows.dense(repeat(values, period.length, count), cell.features(), blank);
        }
        double[] values = repeat(Arrays.copyOf(period, count), period.length, count);
        if (!cell.sparse()) {
            return Rows.dense(values, cell.features(), blank);
        }
        if (cell.use() == Use.ONES) {
            Arrays.fill(values, 1);
        }
        int[] offsets = new int[cell.rows() + 1];
        Arrays.setAll(offsets, i -> i * cell.nonZeros());
        int drawn = Math.min(cell.rows(), Math.max(1 << 14, cell.features() / 8)) & -2;
        // One row of each pair gives the other some of its entries.
        for (int i = 1; cell.use() == Use.UNEVEN && i < cell.rows(); i += 2) {
            offsets[i] += i < drawn
                    ? random.nextInt(-cell.nonZeros() / 2, cell.nonZeros() / 2 + 1)
                    : offsets[i % drawn] - i % drawn * cell.nonZeros();
        }
        return Rows.sparse(offsets, indices(cell, offsets, drawn, random), values, cell.features(), blank);
    }

    /** Distinct and ascending in each row. The pattern repeats after so many rows, which make several visits to every weight. */
    private static int[] indices(Cell cell, int[] offsets, int drawn, SplittableRandom random) {
        int[] indices = new int[offsets[cell.rows()]];
        int[] lastRow = new int[cell.features()];
        for (int row = 1, at = 0; row <= drawn; row++) {
            while (at < offsets[row]) {
                // Zipf's ranks are scattered, as a real vocabulary's are.
                int index = cell.isZipf()
                        ? (int) (((long) Math.pow(cell.features(), random.nextDouble())) * 7919 % cell.features())
                        : random.nextInt(cell.features());
                if (lastRow[index] != row) {
                    lastRow[index] = row;
                    indices[at++] = index;
                }
            }
            Arrays.sort(indices, offsets[row - 1], at);
        }
        return repeat(indices, offsets[drawn], indices.length);
    }

    private static <A> A repeat(A array, int period, int length) {
        for (int at = period; at < length; at += period) {
            System.arraycopy(array, 0, array, at, Math.min(period, length - at));
        }
        return array;
    }

    /** Moves on to the next draw of the labels. */
    void advance() {
        cursor = cursor + 1 == labels.length ? 0 : cursor + 1;
    }

    double[] labels() {
        return labels[cursor];
    }

    int draw() {
        return cursor;
    }

    List<double[]> allLabels() {
        return List.of(labels);
    }

    Rows labelled() {
        return draws[cursor];
    }

    Loss loss() {
        return cell.logistic() ? Loss.logistic() : Loss.squared();
    }

    Sgd.Builder optimizer() {
        return Sgd.builder(cell.features())
                .loss(loss())
                .stepSize(StepSize.constant(step))
                .precision(rows.precision());
    }

    /** Fails a benchmark whose model has come to fit the labels. */
    void requireLargeGradients(LinearModel model) {
        advance();
        int sample = Math.min(rows.size(), 2000);
        double sum = 0;
        for (int i = 0; i < sample; i++) {
            sum += Math.abs(loss().derivative(labels()[i], model.predict(rows, i)));
        }
        if (!(sum / sample >= LEAST_MEAN_GRADIENT)) {
            throw new IllegalStateException("the mean gradient on " + cell + " has fallen to " + sum / sample);
        }
    }
}
