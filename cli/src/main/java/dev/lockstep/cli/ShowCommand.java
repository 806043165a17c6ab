package dev.lockstep.cli;

import static java.util.stream.Collectors.joining;

import dev.lockstep.sgd.LinearModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "show",
        description = "Print how a model was made, its labels, and its largest weights or its intervals.",
        sortOptions = false)
final class ShowCommand extends Subcommand {
    private static final int LARGEST = 10, LARGEST_OF_A_CLASS = 5;

    enum Format {
        TEXT,
        LIBLINEAR
    }

    @Parameters(paramLabel = "MODEL", description = "Any file that train or the library has saved.")
    Path model;

    @Option(names = "--json", description = "Print one JSON object, with all the weights.")
    boolean json;

    @Option(
            names = "--format",
            paramLabel = "NAME",
            description = "text (default), or liblinear: a model for LIBLINEAR's predict.")
    Format format = Format.TEXT;

    @Option(names = "--chain", paramLabel = "N", description = "Which chain of a Bank; by default its first live one.")
    @Nullable
    Integer chain;

    @Override
    public Integer call() throws IOException {
        if (json && format != Format.TEXT) {
            throw new IllegalArgumentException("choose one of --json and --format liblinear");
        }
        Saved saved = Saved.load(model, chain);
        if (json) {
            printJson(json(saved));
        } else if (format == Format.LIBLINEAR) {
            LiblinearModel.write(saved, spec.commandLine().getOut(), this::warn);
        } else {
            printText(saved);
        }

        return 0;
    }

    private static Map<String, Object> json(Saved saved) {
        Map<String, Object> json =
                object("loss", saved.lossName(), "labels", saved.names(), "features", saved.features());
        List<LinearModel> models = saved.models();
        if (models.size() == 1 && !saved.names().isEmpty()) {
            json.put("positive", saved.names().get(saved.positive()));
        }
        json.putAll(saved.facts());
        json.put("intercept", oneOrEach(models, LinearModel::intercept));
        json.put("weights", oneOrEach(models, LinearModel::weights));
        IntervalTable intervals = saved.intervals();
        if (intervals != null) {
            json.putAll(intervals.json());
            json.put("warnings", intervals.errors().get(0).notes());
        }
        return json;
    }

    private static Object oneOrEach(List<LinearModel> models, Function<LinearModel, Object> part) {
        return models.size() == 1
                ? part.apply(models.get(0))
                : models.stream().map(part).toList();
    }

    private void printText(Saved saved) {
        line("loss", saved.lossName());
        List<LinearModel> models = saved.models();
        if (!saved.names().isEmpty()) {
            line(
                    "labels",
                    String.join(", ", saved.names())
                            + (models.size() > 1
                                    ? ""
                                    : "; a score above 0 means " + saved.names().get(saved.positive())));
        }
        saved.facts()
                .forEach((name, value) -> line(
                        name.replaceAll("[A-Z]", " $0").toLowerCase(Locale.ROOT),
                        value instanceof Boolean yes
                                ? (yes ? "yes" : "no")
                                : value instanceof Double number ? brief(number) : value));
        line(
                "weights",
                format(
                        saved.kernel() == null
                                ? "%,d non-zero; largest index %,d"
                                : "%,d non-zero, of the kernel's features; largest index of a row %,d",
                        models.stream().mapToLong(LinearModel::nonZeros).sum(),
                        saved.features() - 1));
        IntervalTable intervals = saved.intervals();
        if (intervals != null) {
            intervals.errors().get(0).notes().forEach(note -> line("warning", note));
            intervals.lines().forEach(line -> print("%s", line));
        }
        // A kernel's weights belong to no column.
        if (saved.kernel() == null && (intervals == null || intervals.lines().isEmpty())) {
            printLargest(saved);
        }
    }

    private void printLargest(Saved saved) {
        List<LinearModel> models = saved.models();
        if (models.size() == 1) {
            line("intercept", brief(models.get(0).intercept()));
            print("%nThe largest weights, in the units of the rows:%n%10s  %s", "feature", "weight");
            largest(models.get(0), LARGEST)
                    .forEach(j -> print("%10d  %s", j, brief(models.get(0).weight(j))));
            return;
        }
        print("%nEach class's intercept, and its largest weights as feature:weight, in the units of the rows:");
        for (int c = 0; c < models.size(); c++) {
            LinearModel one = models.get(c);
            String weights = largest(one, LARGEST_OF_A_CLASS).stream()
                    .map(j -> j + ":" + brief(one.weight(j)))
                    .collect(joining(" "));
            print("%-6s %-10s %s", saved.names().get(c), brief(one.intercept()), weights);
        }
    }

    private void line(String name, Object value) {
        print("%-15s %s", name, value);
    }

    /** The features whose weights have the largest magnitude, the largest first. */
    private static List<Integer> largest(LinearModel model, int count) {
        Comparator<Integer> bySize = Comparator.<Integer>comparingDouble(j -> Math.abs(model.weight(j)))
                .thenComparing(Comparator.reverseOrder());
        PriorityQueue<Integer> kept = new PriorityQueue<>(bySize);
        for (int j : model.nonZeroFeatures()) {
            kept.add(j);
            if (kept.size() > count) {
                kept.remove();
            }
        }
        return kept.stream().sorted(bySize.reversed()).toList();
    }

    private static String brief(double number) {
        return number == 0 ? "0" : format("%.5g", number);
    }
}
