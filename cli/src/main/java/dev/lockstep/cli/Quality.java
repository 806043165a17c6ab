package dev.lockstep.cli;

import static dev.lockstep.cli.Subcommand.format;
import static dev.lockstep.cli.Subcommand.object;

import dev.lockstep.fit.Metrics;
import dev.lockstep.sgd.Loss;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The metrics that suit a model, as text and as JSON. One that the rows leave undefined is missing from the one, and null in the other. */
record Quality(Loss loss, List<String> classes, Metrics metrics) {
    private static final int CLASSES_A_LINE = 8;

    Map<String, Object> json() {
        Map<String, Object> json = object("loss", metrics.loss());
        if (!loss.isClassification()) {
            json.putAll(object("rmse", metrics.rmse(), "r2", defined(metrics.r2())));
        } else if (classes.size() == 2) {
            json.putAll(object("accuracy", metrics.accuracy(), "auc", defined(metrics.auc())));
        } else {
            Map<String, Object> each = object();
            double[] accuracies = metrics.classAccuracies();
            IntStream.range(0, accuracies.length)
                    .forEach(c -> each.putAll(object(classes.get(c), defined(accuracies[c]))));
            json.putAll(object("accuracy", metrics.accuracy(), "classAccuracy", each));
        }
        return json;
    }

    private static @Nullable Double defined(double number) {
        return Double.isFinite(number) ? number : null;
    }

    List<String> lines() {
        List<String> lines = new ArrayList<>();
        lines.add(format("loss %.7g", metrics.loss())
                + (loss.isClassification()
                        ? figure("accuracy", metrics.accuracy()) + figure("auc", metrics.auc())
                        : figure("rmse", metrics.rmse()) + figure("r2", metrics.r2())));
        double[] accuracies = classes.size() > 2 ? metrics.classAccuracies() : new double[0];
        List<String> each = IntStream.range(0, accuracies.length)
                .filter(c -> !Double.isNaN(accuracies[c]))
                .mapToObj(c -> format("%s: %.3f", classes.get(c), accuracies[c]))
                .toList();
        for (int at = 0; at < each.size(); at += CLASSES_A_LINE) {
            lines.add((at == 0 ? "by class  " : " ".repeat(10))
                    + String.join(", ", each.subList(at, Math.min(each.size(), at + CLASSES_A_LINE))));
        }
        return lines;
    }

    private static String figure(String name, double value) {
        return Double.isNaN(value) ? "" : format(", %s %.6g", name, value);
    }
}
