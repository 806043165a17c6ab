package dev.lockstep.internal.train;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Exceptions;
import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Estimates;
import dev.lockstep.internal.engine.FixedStep;
import dev.lockstep.internal.engine.Learner;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.Settings;
import dev.lockstep.internal.engine.rule.AcceleratedRule;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.engine.rule.PlainRule;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.engine.rule.Rules;
import dev.lockstep.internal.engine.rule.StepAndPenalty;
import dev.lockstep.internal.solve.Penalty;
import dev.lockstep.internal.tune.Tuner;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The trainer's only link to the update rule. It lists the candidate step sizes, and builds their engines. */
final class Method {
    /** @param momentum α/γ, under acceleration */
    record Candidate(double step, double momentum) {
        Candidate times(double factor) {
            return new Candidate(step * factor, momentum);
        }
    }

    private final Options options;

    /**
     * Large engines and models are reused, as faulting in new pages costs more than a pass. The queues are concurrent
     * because the step-size search may run on several threads.
     */
    private final Queue<Engine> spareEngines = new ConcurrentLinkedQueue<>();

    private final Queue<Models> spareModels = new ConcurrentLinkedQueue<>();

    Method(Options options) {
        this.options = options;
    }

    /** Returns step sizes that decrease geometrically from the largest that could suit these rows. */
    List<Candidate> candidates(PreconditionedSample sample, int ratio) {
        double largest = options.adapts() ? adaptiveStep(sample) : Math.min(sample.largestStep, 0.5 / options.l2);
        List<Candidate> all = new ArrayList<>();
        for (double divisor = 1; divisor < 1 << Constants.RACED_STEPS && !options.accelerated; divisor *= ratio) {
            all.add(new Candidate(largest / divisor, 0));
        }
        // No momentum exceeds the theoretical value, as the sample is too short to reveal its instability.
        double momentum = AcceleratedRule.usualMomentum(sample.start.features(), options.intercept);
        for (int k = 0; k < 2 * Constants.RACED_STEPS && options.accelerated; k++) {
            all.add(new Candidate(Math.scalb(largest, -1 - k / 4), Math.scalb(momentum, -3 * (k % 4))));
        }
        return all;
    }

    /**
     * Returns the largest adaptive step size to try. The first update moves a weight by about γ·min(1, |gx|), so the
     * unit is the γ at which one row's update moves its score by ℓ′/ℓ″, as a Newton step would.
     */
    private double adaptiveStep(PreconditionedSample sample) {
        double[] sums = new double[2];
        sample.rows.rows.spaced(Constants.RACE_ROWS).forEach(row -> {
            double
                    derivative =
                            Math.abs(options.loss.derivative(
                                    row.label, sample.start.only().score(row))),
                    g = row.weight * derivative;
            sums[0] += derivative;
            sums[1] += options.intercept ? g / (1 + g) : 0;
            for (int at = row.from; at < row.to; at++) {
                double x = Math.abs(row.value(at));
                sums[1] += x * (g * x / (1 + g * x));
            }
        });
        double unit = sums[0] / sample.curvature / sums[1];
        return Constants.LARGEST_ADAPTIVE_STEP * (unit > 0 && Double.isFinite(unit) ? unit : 1);
    }

    /**
     * Returns the exponent by which the step size decays with a round's length. It decays because the step's bias makes
     * up more of the error of a longer average.
     */
    double decay() {
        return options.decay > 0 ? options.decay : options.adapts() || options.kernel || options.accelerated ? 0 : 0.5;
    }

    /** Returns the w‖x‖² above which a row's update would overshoot at this step size. */
    double limit(PreconditionedSample sample, Candidate candidate) {
        return options.adapts()
                ? Double.POSITIVE_INFINITY
                : Math.max(sample.leastLimit, 1 / (candidate.step * sample.curvature));
    }

    /** Returns the smallest chain's step size, given the largest chain's, which the L2 penalty may cap. */
    double firstStep(double largest) {
        return Math.scalb(
                options.adapts() ? largest : Math.min(largest, 0.5 / options.l2), 1 - options.richardson.orElse(1));
    }

    /** Returns the rule for a step size. Acceleration lowers an unstable momentum, unless the user set it. */
    Rule rule(double step, double momentum, int outputs) {
        if (options.accelerated) {
            return AcceleratedRule.of(step, options.momentumStep.orElse(step * momentum))
                    .withRestarts(options.momentumStep.isEmpty());
        }
        return Rules.of(
                options.loss,
                outputs,
                new StepAndPenalty(step, options.l2).doubling(options.richardson.orElse(1)),
                false);
    }

    Engine engine(Candidate candidate, Decay decay, Averaging averaging, Models start) {
        return engine(rule(firstStep(candidate.step), candidate.momentum, start.count()), decay, averaging, start);
    }

    Engine engine(Rule rule, Decay decay, Averaging averaging, Models start) {
        Precision precision = options.kernel ? Precision.DOUBLE : options.precision;
        Settings settings = new Settings(
                rule,
                options.dual(),
                decay,
                averaging,
                options.intercept,
                precision,
                new Settings.Start(start, 0),
                null);
        return new Engine(settings, start.features(), spareEngines.poll());
    }

    /** Whether a stream can go to the self-tuning learner, which has a fixed rule, average and decay. */
    boolean mayTuneItself() {
        return options.step.isEmpty()
                && PlainRule.isStandard(options.loss)
                && options.richardson.orElse(1) == 1
                && options.dual() == null
                && !(options.accelerated || options.decay > 0 || options.average != null);
    }

    /** Takes back an engine that no one will use again. */
    void recycle(Engine engine) {
        if (engine.settings.rule().classes() > 1) {
            spareEngines.add(engine);
        }
    }

    /** Takes back a model that {@link #estimate} returned and that no one will use again. */
    void recycle(Models model) {
        if (model.count() > 1) {
            spareModels.add(model);
        }
    }

    /** Returns the learner's estimate. Weights whose squares overflow count as diverged, as scores could overflow. */
    Models estimate(Learner learner) {
        Models model = learner instanceof Tuner tuner
                ? tuner.average(tuner.leadingChain())
                : Estimates.models(FixedStep.engineOf(learner), 0, spareModels.poll());
        if (!Double.isFinite(new Penalty(0, 1).of(model))) {
            throw Exceptions.divergence(learner.steps());
        }
        return model;
    }
}
