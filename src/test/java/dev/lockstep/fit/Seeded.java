package dev.lockstep.fit;

import dev.lockstep.Literal;
import dev.lockstep.Table;
import dev.lockstep.data.LibSvm;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.DoublePredicate;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;

/** Tables of standard normal columns, labelled by a planted model. The seed fixes the model, and each draw has new rows. */
final class Seeded {
    final SplittableRandom random;
    private final double[][] truth;

    /** One class stands for a regression with noise 1. The signal is about the deviation of a score. */
    Seeded(long seed, int columns, int classes, double signal) {
        random = new SplittableRandom(seed);
        truth = new double[classes][];
        Arrays.setAll(
                truth,
                c -> Table.flat(
                        DoubleStream.generate(() -> signal * random.nextGaussian() / Math.sqrt(columns))
                                .limit(columns)
                                .toArray(),
                        0));
    }

    /** Lowers the first class's score. */
    Seeded rare(double by) {
        truth[0][truth[0].length - 1] -= by;
        return this;
    }

    Table draw(int rows) {
        double[][] x = new double[rows][];
        Arrays.setAll(
                x,
                i -> DoubleStream.generate(random::nextGaussian)
                        .limit(truth[0].length - 1)
                        .toArray());
        double[] labels = Arrays.stream(x).mapToDouble(this::label).toArray();
        return new Table(x, labels, labels).unweighted();
    }

    Rows rows(int rows) {
        return draw(rows).rows(false, Precision.DOUBLE);
    }

    /** The largest of scores with Gumbel noise follows their softmax. */
    private double label(double[] x) {
        double[] scores = Arrays.stream(truth)
                .mapToDouble(model -> Literal.score(model, x)
                        + (truth.length == 1 ? random.nextGaussian() : -Math.log(random.nextExponential())))
                .toArray();
        return truth.length == 1 ? scores[0] : SoftmaxLoss.top(scores, 0, scores.length);
    }

    /** The rows whose label passes a test, at most so many. */
    static Rows where(Table table, DoublePredicate test, int most) {
        int[] kept = IntStream.range(0, table.x.length)
                .filter(i -> test.test(table.labels[i]))
                .limit(most)
                .toArray();
        return Rows.dense(
                Arrays.stream(kept)
                        .mapToObj(i -> table.x[i])
                        .flatMapToDouble(Arrays::stream)
                        .toArray(),
                table.features,
                Arrays.stream(kept).mapToDouble(i -> table.labels[i]).toArray());
    }

    static Rows stored(String name) throws IOException {
        try (LibSvm reader = LibSvm.open(
                new GZIPInputStream(Seeded.class.getResourceAsStream("/inputs/" + name + ".gz")), name, 10_000)) {
            return reader.readAll();
        }
    }
}
