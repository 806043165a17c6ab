package dev.lockstep.internal.train;

import dev.lockstep.internal.condition.Gauge;
import dev.lockstep.internal.condition.Hessian;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Puts into words how far a model lies from the optimum, and what would bring it closer. */
final class Verdict {
    private static final double NOTABLE_GAIN = 5e-3;

    private Verdict() {}

    /** The gauge sees only the common columns of a wide table, but a run that ends while it still gains is not done. */
    static void noteGain(double share, Findings findings) {
        if (findings.converged && share > NOTABLE_GAIN) {
            findings.converged = false;
            findings.warnings.add(String.format(
                    Locale.ROOT,
                    "training has not converged: the second half of the passes still gained %.1f%%; make more passes",
                    100 * share));
        }
    }

    static void note(Gauge.Reading reading, Options options, boolean streams, Findings findings) {
        findings.converged = !reading.isFar() && reading.unchecked() == 0;
        if (reading.isFar()) {
            findings.warnings.add(String.format(
                    Locale.ROOT,
                    "training has not converged: about %.1f%% of the loss is left to gain%s; %s",
                    100 * reading.share(),
                    blame(reading.suspects()),
                    advice(options, streams)));
        } else if (!findings.converged) {
            findings.warnings.add("training may not have converged: " + reading.unchecked()
                    + " columns are mostly filled, and only " + Hessian.COVERED_OF_WIDE
                    + " of so many can be checked; columns that nearly repeat others would go unnoticed");
        }
    }

    private static String blame(List<Integer> columns) {
        String list = columns.stream().map(String::valueOf).collect(Collectors.joining(", "));
        return columns.isEmpty() ? "" : ", above all in " + (columns.size() == 1 ? "column " : "columns ") + list;
    }

    private static String advice(Options options, boolean streams) {
        if (!options.automatic && options.accelerated) {
            return "have the step chosen; or set a smaller momentum step, unless the run was too short";
        }
        if (!options.automatic) {
            return "have the step chosen, or make more passes";
        }
        if (streams) {
            return "make more passes, or train in memory";
        }
        if (options.kernel) {
            return "make more passes";
        }
        if (options.adapts() && options.penalty().isNone()) {
            return "make more passes, or have the step chosen without adaptive steps";
        }
        return options.passes.isPresent()
                ? "make more passes, or leave their number open"
                : "mend outliers, and centre or drop columns that nearly repeat others";
    }
}
