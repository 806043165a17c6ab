package dev.lockstep.cli;

import static dev.lockstep.cli.Subcommand.format;
import static dev.lockstep.cli.Subcommand.object;

import dev.lockstep.data.Order;
import dev.lockstep.fit.Fit;
import dev.lockstep.fit.Metrics;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.tune.Tuner;
import dev.lockstep.kernel.Backend;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** What {@code train} prints. The times are in seconds; reading counts only where it held training up. */
record TrainReport(
        Fit fit,
        Map<String, Metrics> metrics,
        List<String> warnings,
        List<String> repeat,
        double reading,
        double training) {
    Map<String, Object> json() {
        Backend backend = Backend.current();
        Map<String, Object> report = object("backend", object("name", backend.name(), "bits", backend.bits()));
        report.putAll(object("rows", fit.rows(), "features", features(), "steps", fit.steps()));
        report.putAll(
                object("passes", fit.passes(), "order", order(), "step", fit.step(), "richardson", fit.richardson()));
        report.putAll(object("penalty", fit.penalty(), "heldOut", fit.heldOut().isPresent(), "warnings", warnings));
        report.putAll(object("l2", fit.l2(), "stepChosen", fit.stepWasChosen(), "repeat", repeat));
        report.putAll(object(
                "converged",
                fit.converged(),
                "adaptive",
                fit.adaptive(),
                "nonZeros",
                nonZeros(),
                "loss",
                fit.loss().toString(),
                "labels",
                fit.classNames()));
        report.putAll(Saved.methodOf(fit));
        report.put("seconds", object("read", reading, "train", training));
        metrics.forEach((name, m) -> report.put(name, quality(m).json()));
        intervals().ifPresent(table -> report.putAll(table.json()));
        return report;
    }

    List<String> lines() {
        List<String> lines = new ArrayList<>();
        lines.add("back end  " + Backend.current());
        lines.add(format(
                "read      %,d rows, largest index %,d; waited %.2f s for them", fit.rows(), features() - 1, reading));
        lines.add(format(
                "trained   %,d steps in %.2f s: %d %s, %s order",
                fit.steps(), training, fit.passes(), fit.passes() == 1 ? "pass" : "passes", order()));
        fit.featureMap()
                .ifPresent(map -> lines.add(
                        format("kernel    rbf, %,d features, bandwidth %.4g", map.features(), map.bandwidth())));
        String estimate = fit.momentumStep().isPresent()
                ? format("momentum step %.4g", fit.momentumStep().getAsDouble())
                : fit.adaptive()
                        ? "adaptive"
                        : fit.richardson() == 1 ? "no extrapolation" : "richardson " + fit.richardson();
        lines.add(format(
                "step      %.4g, %s%s",
                fit.step(),
                estimate,
                fit.trials().isEmpty()
                        ? ""
                        : "; chosen, the best of " + fit.trials().size() + " by " + criterion(fit)));
        if (fit.l2() > 0) {
            lines.add(format(
                    "l2        %.4g%s",
                    fit.l2(), Internals.of(fit).findings().ridge > 0 ? ", chosen by the evidence" : ""));
        }
        lines.add(format("weights   %,d non-zero", nonZeros())
                + (fit.loss().equals(Loss.softmax())
                        ? format(", in a softmax of %,d classes", fit.labels().size())
                        : ""));
        metrics.forEach((name, m) -> {
            String title = name.equals("train") && fit.heldOut().isPresent() ? "held out" : name;
            for (String line : quality(m).lines()) {
                lines.add(format("%-9s %s", title, line));
                title = "";
            }
        });
        intervals().ifPresent(table -> lines.addAll(table.lines()));
        return lines;
    }

    private Optional<IntervalTable> intervals() {
        return Optional.ofNullable(Saved.intervalsOf(fit));
    }

    private int features() {
        return Saved.columnsOf(fit);
    }

    private long nonZeros() {
        return Saved.modelsOf(fit).stream().mapToLong(LinearModel::nonZeros).sum();
    }

    private Quality quality(Metrics of) {
        return new Quality(fit.loss(), fit.classNames(), of);
    }

    private String order() {
        return fit.order().name().toLowerCase(Locale.ROOT);
    }

    static String criterion(Fit fit) {
        String penalised = fit.penalty() > 0 && Internals.of(fit).findings().ridge == 0 ? "penalised " : "";
        boolean heldOut =
                fit.heldOut().isPresent() && fit.trials().size() == Tuner.CHAINS && fit.order() == Order.GIVEN;
        return penalised + (heldOut ? "held-out loss" : "loss on a sample");
    }
}
