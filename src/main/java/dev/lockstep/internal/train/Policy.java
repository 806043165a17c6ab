package dev.lockstep.internal.train;

import dev.lockstep.data.Order;
import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Exceptions;
import dev.lockstep.internal.condition.Hessian;
import dev.lockstep.internal.condition.Penalty;
import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.Estimates;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.Settings;
import dev.lockstep.internal.engine.rule.AcceleratedRule;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.engine.rule.Rules;
import dev.lockstep.internal.engine.rule.StepAndPenalty;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The choices that the options leave open, as far as the rows' number and shape settle them. */
final class Policy {
    /** The sample has at most so many rows and values, but eight rows for each feature that the Hessian covers. */
    static final int SAMPLE = 1 << 14, SAMPLE_VALUES = 1 << 21;

    /** A shorter run tells little. */
    static final int LEAST_STEPS = 1 << 12;

    /** Fewer held-out rows judge nothing. */
    static final int FEWEST_JUDGES = 4;

    /** Past so many weights a softmax tries fewer steps, as each has all its classes. */
    static final int MANY_WEIGHTS = 1 << 17;

    private static final int MOST_HELD_OUT = 100_000, FEW_ROWS = 5000, CHEAPLY_WHITENED = 128;

    /** From so many multiplications on, vector sweeps repay the wait for their compiler. */
    private static final double VECTOR_WORK = 0x1p26;

    private static final double ROWS_FOR_A_KERNEL_FEATURE = 32;

    private final Options options;
    private final Source source;
    private final Preparation preparation;
    final boolean streams;

    /** The race may run on several threads. */
    private final Queue<Engine> spares = new ConcurrentLinkedQueue<>();

    private final Queue<Models> spareModels = new ConcurrentLinkedQueue<>();

    Policy(Preparation preparation, Source source) {
        options = preparation.options;
        this.preparation = preparation;
        this.source = source;
        streams = source.size() == Source.UNKNOWN;
    }

    /** Draws by norm bound the rows of a regression, which adaptive steps and a kernel do by themselves. */
    Order order() {
        Order usual =
                options.loss.isClassification() || options.adapts() || options.kernel ? Order.SHUFFLE : Order.NORM;
        return streams ? Order.GIVEN : Objects.requireNonNullElse(options.order, usual);
    }

    double shardSize() {
        return (double) source.size() / source.shards();
    }

    /** With a given step: enough for 10⁷ steps, or a tenth of that on a kernel's long rows; or, as a remote shard must forget the start by itself, 1.5 million on each. */
    int plannedPasses() {
        double wanted = source.isRemote() ? 1.5e6 / shardSize() : (options.kernel ? 1e6 : 1e7) / (double) source.size();
        int usual = (int) (source.isRemote() ? Math.max(2, Math.min(100, wanted)) : Math.max(5, Math.min(50, wanted)));
        return options.passes.orElse(streams || options.automatic ? 1 : usual);
    }

    /** Of an automatic run. */
    int mostPasses() {
        long most = options.kernel ? Math.max(16, (1 << 19) / source.size()) : Math.max(64, (1 << 23) / source.size());
        return options.passes.orElse((int) most);
    }

    /** The second half of a shard's steps. A stream's is not known, and the linear average forgets the start without it. That is also acceleration's own, and suits a kernel's few passes. */
    Averaging averaging(double steps) {
        boolean linear = streams || options.accelerated || options.kernel;
        long half = linear || source.isRemote() ? 0 : (long) steps / 2;
        Averaging chosen = new Averaging(linear ? Averaging.Kind.LINEAR : Averaging.Kind.UNIFORM, 1, half);
        return Objects.requireNonNullElse(options.average, chosen);
    }

    /** The number of rows; or of those outside the commonest class, for each other class. */
    double evidence(Block sample) {
        if (options.isSoftmax()) {
            double[] weights = new double[preparation.classes.outputs()];
            sample.forEach(row -> weights[(int) row.label] += row.weight);
            DoubleSummaryStatistics of = Arrays.stream(weights).summaryStatistics();
            return (1 - of.getMax() / of.getSum()) * (double) source.size() / (weights.length - 1);
        }
        double positive = 0, all = 0;
        for (int i = 0; i < sample.size(); i++) {
            positive += sample.labels[i] > 0 ? sample.weight(i) : 0;
            all += sample.weight(i);
        }
        double share = options.loss.isClassification() ? Math.min(positive, all - positive) / all : 1;
        return share * (double) source.size();
    }

    boolean hasManyWeights() {
        return options.isSoftmax()
                && (long) preparation.classes.outputs() * source.statistics().used() > MANY_WEIGHTS;
    }

    boolean isScarce(double evidence) {
        return evidence < 5.0 * source.statistics().used();
    }

    /** Whether the optimum is likely to do badly on new rows. A wide table has rare columns, however many its rows.  */
    boolean wouldOverfit(double evidence) {
        if (options.kernel) {
            return options.penalty().isNone() && evidence < ROWS_FOR_A_KERNEL_FEATURE * preparation.width();
        }
        // Among many classes some pairs are separable long before all are, and their optimum is a long way off.
        boolean dear = options.isSoftmax() && source.statistics().used() > CHEAPLY_WHITENED;
        return options.penalty().isNone()
                && (source.statistics().used() > Hessian.NARROW || isScarce(dear ? evidence / 4 : evidence));
    }

    Sampling sampling() {
        double rows = (double) source.size(), share = Math.min(rows < FEW_ROWS ? 0.2 : 0.1, MOST_HELD_OUT / rows);
        ColumnStatistics statistics = source.statistics();
        int size = (int) Math.max(8 * Hessian.covers(statistics.used()), SAMPLE_VALUES / statistics.rowLength());
        return new Sampling(Math.min(SAMPLE, size), share, options.seed);
    }

    Arrangement arrangement(Scaling map, int width, double heldShare, int passes) {
        boolean mayBeDense = options.isSoftmax() || (double) source.size() * width * passes >= VECTOR_WORK;
        return new Arrangement(options, map, preparation.kernel, width, heldShare, mayBeDense);
    }

    /** Refuses at once a softmax that would run out of heap. A stream sees to that as it grows. */
    void requireRoom(int features) {
        if (options.isSoftmax()) {
            int engines = source.isRemote() ? 3 : source.shards() + (source.shards() > 1 ? 1 : 0);
            int models = options.step.isPresent() ? 0 : Race.MOST_KEPT;
            preparation.requireRoom(features, engines, options.richardson.orElse(1), models);
        }
    }

    /** Chains that double from this step on; or one that is accelerated, with α the step times a momentum above 0. */
    Rule chains(double step, double momentum) {
        if (options.accelerated && momentum > 0) {
            return AcceleratedRule.of(step, options.momentumStep.orElse(step * momentum));
        }
        return Rules.of(
                options.loss,
                preparation.classes.outputs(),
                new StepAndPenalty(step, options.l2).doubling(options.richardson.orElse(1)),
                false);
    }

    /** An engine for a stretch of the automatic run. */
    Engine engine(double largestStep, double momentum, Averaging averaging, boolean intercept, Models start) {
        return engine(chains(firstOf(largestStep), momentum), 0, averaging, intercept, start);
    }

    Engine engine(Rule rule, double decay, Averaging averaging, boolean intercept, Models start) {
        Settings.Start from = new Settings.Start(start, 0);
        Settings settings = new Settings(
                rule,
                options.dual(),
                new Decay(decay, 1),
                averaging,
                intercept,
                options.kernel ? Precision.DOUBLE : options.precision,
                from,
                null);
        return new Engine(settings, start.features(), spares.poll());
    }

    /** Takes back an engine that no one will use again. Fresh pages for a large softmax cost more than a pass. */
    void recycle(Engine engine) {
        if (options.isSoftmax()) {
            spares.add(engine);
        }
    }

    /** Likewise a model that {@link #estimateInSpare} returned. */
    void recycle(Models model) {
        if (options.isSoftmax()) {
            spareModels.add(model);
        }
    }

    Models estimateInSpare(Engine engine) {
        return checked(Estimates.models(engine, 0, spareModels.poll()), engine);
    }

    static Models estimate(Engine engine) {
        return estimate(engine, 0);
    }

    static Models estimate(Engine engine, int chain) {
        return checked(Estimates.models(engine, chain), engine);
    }

    /** Weights whose squares overflow have diverged too, as their scores may. */
    private static Models checked(Models model, Engine engine) {
        if (!Double.isFinite(new Penalty(0, 1).of(model))) {
            throw Exceptions.divergence(engine.steps());
        }
        return model;
    }

    /** The first step of chains whose largest is this, or else what the penalty allows. */
    double firstOf(double largest) {
        return Math.scalb(Math.min(largest, 0.5 / options.l2), 1 - options.richardson.orElse(1));
    }
}
