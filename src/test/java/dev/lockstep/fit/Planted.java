package dev.lockstep.fit;

import dev.lockstep.data.RowSource;
import dev.lockstep.data.Rows;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import java.util.Arrays;
import java.util.Comparator;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** Rows whose labels, 1 and 2, come from a known logistic model on columns of very different sizes. */
final class Planted {
    static final double[] WEIGHTS = {1.5, -0.01, 0.5, 1};
    static final double INTERCEPT = 3;

    private Planted() {}

    static Rows rows(int size, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        double[] values = new double[4 * size];
        double[] labels = new double[size];
        LinearModel truth = LinearModel.of(WEIGHTS, INTERCEPT);
        for (int i = 0; i < size; i++) {
            double[] x = {
                random.nextGaussian(), 300 + 100 * random.nextGaussian(), random.nextInt(2), random.nextDouble(-1, 1)
            };
            System.arraycopy(x, 0, values, 4 * i, 4);
            labels[i] = random.nextDouble() * (1 + Math.exp(-truth.predict(x))) < 1 ? 2 : 1;
        }
        return Rows.dense(values, 4, labels);
    }

    /** The mean loss on fresh rows, less that of the true model. */
    static double excess(Fit fit) {
        Rows fresh = rows(50_000, -1);
        Rows signed = fresh.withLabels(IntStream.range(0, fresh.size())
                .mapToDouble(i -> 2 * fresh.label(i) - 3)
                .toArray());
        return fit.evaluate(fresh).loss()
                - Metrics.of(LinearModel.of(WEIGHTS, INTERCEPT), Loss.logistic(), signed)
                        .loss();
    }

    static Rows sortedBy(Rows rows, IntToDoubleFunction key) {
        int[] order = IntStream.range(0, rows.size())
                .boxed()
                .sorted(Comparator.comparingDouble(key::applyAsDouble))
                .mapToInt(i -> i)
                .toArray();
        return pick(rows, order);
    }

    static Rows pick(Rows rows, int[] order) {
        double[] values = Arrays.stream(order)
                .boxed()
                .flatMapToDouble(i -> Arrays.stream(rows.doubleValues(), 4 * i, 4 * i + 4))
                .toArray();
        return Rows.dense(
                values, 4, Arrays.stream(order).mapToDouble(rows::label).toArray());
    }

    static RowSource inBlocks(Rows rows, int size) {
        return sink -> {
            for (int from = 0; from < rows.size(); from += size) {
                sink.accept(pick(
                        rows,
                        IntStream.range(from, Math.min(rows.size(), from + size))
                                .toArray()));
            }
        };
    }
}
