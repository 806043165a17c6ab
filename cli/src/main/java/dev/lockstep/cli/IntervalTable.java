package dev.lockstep.cli;

import static dev.lockstep.cli.Subcommand.format;
import static dev.lockstep.cli.Subcommand.object;

import dev.lockstep.fit.Interval;
import dev.lockstep.internal.train.Errors;
import dev.lockstep.sgd.LinearModel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A model's confidence intervals, as text and as JSON. */
record IntervalTable(LinearModel model, Errors errors) {
    private static final String LINE = "%10s  %15s  %14s  %s";

    Map<String, Object> json() {
        return object(
                "intercept",
                model.intercept(),
                "interceptStandardError",
                defined(errors.ofIntercept()),
                "weights",
                model.weights(),
                "standardErrors",
                IntStream.range(0, model.features())
                        .mapToObj(j -> defined(errors.of(j)))
                        .toList());
    }

    private static @Nullable Double defined(double error) {
        return Double.isNaN(error) ? null : error;
    }

    /** One for each column in use; none at all if the optimum was not reached. */
    List<String> lines() {
        if (errors.ofColumns().isEmpty() && Double.isNaN(errors.ofIntercept())) {
            return List.of();
        }
        List<String> lines =
                new ArrayList<>(List.of("", format(LINE, "feature", "weight", "standard error", "95% interval")));
        if (model.intercept() != 0 || !Double.isNaN(errors.ofIntercept())) {
            lines.add(line("intercept", Interval.around(model.intercept(), errors.ofIntercept())));
        }
        errors.ofColumns().forEach((j, error) -> lines.add(line(j, Interval.around(model.weight(j), error))));
        return lines;
    }

    private static String line(Object name, Interval of) {
        String weight = format("%.7g", of.estimate());
        return Double.isNaN(of.standardError())
                ? format(LINE, name, weight, "none", "none")
                : format(
                        LINE,
                        name,
                        weight,
                        format("%.5g", of.standardError()),
                        format("%.7g to %.7g", of.lower(), of.upper()));
    }
}
