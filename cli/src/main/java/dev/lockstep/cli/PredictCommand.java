package dev.lockstep.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lockstep.data.LibSvm;
import dev.lockstep.data.Rows;
import dev.lockstep.fit.Metrics;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.RbfMap;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "predict",
        description = "Print a prediction for each row of a LIBSVM file; the metrics go to standard error.",
        sortOptions = false)
final class PredictCommand extends Subcommand {
    private static final int BUFFERED_CHARACTERS = 1 << 16;

    @Parameters(index = "0", paramLabel = "MODEL", description = "Any file that train or the library has saved.")
    Path model;

    @Parameters(
            index = "1",
            paramLabel = "FILE",
            description = "LIBSVM text, whose labels may be left out; - is standard input.")
    String file;

    @Option(names = "--scores", description = "Print the score z, at full precision; for softmax, each class's.")
    boolean scores;

    @Option(
            names = "--probabilities",
            description = "Print the positive class's probability; for softmax, each class's.")
    boolean probabilities;

    @Option(names = "--features", paramLabel = "N", description = "Raise the largest index accepted to N.")
    int maxIndex;

    @Option(names = "--chain", paramLabel = "N", description = "Which chain of a Bank; by default its first live one.")
    @Nullable
    Integer chain;

    private @Nullable Metrics metrics;
    private long rows, unlabelled;

    @Override
    public Integer call() throws IOException {
        Saved saved = Saved.load(model, chain);
        Function<double[], String> output = output(saved);
        DataFile data = new DataFile(file, Math.max(maxIndex, saved.features() - 1), 1).withLabelsOptional();
        data.forEachBlock(block -> {
            print(saved, block, output);
            requireWritten(spec.commandLine());
            measure(saved, block, data);
        });
        report(saved, data);
        return 0;
    }

    private void print(Saved saved, Rows block, Function<double[], String> output) {
        PrintWriter out = spec.commandLine().getOut();
        StringBuilder lines = new StringBuilder();
        double[] ofRow = new double[saved.models().size()];
        RbfMap kernel = saved.kernel();
        double[] mapped = new double[kernel == null ? 0 : kernel.features()];
        for (int row = 0; row < block.size(); row++) {
            if (kernel != null) {
                kernel.mapInto(block, row, row + 1, mapped);
            }
            for (int c = 0; c < ofRow.length; c++) {
                LinearModel one = saved.models().get(c);
                ofRow[c] = kernel == null ? one.predict(block, row) : one.predict(mapped);
            }
            lines.append(output.apply(ofRow)).append('\n');
            if (lines.length() > BUFFERED_CHARACTERS) {
                out.print(lines);
                lines.setLength(0);
            }
        }
        out.print(lines);
    }

    private void measure(Saved saved, Rows block, DataFile data) {
        rows += block.size();
        unlabelled += IntStream.range(0, block.size())
                .filter(row -> Double.isNaN(block.label(row)))
                .count();
        Function<Rows, Metrics> evaluator = saved.evaluator();
        if (evaluator != null && unlabelled == 0 && unknown(saved, data).isEmpty()) {
            metrics = metrics == null ? evaluator.apply(block) : metrics.plus(evaluator.apply(block));
        }
    }

    private static Optional<LibSvm.Label> unknown(Saved saved, DataFile data) {
        return saved.labels().isEmpty() ? Optional.empty() : data.firstLabelNotIn(saved.labels());
    }

    private void report(Saved saved, DataFile data) {
        Optional<LibSvm.Label> unknown = unknown(saved, data);
        Loss loss = saved.loss();
        if (unlabelled == rows || loss == null) {
            return;
        }
        if (unlabelled > 0) {
            warn(format("no metrics: %,d of the %,d rows have no label", unlabelled, rows));
        } else if (unknown.isPresent()) {
            warn("no metrics: " + data.placeOf(unknown.get().value()) + " has the label "
                    + unknown.get().spelling() + ", which training never saw");
        } else {
            new Quality(loss, saved.names(), requireNonNull(metrics)).lines().forEach(this::warn);
        }
    }

    private Function<double[], String> output(Saved saved) {
        if (scores && probabilities) {
            throw new IllegalArgumentException("choose one of --scores and --probabilities");
        }
        if (probabilities) {
            return chances(saved);
        }
        List<String> names = saved.names();
        if (scores || names.isEmpty()) {
            return PredictCommand::columns;
        }
        return z -> names.get(
                z.length > 1 ? SoftmaxLoss.top(z, 0, z.length) : z[0] > 0 ? saved.positive() : 1 - saved.positive());
    }

    private Function<double[], String> chances(Saved saved) {
        boolean many = saved.models().size() > 1;
        saved.models().forEach(one -> Internals.of(one).schema.requireProbabilities(many));
        if (many) {
            return z -> {
                SoftmaxLoss.normalise(z, 0, z.length, 0);
                return columns(z);
            };
        }
        return z -> Double.toString(1 / (1 + Math.exp(-z[0])));
    }

    private static String columns(double[] numbers) {
        return numbers.length == 1
                ? Double.toString(numbers[0])
                : Arrays.stream(numbers).mapToObj(Double::toString).collect(joining(" "));
    }
}
