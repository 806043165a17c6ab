package dev.lockstep.internal.train;

import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.condition.Preconditioner;
import dev.lockstep.internal.solve.Newton;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Records whether a run has converged, or else warns why not. A run counts as unconverged until a check passes. */
final class Verdict {
    private final Policy policy;
    private final Options options;
    private final Findings findings;

    Verdict(Policy policy) {
        this.policy = policy;
        options = policy.options;
        findings = policy.preparation.findings;
    }

    /** Call this when the convergence check on the new rows has passed. */
    void converged() {
        if (policy.preparation.lacksEarlierHessian()) {
            warnOfApproximatePrior();
        } else {
            findings.converged = true;
        }
    }

    void warnOfApproximatePrior() {
        warn(
                "training may not have converged: the earlier rows count only through an approximation here, so the model cannot be measured on them");
    }

    private void warn(String format, Object... values) {
        findings.warnings.add(String.format(Locale.ROOT, format, values));
    }

    /** Records the result of a solver that has run to its end. */
    void noteOptimum(Newton newton) {
        noteNear(newton, newton.part(Constants.CONVERGED / 16));
        if (findings.converged && !options.intervals && newton.separatesSome()) {
            warn(
                    "some rows are separable, so some weights have no finite optimum and are as large as the solver left them; a penalty would keep them finite");
        }
    }

    void noteNear(Newton newton, double allowed) {
        if (newton.isFarFromPrior()) {
            warnOfApproximatePrior();
        } else if (newton.isWithin(allowed)) {
            converged();
        } else if (newton.separatesAll()) {
            warn(
                    "%sthe classes are separable, so the weights have no finite optimum without a penalty",
                    options.intervals ? "" : "training has not converged: ");
        } else {
            warn(
                    "training may not have converged: Newton's method %s",
                    newton.hasGradientInNullSpace()
                            ? "cannot tell some columns apart in double precision; centre them, or drop those that nearly repeat others"
                            : "stopped short of the optimum");
        }
    }

    /** Warns that Newton's method lowered the model's loss by this fraction, mostly through these columns. */
    void noteDistance(double share, IntStream furthest) {
        List<String> columns = furthest.mapToObj(String::valueOf).toList();
        String blame = columns.isEmpty()
                ? ""
                : ", above all in " + (columns.size() == 1 ? "column " : "columns ") + String.join(", ", columns);
        warn(
                "training has not converged: about %.1f%% of the loss %sis left to gain%s; %s",
                100 * share, policy.streams ? "on the held-out rows " : "", blame, advice());
    }

    /** Takes an upper bound on the relative suboptimality, or NaN if there is none. */
    void noteGap(double share) {
        if (share <= Constants.CONVERGED) {
            converged();
        } else if (share < 1) {
            warn(
                    "training may not have converged: up to %.1f%% of the objective may be left to gain; %s",
                    100 * share, advice());
        } else {
            warn(
                    "training may not have converged: this run has no Hessian, validation rows or bound to measure that by");
        }
    }

    /**
     * The validation loss also stalls on collinear columns, so a stall shows convergence only if all frequent columns
     * could be checked for collinearity.
     */
    void noteValidation(boolean stalled) {
        long frequent = options.kernel
                ? 0
                : Preconditioner.frequent(policy.preparation.scale, policy.source.statistics(), Integer.MAX_VALUE)
                        .length;
        if (policy.preparation.lacksEarlierHessian()) {
            warnOfApproximatePrior();
        } else if (!stalled) {
            warn("training has not converged: the validation loss was still falling; %s", advice());
        } else if (frequent > Constants.MOST_DECORRELATED) {
            warn(
                    "training may not have converged: %d columns are frequent, and only %d can be checked for nearly repeating others",
                    frequent, Constants.MOST_DECORRELATED);
        } else {
            converged();
        }
        if (options.l2Given && options.l2 == 0 && !policy.streams) {
            warn(
                    "l2 is 0, but validation rows stopped training short of the plain optimum, which only a narrow problem is taken to");
        }
    }

    private String advice() {
        if (options.step.isPresent()) {
            return options.accelerated
                    ? "have the step chosen; or set a smaller momentum step, unless the run was too short"
                    : "have the step chosen, or make more passes";
        }
        return policy.streams ? "make more passes, or train in memory" : "make more passes";
    }
}
