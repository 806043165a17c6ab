package dev.lockstep.cli;

import static dev.lockstep.cli.Subcommand.format;
import static dev.lockstep.cli.Subcommand.object;

import dev.lockstep.fit.Fit;
import dev.lockstep.fit.Metrics;
import dev.lockstep.kernel.Backend;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What {@code train} prints. The times are in seconds; reading counts only where it held training up. */
record TrainReport(Fit fit, Map<String, Metrics> metrics, double reading, double training) {
    Map<String, Object> json() {
        Backend backend = Backend.current();
        Map<String, Object> report = object("backend", object("name", backend.name(), "bits", backend.bits()));
        report.putAll(object("rows", fit.rows(), "features", fit.model().features(), "steps", fit.steps()));
        report.putAll(
                object("passes", fit.passes(), "order", order(), "step", fit.step(), "richardson", fit.richardson()));
        report.putAll(
                object("penalty", fit.penalty(), "heldOut", fit.heldOut().isPresent(), "warnings", fit.warnings()));
        report.putAll(object(
                "converged",
                fit.converged(),
                "adaptive",
                fit.adaptive(),
                "nonZeros",
                fit.model().nonZeros()));
        report.put("seconds", object("read", reading, "train", training));
        metrics.forEach((name, m) -> report.put(name, object("loss", m.loss(), qualityName(fit), quality(fit, m))));
        return report;
    }

    List<String> lines() {
        List<String> lines = new ArrayList<>();
        lines.add("back end  " + Backend.current());
        lines.add(format(
                "read      %,d rows, largest index %,d; waited %.2f s for them",
                fit.rows(), fit.model().features() - 1, reading));
        lines.add(format(
                "trained   %,d steps in %.2f s: %d %s, %s order",
                fit.steps(), training, fit.passes(), fit.passes() == 1 ? "pass" : "passes", order()));
        String estimate = fit.adaptive()
                ? "adaptive"
                : fit.richardson() == 1 ? "no extrapolation" : "richardson " + fit.richardson();
        lines.add(format(
                "step      %.4g, %s%s",
                fit.step(),
                estimate,
                fit.trials().isEmpty() ? "" : "; the best of " + fit.trials().size() + " by " + criterion(fit)));
        lines.add(format("weights   %,d non-zero", fit.model().nonZeros()));
        metrics.forEach((name, m) -> lines.add(format(
                "%-9s %s", name.equals("train") && fit.heldOut().isPresent() ? "held out" : name, describe(fit, m))));
        return lines;
    }

    static String describe(Fit fit, Metrics metrics) {
        return format("loss %.7g, %s %.6g", metrics.loss(), qualityName(fit), quality(fit, metrics));
    }

    private String order() {
        return fit.order().name().toLowerCase(Locale.ROOT);
    }

    private static String qualityName(Fit fit) {
        return fit.loss().isClassification() ? "accuracy" : "rmse";
    }

    private static double quality(Fit fit, Metrics metrics) {
        return fit.loss().isClassification() ? metrics.accuracy() : metrics.rmse();
    }

    static String criterion(Fit fit) {
        String penalised = fit.penalty() > 0 ? "penalised " : "";
        if (fit.heldOut().isPresent()) {
            return (fit.adaptive() ? penalised : "") + "held-out loss";
        }
        return penalised + (fit.adaptive() ? "loss after the first passes" : "loss on a sample");
    }
}
