package dev.lockstep.cli;

import dev.lockstep.data.LibSvm;
import dev.lockstep.fit.Fit;
import dev.lockstep.fit.Metrics;
import dev.lockstep.fit.Trainer;
import dev.lockstep.kernel.Backend;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "train",
        description = "Train a linear model on a LIBSVM file.",
        sortOptions = false,
        abbreviateSynopsis = true)
final class TrainCommand extends Subcommand {
    @Parameters(paramLabel = "FILE", description = "LIBSVM text, plain or in gzip, bzip2 or xz; - is standard input.")
    String file;

    @Option(names = "--test", paramLabel = "FILE", description = "Also report the fit on this file.")
    @Nullable
    String testFile;

    @Mixin
    TrainOptions options;

    @Option(names = "--features", paramLabel = "N", description = "Raise the largest index accepted from 2^24 to N.")
    int maxIndex = LibSvm.DEFAULT_MAX_INDEX;

    @Option(names = "--json", description = "Print one JSON object.")
    boolean json;

    @Override
    public Integer call() throws IOException {
        Trainer trainer = options.trainer();
        int limit = Math.max(maxIndex, LibSvm.DEFAULT_MAX_INDEX);
        long start = System.nanoTime();
        DataFile training = DataFile.read(file, limit);
        DataFile test = testFile == null ? null : DataFile.read(testFile, limit);
        if (test != null && options.loss().isClassification()) {
            test.requireLabelsOf(training);
        }
        double reading = secondsSince(start);

        start = System.nanoTime();
        Fit fit = train(trainer, training);
        double seconds = secondsSince(start);

        Map<String, Metrics> metrics = new LinkedHashMap<>();
        metrics.put("train", fit.evaluate(training.rows()));
        if (test != null) {
            metrics.put("test", fit.evaluate(test.rows()));
        }
        if (json) {
            reportJson(training, fit, metrics, reading, seconds);
        } else {
            reportText(training, fit, metrics, reading, seconds);
        }
        return 0;
    }

    private static Fit train(Trainer trainer, DataFile training) {
        try {
            return trainer.train(training.rows());
        } catch (IllegalArgumentException e) {
            String cause = String.valueOf(e.getMessage()).replace("the positive label,", "one with --positive LABEL,");
            throw new IllegalArgumentException(training.name() + ": " + cause, e);
        }
    }

    private void reportJson(DataFile training, Fit fit, Map<String, Metrics> metrics, double reading, double seconds)
            throws IOException {
        Backend backend = Backend.current();
        Map<String, Object> report = object("backend", object("name", backend.name(), "bits", backend.bits()));
        report.putAll(
                object("rows", training.rows().size(), "features", fit.model().features(), "steps", fit.steps()));
        report.putAll(object("passes", fit.passes(), "order", orderOf(fit), "step", fit.step()));
        report.put("penalty", fit.penalty());
        report.put("seconds", object("read", reading, "train", seconds));
        metrics.forEach((name, m) -> report.put(name, object("loss", m.loss(), qualityName(), quality(m))));
        printJson(report);
    }

    private void reportText(DataFile training, Fit fit, Map<String, Metrics> metrics, double reading, double seconds) {
        print("back end  %s", Backend.current());
        print(
                "read      %,d rows, largest index %,d, in %.2f s",
                training.rows().size(), fit.model().features() - 1, reading);
        print("trained   %,d steps in %.2f s: %d passes, %s order", fit.steps(), seconds, fit.passes(), orderOf(fit));
        print("step      %.4g", fit.step());
        metrics.forEach((name, m) -> print("%-9s loss %.7g, %s %.6g", name, m.loss(), qualityName(), quality(m)));
    }

    private static String orderOf(Fit fit) {
        return fit.order().name().toLowerCase(Locale.ROOT);
    }

    private String qualityName() {
        return options.loss().isClassification() ? "accuracy" : "rmse";
    }

    private double quality(Metrics metrics) {
        return options.loss().isClassification() ? metrics.accuracy() : metrics.rmse();
    }
}
