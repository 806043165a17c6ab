package dev.lockstep.cli;

import static java.util.Objects.requireNonNull;

import dev.lockstep.data.LibSvm;
import dev.lockstep.fit.Fit;
import dev.lockstep.fit.Metrics;
import dev.lockstep.sgd.Loss;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.DoubleFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "predict",
        description = "Print a prediction for each row of a LIBSVM file; the metrics go to standard error.",
        sortOptions = false)
final class PredictCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "MODEL", description = "What train --model saved.")
    Path model;

    @Parameters(
            index = "1",
            paramLabel = "FILE",
            description = "LIBSVM text, whose labels may be dummies; - is standard input.")
    String file;

    @Option(names = "--scores", description = "Print the score z, at full precision.")
    boolean scores;

    @Option(names = "--probabilities", description = "Print the positive class's probability; logistic loss only.")
    boolean probabilities;

    @Option(names = "--features", paramLabel = "N", description = "Raise the largest index accepted to N.")
    int maxIndex;

    private @Nullable Metrics metrics;

    @Override
    public Integer call() throws IOException {
        Fit fit = Fit.load(model);
        DoubleFunction<String> output = output(fit);
        DataFile data = new DataFile(file, Math.max(maxIndex, fit.model().features() - 1), 1);
        PrintWriter out = spec.commandLine().getOut();
        data.forEachBlock(block -> {
            StringBuilder lines = new StringBuilder();
            for (int row = 0; row < block.size(); row++) {
                lines.append(output.apply(fit.model().predict(block, row))).append('\n');
            }
            out.print(lines);
            if (out.checkError() || System.out.checkError()) {
                throw new IllegalStateException("cannot write to standard output");
            }
            metrics = metrics == null ? fit.evaluate(block) : metrics.plus(fit.evaluate(block));
        });
        Optional<LibSvm.Label> unknown =
                fit.loss().isClassification() ? data.firstLabelNotIn(fit.labels()) : Optional.empty();
        warn(
                unknown.isEmpty()
                        ? TrainReport.describe(fit, requireNonNull(metrics))
                        : "no metrics: " + data.placeOf(unknown.get().value()) + " has the label "
                                + unknown.get().spelling() + ", which training never saw");
        return 0;
    }

    private DoubleFunction<String> output(Fit fit) {
        if (scores && probabilities) {
            throw new IllegalArgumentException("choose one of --scores and --probabilities");
        }
        if (probabilities) {
            if (!fit.loss().equals(Loss.logistic())) {
                throw new IllegalArgumentException(
                        "--probabilities needs a logistic model; " + model + " has the " + fit.loss() + " loss");
            }
            return score -> Double.toString(1 / (1 + Math.exp(-score)));
        }
        if (scores || !fit.loss().isClassification()) {
            return Double::toString;
        }
        String positive = fit.className(true);
        String negative = fit.className(false);
        return score -> score > 0 ? positive : negative;
    }
}
