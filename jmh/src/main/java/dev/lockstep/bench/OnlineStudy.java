package dev.lockstep.bench;

import dev.lockstep.check.Table;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.DivergenceException;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * Sets the self-tuning learner's progressive loss beside that of the best constant step in hindsight, and of recursive least squares. It leaves the streams in
 * a folder, for {@code jmh/online_peer.py}.
 */
public final class OnlineStudy {
    /** No learner can predict the first rows. */
    private static final int SKIPPED = 20;

    private OnlineStudy() {}

    public static void main(String[] arguments) throws IOException {
        if (arguments.length != 1) {
            throw new IllegalArgumentException("name one folder, for 500 MB of rows");
        }
        Path folder = Files.createDirectories(Path.of(arguments[0]));
        Table table = new Table(List.of(
                "stream", "best step's loss", "self-tuning", "best step on raw columns", "recursive least squares"));
        List<OnlineStream> streams = Stream.concat(OnlineStream.real().stream(), OnlineStream.generated(2027).stream())
                .toList();
        try (Writer index = Files.newBufferedWriter(folder.resolve("streams.tsv"))) {
            for (OnlineStream stream : streams) {
                double best = bestStep(stream.standardised(), stream.loss());
                table.add(List.of(
                        stream.name(),
                        Table.number(best),
                        Table.number(selfTuning(stream.rows(), stream.loss()) / best),
                        Table.number(bestStep(stream.rows(), stream.loss()) / best),
                        stream.loss().isClassification() ? "" : Table.number(leastSquares(stream.rows()) / best)));
                String file = streams.indexOf(stream) + ".vw";
                export(Internals.of(stream.rows()), folder.resolve(file));
                index.write(String.join("\t", stream.name(), file, stream.loss().toString(), best + "\n"));
            }
        }
        System.out.println(table);
    }

    static double selfTuning(Rows rows, Loss loss) {
        return progressive(rows, loss, Sgd.builder(rows.features()).loss(loss).build()::predictThenStep);
    }

    /** Over the iterate and the linear average, at steps a factor of √2 apart. */
    static double bestStep(Rows rows, Loss loss) {
        double[] squares = {0};
        Internals.of(rows).forEach(row -> {
            for (int at = row.from; at < row.to; at++) {
                squares[0] += row.value(at) * row.value(at);
            }
        });
        double best = Double.POSITIVE_INFINITY;
        for (double multiple = 0x1p-12; multiple <= 256; multiple *= Math.sqrt(2)) {
            for (Average average : List.of(Average.none(), Average.linear())) {
                Sgd sgd = Sgd.builder(rows.features())
                        .loss(loss)
                        .stepSize(StepSize.constant(multiple / (1 + squares[0] / rows.size())))
                        .average(average)
                        .build();
                best = Math.min(best, progressive(rows, loss, sgd::predictThenStep));
            }
        }
        return best;
    }

    /** On the raw columns, at the best of several priors, forgetting at 0.999. */
    static double leastSquares(Rows rows) {
        Block block = Internals.of(rows);
        double[] x = new double[rows.features()];
        double best = Double.POSITIVE_INFINITY;
        for (double prior = 1e-2; prior < 1e9; prior *= 100) {
            LeastSquares learner = new LeastSquares(x.length, 0.999, prior);
            double[] sum = {0};
            block.forEach(row -> {
                Arrays.fill(x, 0);
                for (int at = row.from; at < row.to; at++) {
                    x[row.column(at)] = row.value(at);
                }
                double score = learner.predictThenStep(x, 0, row.label);
                sum[0] += row.number < SKIPPED ? 0 : Loss.squared().value(row.label, score);
            });
            best = sum[0] < best ? sum[0] : best;
        }
        return best / (rows.size() - SKIPPED);
    }

    private static double progressive(Rows rows, Loss loss, ToDoubleFunction<Row> learner) {
        Row row = new Row();
        double sum = 0;
        try {
            for (int i = 0; i < rows.size(); i++) {
                int from = rows.offset(i), count = rows.offset(i + 1) - from;
                if (!rows.isSparse()) {
                    row.dense(rows.doubleValues(), from, count);
                } else if (rows.precision() == Precision.FLOAT) {
                    row.sparse(rows.indices(), rows.floatValues(), from, count);
                } else {
                    row.sparse(rows.indices(), rows.doubleValues(), from, count);
                }
                double score = learner.applyAsDouble(row.label(rows.label(i)));
                sum += i < SKIPPED ? 0 : loss.value(rows.label(i), score);
            }
        } catch (DivergenceException e) {
            return Double.POSITIVE_INFINITY;
        }
        return sum / (rows.size() - SKIPPED);
    }

    /** In Vowpal Wabbit's text format, which takes a feature that is named by a number as its index. */
    private static void export(Block rows, Path path) throws IOException {
        RowView row = new RowView();
        try (Writer out = Files.newBufferedWriter(path)) {
            for (int i = 0; i < rows.size(); i++) {
                out.write(rows.load(i, row).label + " |");
                for (int at = row.from; at < row.to; at++) {
                    out.write(" " + row.column(at) + ":" + (float) row.value(at));
                }
                out.write('\n');
            }
        }
    }
}
