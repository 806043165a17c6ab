package dev.lockstep.fit;

import dev.lockstep.data.Order;
import dev.lockstep.data.Precision;
import dev.lockstep.data.RowSource;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.engine.rule.Richardson;
import dev.lockstep.internal.rows.Fourier;
import dev.lockstep.internal.train.Options;
import dev.lockstep.internal.train.Preparation;
import dev.lockstep.internal.train.StreamSource;
import dev.lockstep.internal.train.Streaming;
import dev.lockstep.internal.train.Training;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.Loss;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.concurrent.Executor;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Trains on a whole data set: scales its columns, chooses what was left open, and makes the passes. The result depends
 * on the rows, the options and the seed, never on timing, and on the storage only by rounding.
 *
 * <p>A problem is <i>narrow</i> if it has at most 1,200 weights, no RBF features, and a loss with a second derivative.
 * Unless the step is given, Newton's method then takes it to its optimum.
 *
 * <p>Each setter changes this trainer and returns it; a bad value throws {@link IllegalArgumentException}. Threads may
 * train with one instance while none calls a setter.
 */
public final class Trainer {
    private final Options options;
    private final @Nullable Fit earlier;
    private boolean orderWasSet, momentumWasSet;

    private Trainer(Options options, @Nullable Fit earlier) {
        this.options = options;
        this.earlier = earlier;
    }

    /** Returns a trainer for any loss. A classification loss must treat the classes alike: ℓ(y, z) = ℓ(−y, −z). */
    public static Trainer of(Loss loss) {
        return new Trainer(new Options(Require.given("loss", loss)), null);
    }

    /**
     * Returns a trainer that continues from a fit, with its scaling, labels and class weights. The earlier rows count
     * by their number, and what the fit chose is chosen again. A logistic fit that meets a new label becomes a softmax,
     * unless {@link #positiveLabel} was set.
     *
     * <p>Both step sizes, passes, order, seed, threads, class weights, intervals, progress and trace may be set anew,
     * and {@code l2(0)} removes a ridge that was chosen. Any other setter accepts only the value that the fit has.
     *
     * @throws IllegalArgumentException if the fit has no state
     */
    public static Trainer resuming(Fit fit) {
        Require.given("fit", fit).outcome.resumable();
        Options options = fit.outcome.options().copy();
        options.passes = OptionalInt.empty();
        options.inherited = !options.automatic;
        options.intervals = false;
        options.takesMoreClasses = options.loss.equals(Loss.logistic());
        return new Trainer(options, fit)
                .threads(1, Runnable::run)
                .progress(share -> {})
                .trace(false);
    }

    private <T> T unchanged(String name, T value, Function<Fit, Object> settled) {
        if (earlier != null) {
            Require.same(name, value, settled.apply(earlier), "the model that is resumed");
        }
        return value;
    }

    /** Returns a trainer for logistic regression. */
    public static Trainer logistic() {
        return of(Loss.logistic());
    }

    /**
     * Returns a trainer for softmax regression on 2 to 10,000 classes. Their labels are any whole numbers; it refuses
     * fractions, and labels of which most occur only once, as those are measurements. It takes no positive label, no l1
     * and no adaptive steps. A stream or a resumed run may bring new classes. Training that the heap cannot hold is
     * refused before it starts.
     */
    public static Trainer softmax() {
        return of(Loss.softmax());
    }

    /**
     * Returns a trainer for {@link #logistic} regression if there are two labels or a positive one is set, and
     * otherwise for {@link #softmax}. A stream switches when its third label appears.
     */
    public static Trainer classifier() {
        Trainer trainer = logistic();
        trainer.options.takesMoreClasses = true;
        return trainer;
    }

    /**
     * Sets the first step size γ, for the scaled features. A given step runs that SGD and nothing else. By default the
     * trainer chooses it, and may also precondition the rows and end with Newton's method.
     */
    public Trainer step(double step) {
        options.step = OptionalDouble.of(Require.positive("step", step));
        options.automatic = options.inherited = false;
        return this;
    }

    /** Leaves the step to be chosen, as it is by default. A resumed run then chooses it anew. */
    public Trainer chooseStep() {
        options.step = OptionalDouble.empty();
        options.automatic = options.inherited = false;
        return this;
    }

    /** Sets the number of chains to extrapolate from: 1, 2 or 3. By default it is 1. */
    public Trainer richardson(int chains) {
        options.richardson = OptionalInt.of(unchanged("richardson", Richardson.check(chains), Fit::richardson));
        return this;
    }

    /**
     * Sets α, from 0 to 1, in the step γ·k^(−α); 0 by default. A chosen step decays by this exponent from one round of
     * passes to the next.
     */
    public Trainer decay(double decay) {
        options.decay = unchanged("decay", new Decay(decay, 1).power(), fit -> fit.outcome.options().decay);
        return this;
    }

    /**
     * Sets λ in the penalty (λ/2)‖θ‖² on the scaled weights. By default it is {@linkplain Fit#l2 chosen} for a
     * {@linkplain Trainer narrow} problem with no step, l1 or intervals, unless that is a regression with over two rows
     * for each column. Otherwise it is 0.
     */
    public Trainer l2(double l2) {
        Require.notNegative("l2", l2);
        options.l2 = unchanged("l2", l2 + 0.0, fit -> l2 == 0 ? fit.outcome.options().l2 : fit.l2());
        options.l2Given = true;
        return this;
    }

    /**
     * Sets λ in the penalty λ‖θ‖₁ on the scaled weights, which makes many of them exactly 0; 0 by default. With
     * {@link #l2} it is the elastic net. It takes no decay and no richardson.
     */
    public Trainer l1(double l1) {
        options.l1 = unchanged("l1", Require.notNegative("l1", l1) + 0.0, fit -> fit.outcome.options().l1);
        return this;
    }

    /**
     * Sets whether each feature has a {@linkplain dev.lockstep.sgd.Sgd.Builder#adaptive step of its own}; by default
     * only where the step is chosen for an {@link #l1} penalty. It takes no decay and no richardson.
     */
    public Trainer adaptive(boolean adaptive) {
        options.adaptive = Optional.of(unchanged("adaptive", adaptive, Fit::adaptive));
        return this;
    }

    /**
     * Sets whether to {@linkplain dev.lockstep.sgd.Sgd.Builder#accelerated accelerate} least squares; false by default.
     * A step that is chosen is chosen together with its momentum step. It takes no penalty, decay, adaptive steps or
     * richardson.
     */
    public Trainer accelerated(boolean accelerated) {
        unchanged(
                "acceleration",
                accelerated ? "on" : "off",
                fit -> fit.momentumStep().isPresent() ? "on" : "off");
        options.accelerated = accelerated;
        return this;
    }

    /**
     * Fixes acceleration's α, beside a given {@link #step}. By default it
     * {@linkplain dev.lockstep.sgd.Sgd.Builder#momentumStep adapts}.
     */
    public Trainer momentumStep(double step) {
        options.momentumStep = OptionalDouble.of(Require.positive("momentumStep", step));
        momentumWasSet = true;
        options.automatic = options.inherited = false;
        return this;
    }

    /**
     * Sets whether to train on the {@linkplain dev.lockstep.sgd.RbfMap RBF features} of the scaled rows; false by
     * default. They are computed on demand, always in double, and a step or a penalty applies to their weights.
     */
    public Trainer rbfKernel(boolean kernel) {
        unchanged("the kernel", kernel ? "rbf" : "none", fit -> fit.featureMap().isPresent() ? "rbf" : "none");
        options.kernel = kernel;
        return this;
    }

    /** Sets the number of RBF features, up to 2²⁰; 1,024 by default. */
    public Trainer kernelFeatures(int features) {
        options.kernelFeatures = OptionalInt.of(unchanged(
                "the number of kernel features",
                Fourier.checkFeatures(features),
                fit -> fit.outcome.options().kernelFeatures.orElse(0)));
        return this;
    }

    /** Sets the RBF bandwidth, as a distance between scaled rows. By default it is chosen on a sample. */
    public Trainer bandwidth(double bandwidth) {
        options.bandwidth = OptionalDouble.of(unchanged(
                "the bandwidth",
                Require.positive("the bandwidth", bandwidth),
                fit -> fit.outcome.options().bandwidth.orElse(0)));
        return this;
    }

    /**
     * Sets whether to find {@linkplain Fit#interval confidence intervals}; false by default. They need the squared,
     * logistic, softmax or Huber loss, no penalty and no RBF features. The columns in use, times one less than the
     * classes, may be at most 4,096. Newton's method then takes the model the rest of the way to the optimum of this
     * run's rows. That reads a stream once more, or a few times if training had not come near.
     */
    public Trainer intervals(boolean intervals) {
        options.intervals = intervals;
        return this;
    }

    /**
     * Sets the number of SGD's passes, which Newton's method or L-BFGS may follow unless the step is given. By default
     * it is as many as the rows need; 5 to 50 if the step is set; and 1 for a stream.
     */
    public Trainer passes(int passes) {
        Require.that(passes > 0, "passes", passes, "1 or more");
        options.passes = OptionalInt.of(passes);
        return this;
    }

    /**
     * Sets the order; by default {@code SHUFFLE} for classification, adaptive steps or RBF features, and otherwise
     * {@code NORM}.
     */
    public Trainer order(Order order) {
        options.order = Require.given("order", order);
        orderWasSet = true;
        return this;
    }

    /**
     * Sets the average; by default the uniform one over the second half of the steps, and the linear one for a stream,
     * acceleration or RBF features.
     */
    public Trainer average(Average average) {
        unchanged("the average", Internals.of(average).toString(), fit -> fit.outcome.findings().average);
        options.average = Internals.of(average);
        return this;
    }

    /** Sets whether to scale the columns; true by default. The model comes back in the rows' own units either way. */
    public Trainer scale(boolean scale) {
        options.scale = unchanged("scale", scale, fit -> fit.outcome.options().scale);
        return this;
    }

    /** Sets whether to fit an intercept; true by default. */
    public Trainer intercept(boolean intercept) {
        options.intercept = unchanged("intercept", intercept, fit -> fit.outcome.options().intercept);
        return this;
    }

    /** Sets the positive class, against all others. By default there must be two labels, and it is the larger. */
    public Trainer positiveLabel(double label) {
        Require.that(Double.isFinite(label), "the positive label", label, "finite");
        options.positive = OptionalDouble.of(unchanged(
                "the positive label", label + 0.0, fit -> fit.positiveLabel().orElse(Double.NaN)));
        return this;
    }

    /**
     * Sets a factor on the weight of each class's rows, by its label. The key NaN stands for all labels that are not
     * named, which otherwise have 1. A fit keeps the factors for the runs that resume it, and warns of a label that no
     * row has.
     */
    public Trainer classWeights(Map<Double, Double> weights) {
        Map<Double, Double> checked = new HashMap<>();
        Require.given("weights", weights)
                .forEach((label, weight) ->
                        checked.put(label + 0.0, Require.positive("the weight of class " + label, weight)));
        options.classWeights = Map.copyOf(checked);
        return this;
    }

    /** Sets the type in which the scaled rows are held; double by default. */
    public Trainer precision(Precision precision) {
        options.precision =
                unchanged("precision", Require.given("precision", precision), fit -> fit.outcome.options().precision);
        return this;
    }

    /** Sets the seed of all random choices; 0 by default. */
    public Trainer seed(long seed) {
        options.seed = seed;
        return this;
    }

    /**
     * Splits the rows at random into this many shards, which train at once on the executor and are merged between
     * passes. The result depends on their number, not on the executor. A decay or an average's first step counts one
     * shard's steps. The default, 1, is the sequential algorithm on the calling thread.
     */
    public Trainer threads(int threads, Executor executor) {
        Require.given("executor", executor);
        options.threads = Require.threads(threads);
        options.executor = executor;
        return this;
    }

    /**
     * Sets a listener, which gets the approximate share of the work that is done. It runs on the calling thread,
     * between passes.
     */
    public Trainer progress(DoubleConsumer listener) {
        options.progress = Require.given("listener", listener);
        return this;
    }

    /**
     * Sets whether to record the {@linkplain Fit#curve loss during the run}, which costs a pass for each point; false
     * by default.
     */
    public Trainer trace(boolean trace) {
        options.trace = trace;
        return this;
    }

    /**
     * Trains on a scaled copy of the rows, in O(entries) a pass.
     *
     * @throws dev.lockstep.sgd.RefusedRowException if a row is invalid
     * @throws RefusedLabelException if the labels do not suit the loss
     * @throws dev.lockstep.sgd.DivergenceException if the step is too large
     */
    public Fit train(Rows rows) {
        return new Fit(Training.inMemory(preparation(), Internals.of(rows)));
    }

    /**
     * Trains on rows as they come, in memory that does not grow with their number. The first block, of a thousand rows
     * or more, sets the scaling, which is refitted if the columns shift greatly. A stream that ends with that block is
     * trained as in memory. With no step, the self-tuning optimizer learns the rows on one thread, if the other options
     * allow it. A random tenth of the rows, but at most 50,000, is held out to choose among its averages and to give
     * {@link Fit#heldOut}. The rows should be in random order; {@link Fit#warnings} says if they are not.
     *
     * @throws IllegalArgumentException as {@link #train} does, if an order other than {@code GIVEN} was set, or if the
     *     passes bring different numbers of rows
     * @throws dev.lockstep.sgd.DivergenceException if the step is too large
     */
    public Fit stream(RowSource source) throws IOException {
        Require.given("source", source);
        Order order = orderWasSet ? Objects.requireNonNull(options.order) : Order.GIVEN;
        Require.that(order == Order.GIVEN, "the order", order, "GIVEN, as a stream cannot be reordered");
        StreamSource.Blocks blocks = sink -> source.forEachBlock(rows -> sink.accept(Internals.of(rows)));
        return new Fit(Streaming.run(this::preparation, blocks));
    }

    private Preparation preparation() {
        Options copy = options.copy();
        if (copy.automatic) {
            copy.step = OptionalDouble.empty();
            copy.automatic = false;
        }
        if (earlier != null && !momentumWasSet && !copy.step.equals(earlier.outcome.options().step)) {
            copy.momentumStep = OptionalDouble.empty();
        }
        return new Preparation(copy, earlier == null ? null : earlier.outcome);
    }
}
