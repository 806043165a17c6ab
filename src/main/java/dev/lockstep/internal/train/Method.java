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

/** All that the trainer knows of the update rule: which steps to try, and how to make an engine that takes one. */
final class Method {
    /** @param momentum α/γ, under acceleration */
    record Candidate(double step, double momentum) {
        Candidate times(double factor) {
            return new Candidate(step * factor, momentum);
        }
    }

    private final Options options;

    /** Fresh pages for a large engine or model cost more than a pass. The race may run on several threads. */
    private final Queue<Engine> spareEngines = new ConcurrentLinkedQueue<>();

    private final Queue<Models> spareModels = new ConcurrentLinkedQueue<>();

    Method(Options options) {
        this.options = options;
    }

    /** Steps that fall by a ratio from the largest that could suit these rows. */
    List<Candidate> candidates(PreconditionedSample sample, int ratio) {
        double largest = options.adapts() ? adaptiveStep(sample) : Math.min(sample.largestStep, 0.5 / options.l2);
        List<Candidate> all = new ArrayList<>();
        for (double less = 1; less < 1 << Constants.RACED_STEPS && !options.accelerated; less *= ratio) {
            all.add(new Candidate(largest / less, 0));
        }
        // No momentum is over the theory's, as the sample would end before that showed itself unstable.
        double momentum = AcceleratedRule.usualMomentum(sample.start.features(), options.intercept);
        for (int k = 0; k < 2 * Constants.RACED_STEPS && options.accelerated; k++) {
            all.add(new Candidate(Math.scalb(largest, -1 - k / 4), Math.scalb(momentum, -3 * (k % 4))));
        }
        return all;
    }

    /** A first adaptive step moves a weight by about γ·min(1, |gx|). The unit is the γ at which those of one row take its score as far as its slope asks. */
    private double adaptiveStep(PreconditionedSample sample) {
        double[] sums = new double[2];
        sample.rows.rows.spaced(Constants.RACE_ROWS).forEach(row -> {
            double
                    slope =
                            Math.abs(options.loss.derivative(
                                    row.label, sample.start.only().score(row))),
                    g = row.weight * slope;
            sums[0] += slope;
            sums[1] += options.intercept ? g / (1 + g) : 0;
            for (int at = row.from; at < row.to; at++) {
                double x = Math.abs(row.value(at));
                sums[1] += x * (g * x / (1 + g * x));
            }
        });
        double unit = sums[0] / sample.curvature / sums[1];
        return Constants.LARGEST_ADAPTIVE_STEP * (unit > 0 && Double.isFinite(unit) ? unit : 1);
    }

    /** The power of a round's length by which its step falls, since a longer average has more of its error from the step's bias. */
    double decay() {
        return options.decay > 0 ? options.decay : options.adapts() || options.kernel || options.accelerated ? 0 : 0.5;
    }

    /** The w‖x‖² past which a row would overshoot at a step. */
    double limit(PreconditionedSample sample, Candidate candidate) {
        return options.adapts()
                ? Double.POSITIVE_INFINITY
                : Math.max(sample.leastLimit, 1 / (candidate.step * sample.curvature));
    }

    /** The first of the chains whose largest step is this, or else what the penalty allows. */
    double firstStep(double largest) {
        return Math.scalb(
                options.adapts() ? largest : Math.min(largest, 0.5 / options.l2), 1 - options.richardson.orElse(1));
    }

    /** The rule at a first step. Acceleration lowers its own momentum if that proves unstable, unless it was given. */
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

    /** Whether a stream can go to the self-tuning learner, which has no other rule, average or decay than its own. */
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

    /** Likewise a model that {@link #estimate} returned. */
    void recycle(Models model) {
        if (model.count() > 1) {
            spareModels.add(model);
        }
    }

    /** Weights whose squares overflow have diverged too, as their scores may. */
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
