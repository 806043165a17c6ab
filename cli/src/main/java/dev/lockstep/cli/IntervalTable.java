package dev.lockstep.cli;

import static dev.lockstep.cli.Subcommand.format;
import static dev.lockstep.cli.Subcommand.object;

import dev.lockstep.fit.Interval;
import dev.lockstep.internal.train.Errors;
import dev.lockstep.sgd.LinearModel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The confidence intervals of one model, or of each class's, as text and as JSON. */
record IntervalTable(List<LinearModel> models, List<Errors> errors, List<String> classes) {
    private static final String LINE = "%10s  %15s  %14s  %s";

    Map<String, Object> json() {
        return object(
                "intercept", each(c -> models.get(c).intercept()),
                "interceptStandardError", each(c -> defined(errors.get(c).ofIntercept())),
                "weights", each(c -> models.get(c).weights()),
                "standardErrors",
                        each(c -> IntStream.range(0, models.get(c).features())
                                .mapToObj(j -> defined(errors.get(c).of(j)))
                                .toList()));
    }

    /** A softmax has a list, with an entry for each class. */
    private @Nullable Object each(IntFunction<@Nullable Object> value) {
        return models.size() == 1
                ? value.apply(0)
                : IntStream.range(0, models.size()).mapToObj(value).toList();
    }

    private static @Nullable Double defined(double error) {
        return Double.isNaN(error) ? null : error;
    }

    /** One for each column in use; none at all if the optimum was not reached. */
    List<String> lines() {
        List<String> lines = new ArrayList<>();
        for (int c = 0;
                c < models.size()
                        && !(errors.get(c).ofColumns().isEmpty()
                                && Double.isNaN(errors.get(c).ofIntercept()));
                c++) {
            LinearModel model = models.get(c);
            lines.addAll(models.size() == 1 ? List.of("") : List.of("", "class " + classes.get(c)));
            lines.add(format(LINE, "feature", "weight", "standard error", "95% interval"));
            if (model.intercept() != 0 || !Double.isNaN(errors.get(c).ofIntercept())) {
                lines.add(line(
                        "intercept",
                        Interval.around(model.intercept(), errors.get(c).ofIntercept())));
            }
            errors.get(c)
                    .ofColumns()
                    .forEach((j, error) -> lines.add(line(j, Interval.around(model.weight(j), error))));
        }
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
