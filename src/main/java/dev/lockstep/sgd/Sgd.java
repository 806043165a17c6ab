package dev.lockstep.sgd;

import static java.util.Objects.requireNonNull;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.FixedStep;
import dev.lockstep.internal.engine.Learner;
import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.Predictor;
import dev.lockstep.internal.engine.Scores;
import dev.lockstep.internal.engine.Settings;
import dev.lockstep.internal.engine.rule.AcceleratedRule;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.engine.rule.DualAveraging;
import dev.lockstep.internal.engine.rule.PlainRule;
import dev.lockstep.internal.engine.rule.Richardson;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import dev.lockstep.internal.engine.rule.SoftmaxRule;
import dev.lockstep.internal.engine.rule.StandardLoss;
import dev.lockstep.internal.engine.rule.StepAndPenalty;
import dev.lockstep.internal.format.CheckpointFile;
import dev.lockstep.internal.io.ModelFile;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.DenseRange;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.simd.LossKind;
import dev.lockstep.internal.tune.Tuner;
import dev.lockstep.internal.tune.TunerOptions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * Online averaged SGD on a linear model.
 *
 * <p><b>With no step size it tunes itself.</b> It scales the columns as they come, and runs four chains whose steps
 * cannot blow up. Its estimate is whichever iterate or average has had the lowest loss lately, and its iterate is that
 * chain's. It clamps a value that is far from its column's mean: 12 to 50 standard deviations, as the labels suggest.
 * Its models and snapshots are in the rows' own units, and clamp as it does.
 *
 * <p><b>With a step size γ</b> it never scales. For each row x with label y and weight w it takes the step
 *
 * <pre>z = ⟨θ, x⟩ + b,   g = w·ℓ′(y, z),   θ ← (1 − γλ)θ − γgx,   b ← b − γg</pre>
 *
 * and keeps the {@linkplain Average average} of the iterates, which is the <i>estimate</i>. With {@link Builder#l1} or
 * {@link Builder#adaptive} it takes the steps of dual averaging instead, and with {@link Builder#accelerated} steps
 * with momentum.
 *
 * <p>See {@link Optimizer} for costs and threads; hand other threads a {@link #model} or the {@link #publisher}. A
 * blow-up, in any chain of an extrapolation, throws {@link DivergenceException}, as does every later use until
 * {@link #reset}. A prediction that overflows throws it too, and changes nothing.
 */
public final class Sgd extends Optimizer {

    static {
        Internals.NEW_SGD.share(Sgd::new);
    }

    /** Kept outside the learner, because a publisher's threads read it. */
    private final Loss loss;

    private @Nullable Publisher publisher;

    Sgd(Learner learner) {
        super(learner);
        loss = learner.loss();
    }

    /**
     * Starts building an optimizer for rows of this many features.
     *
     * @throws IllegalArgumentException unless features is from 0 to 2²⁹; dual averaging allows 2²⁸, and several chains
     *     or self-tuning 2²⁵
     */
    public static Builder builder(int features) {
        return new Builder(Require.within("features", features, 0, Engine.MAX_FEATURES), null);
    }

    /** Starts building an optimizer for the rows of a {@link Hasher}. Its models and files record the hashing. */
    public static Builder builder(Hashing hashing) {
        return new Builder(
                Require.within("features", Require.given("hashing", hashing).width(), 0, Engine.MAX_FEATURES), hashing);
    }

    /**
     * Reads what {@link #save(Path)} wrote.
     *
     * @throws ModelFormatException if the file is no checkpoint, is damaged, has a newer format, or needs your own loss
     */
    public static Sgd load(Path path) throws IOException {
        return new Sgd(CheckpointFile.read(ModelFile.read(path), null, CheckpointFile.Kind.SGD));
    }

    /** As {@link #load(Path)}, with the loss it was trained on. A loss of your own is not stored. */
    public static Sgd load(Path path, Loss loss) throws IOException {
        return new Sgd(CheckpointFile.read(ModelFile.read(path), loss, CheckpointFile.Kind.SGD));
    }

    /** As {@link #load(Path)}, from a stream. It reads one checkpoint and no further, and leaves the stream open. */
    public static Sgd load(InputStream in) throws IOException {
        return new Sgd(CheckpointFile.read(ModelFile.read(in), null, CheckpointFile.Kind.SGD));
    }

    /** As {@link #load(Path, Loss)}, from a stream. */
    public static Sgd load(InputStream in, Loss loss) throws IOException {
        return new Sgd(CheckpointFile.read(ModelFile.read(in), loss, CheckpointFile.Kind.SGD));
    }

    /** As {@link #load(Path, Loss)}, for what {@link #toBytes} returned. */
    public static Sgd fromBytes(byte[] bytes, Loss loss) throws ModelFormatException {
        return new Sgd(CheckpointFile.read(bytes, loss, CheckpointFile.Kind.SGD));
    }

    /**
     * Learns from a dense row. Returns z, the iterate's score before the update; {@link #predictThenStep} returns the
     * estimate's.
     */
    public double step(double[] x, double label) {
        return learner.step(null, Require.given("x", x), label);
    }

    /** Learns from a sparse row, whose indices may come in any order and repeat. Returns z. */
    public double step(int[] indices, double[] values, double label) {
        RowCheck.sameLength(indices, values);
        return learner.step(indices, values, label);
    }

    /** Learns from the row in view. Returns z. */
    public double step(Row row) {
        return learner.step(Row.viewOf(row));
    }

    /** Returns the estimate's score of a dense row, and changes nothing. */
    public double predict(double[] x) {
        return predictBare(null, Require.given("x", x));
    }

    /** Returns the estimate's score of a sparse row, and changes nothing. */
    public double predict(int[] indices, double[] values) {
        RowCheck.sameLength(indices, values);
        return predictBare(indices, values);
    }

    /** Returns the estimate's score of the row in view, and changes nothing. */
    public double predict(Row row) {
        return learner.predict(Row.viewOf(row));
    }

    /**
     * As {@link LinearModel#predictInto(Rows, double[])}, by the estimate. It changes nothing. Like every call here,
     * and unlike a model, it refuses an index past the features.
     */
    public void predictInto(Rows rows, double[] scores) {
        predictInto(rows, 0, Internals.of(rows).size(), scores, 0);
    }

    /** The same for the rows {@code from} up to {@code to}, whose scores start at an offset in the buffer. */
    public void predictInto(Rows rows, int from, int to, double[] scores, int offset) {
        Block block = Internals.of(rows);
        learner.predict(block, from, to, scores, Scores.shift(block, from, to, scores, offset), false);
    }

    /**
     * Returns the estimate's probability that the row in view has the label +1, and changes nothing.
     *
     * @throws IllegalStateException unless the loss is logistic
     */
    public double probability(Row row) {
        requireLogistic();
        return Scores.probability(predict(row));
    }

    /** As {@link #predictInto(Rows, double[])}, for each row's {@link #probability}. */
    public void probabilitiesInto(Rows rows, double[] probabilities) {
        probabilitiesInto(rows, 0, Internals.of(rows).size(), probabilities, 0);
    }

    /** As {@link #predictInto(Rows, int, int, double[], int)}, for each row's {@link #probability}. */
    public void probabilitiesInto(Rows rows, int from, int to, double[] probabilities, int offset) {
        requireLogistic();
        Block block = Internals.of(rows);
        int shift = Scores.shift(block, from, to, Require.given("probabilities", probabilities), offset);
        learner.predict(block, from, to, probabilities, shift, true);
    }

    void requireLogistic() {
        if (!(loss instanceof StandardLoss standard && standard.kind() == LossKind.LOGISTIC)) {
            throw new IllegalStateException("probabilities need the logistic loss; this optimizer has " + loss);
        }
    }

    /**
     * Returns the estimate's score of the row and then learns from it, in one sweep fewer than two separate calls take.
     */
    public double predictThenStep(Row row) {
        return learner.predictThenStep(Row.viewOf(row));
    }

    private double predictBare(int @Nullable [] indices, double[] values) {
        try {
            return learner.predict(learner.view().alone(indices, values, null, 0, values.length, 0));
        } finally {
            learner.view().release();
        }
    }

    /**
     * Writes the estimate's weights and returns its intercept, in O(features).
     *
     * @throws IllegalArgumentException unless the buffer has one element for each feature
     */
    public double copyEstimateInto(double[] weights) {
        return learner.requireStable().copyEstimate(0, weights);
    }

    /** As {@link #copyEstimateInto}, for the last iterate, which is that of the γ chain when there are several. */
    public double copyIterateInto(double[] weights) {
        return learner.requireStable().copyIterate(0, weights);
    }

    /** Returns a snapshot of the estimate, in O(features). */
    public LinearModel model() {
        return new LinearModel(learner.requireStable().models().get(0));
    }

    /** Returns this optimizer's one publisher, to hand to the threads that serve. The first call allocates and fills
     * it; make that before {@link #warmUp}. */
    public Publisher publisher() {
        if (publisher == null) {
            publisher = new Publisher(this);
        }
        return publisher;
    }

    /**
     * Continues at another step size, from the same iterate and average. A decay counts the steps that have been taken.
     * Takes O(features), and allocates new weights.
     *
     * @throws IllegalArgumentException if the builder would refuse it beside the other options
     * @throws IllegalStateException if this optimizer {@linkplain #isSelfTuning tunes itself}
     * @throws DivergenceException after a blow-up; {@link #reset} first, or load a checkpoint
     */
    public void setStepSize(StepSize stepSize) {
        learner.setStep(Require.given("stepSize", stepSize).initial(), stepSize.decay);
    }

    /**
     * Returns how it has done lately, for a service to log and to alert on.
     *
     * @throws IllegalStateException if it was given a step size
     */
    public Progress progress() {
        return Progress.of(learner);
    }

    @Override
    public Sgd fork() {
        return new Sgd(learner.fork());
    }

    /** The options of an optimizer. Each has a default, and a bad one throws IllegalArgumentException. */
    public static final class Builder {
        private final int features;
        private final @Nullable Hashing hashing;
        private Loss loss = Loss.logistic();
        private @Nullable StepSize stepSize;
        private double l1, l2;
        private boolean adaptive, accelerated, missingValues;
        private OptionalDouble momentumStep = OptionalDouble.empty();
        private int richardson = 1;
        private @Nullable Average average;
        private boolean intercept = true;
        private Precision precision = Precision.DOUBLE;
        private Predictor start = Model.ZERO;
        private long startStep;

        private Builder(int features, @Nullable Hashing hashing) {
            this.features = features;
            this.hashing = hashing;
        }

        /** Sets the loss; logistic by default. */
        public Builder loss(Loss loss) {
            this.loss = Require.given("loss", loss);
            return this;
        }

        /**
         * Sets the step size. Without one the optimizer tunes itself, which needs a built-in loss, and takes no
         * average, richardson, adaptive steps, acceleration or float precision.
         */
        public Builder stepSize(StepSize stepSize) {
            this.stepSize = Require.given("stepSize", stepSize);
            return this;
        }

        /**
         * Sets λ in the penalty (λ/2)‖θ‖², which excludes the intercept; 0 by default. Plain SGD needs γλ below 1.
         * Without a step size, both penalties apply as if each column that is mostly non-zero were standardised, unless
         * it is 0 or 1.
         */
        public Builder l2(double l2) {
            this.l2 = Require.notNegative("l2", l2);
            return this;
        }

        /**
         * Sets λ in the penalty λ‖θ‖₁, which excludes the intercept and makes weights exactly 0; 0 by default. With
         * {@link #l2} it is the elastic net. Above 0 an optimizer with a step size does dual averaging, always in
         * double. That takes a constant step, and no richardson, start or startStep.
         */
        public Builder l1(double l1) {
            this.l1 = Require.notNegative("l1", l1);
            return this;
        }

        /**
         * Sets whether each feature has a step of its own, γ/(1 + √n) with n the sum of its squared gradients; false by
         * default. That suits rows of rare and common features, and with {@link #l1} it is FTRL-Proximal. It too is
         * dual averaging.
         */
        public Builder adaptive(boolean adaptive) {
            this.adaptive = adaptive;
            return this;
        }

        /**
         * Sets whether to accelerate least squares; false by default. A second sequence q, from the same start, makes
         * step k
         *
         * <pre>q ← q − αkgx,   θ ← (k(θ − γgx) + q)/(k + 1)</pre>
         *
         * That forgets the start far sooner on ill-conditioned rows, and lets in more noise. With R² the mean of w‖x‖²,
         * take γ = 1/(3R²). It needs the squared loss and a constant step, takes no penalty, adaptive steps or
         * richardson, and is always in double.
         */
        public Builder accelerated(boolean accelerated) {
            this.accelerated = accelerated;
            return this;
        }

        /**
         * Fixes α for {@link #accelerated}, whose steps are then exactly those given there. By default α starts at the
         * theory's γ over the number of features, the intercept included, and adapts to outliers, long tails and rare
         * columns. Whenever the errors rise, q restarts from θ with an eighth of α; that takes O(features), at most six
         * times. A row with an unusually large error is also down-weighted, if its step would overshoot.
         */
        public Builder momentumStep(double step) {
            momentumStep = OptionalDouble.of(Require.positive("momentumStep", step));
            return this;
        }

        /**
         * Runs 1, 2 or 3 chains, at γ, 2γ and 4γ, and extrapolates their averages towards γ = 0; 1 by default. This
         * cancels the bias of a constant step on a smooth loss. The largest step must be stable, and its γλ below 1.
         */
        public Builder richardson(int chains) {
            this.richardson = Richardson.check(chains);
            return this;
        }

        /** Sets the average; by default uniform from the start, and linear if {@link #accelerated}. */
        public Builder average(Average average) {
            this.average = Require.given("average", average);
            return this;
        }

        /**
         * Sets whether NaN in a dense row means that the value is missing; false by default, which refuses the row. A
         * missing value counts as its column's running mean, or as 0 without an intercept, in the optimizer's models
         * and snapshots too. It needs a self-tuning optimizer.
         */
        public Builder missingValues(boolean missingValues) {
            this.missingValues = missingValues;
            return this;
        }

        /** Sets whether to fit an intercept; true by default. */
        public Builder intercept(boolean intercept) {
            this.intercept = intercept;
            return this;
        }

        /**
         * Sets the type of the weights that dense rows train; double by default. Dense rows of the other type are
         * converted, which is slower. The average, and the weights of sparse rows or several chains, are always double.
         */
        public Builder precision(Precision precision) {
            this.precision = Require.given("precision", precision);
            return this;
        }

        /** Sets the first iterate; zero by default. It may have fewer features than the optimizer. */
        public Builder start(LinearModel start) {
            this.start = fitting(Require.given("start", start));
            return this;
        }

        private Predictor fitting(LinearModel first) {
            Require.that(first.features() <= features, "the start's features", first.features(), "at most " + features);
            // The optimizer would take the same dense rows, and read them from feature 0.
            Require.that(
                    !first.model.denseRange().equals(new DenseRange(1, features)),
                    "features",
                    features,
                    "one more, for a column 0 before the dense rows that the start reads from feature 1");
            if (hashing != null && first.model.schema.hashing() != null) {
                Require.same("the start's hashing", first.model.schema.hashing(), hashing, "this builder");
            }
            return first.model;
        }

        /** Counts this many steps as already taken, up to 2⁶², for the decay and the average; 0 by default. */
        public Builder startStep(long steps) {
            this.startStep = steps;
            return this;
        }

        /**
         * Returns a new optimizer, with all the memory that its steps will need for rows on the heap. One that tunes
         * itself makes more room if a row has over 32,768 values.
         *
         * @throws IllegalArgumentException if options do not go together
         */
        public Sgd build() {
            if (stepSize == null) {
                Require.that(
                        !SoftmaxLoss.is(loss),
                        "the loss",
                        loss,
                        "one of a single score here; softmax has Sgd.Builder.buildSoftmax");
                return new Sgd(selfTuning(loss, new Models(full(start)), start));
            }
            return new Sgd(create(
                    accelerated ? withMomentum() : new PlainRule(loss, chains(), false), stepSize().decay, start()));
        }

        private Rule withMomentum() {
            AcceleratedRule.check(loss, l2, stepSize().decay.power(), richardson, DualAveraging.of(l1, adaptive));
            double step = stepSize().initial();
            return momentumStep.isPresent()
                    ? AcceleratedRule.of(step, momentumStep.getAsDouble())
                    : AcceleratedRule.byDefault(step, features, intercept);
        }

        /**
         * Returns softmax regression on labels from 0 to {@code classes} − 1. It takes no other loss, no start and no
         * adaptive steps, and l1 only if it tunes itself.
         *
         * @throws IllegalArgumentException unless there are 2 to 10,000 classes; if options do not go together; or if
         *     the heap cannot hold the weights
         */
        public Softmax buildSoftmax(int classes) {
            return softmax(Models.zeros(SoftmaxRule.checkClasses(classes), 0), Model.ZERO);
        }

        /**
         * The same with the classes of a model, which is the first iterate. It may have fewer features than the
         * optimizer.
         */
        public Softmax buildSoftmax(SoftmaxModel first) {
            return softmax(
                    new Models(Require.given("first", first).classes(), c -> full(fitting(first.model(c)))),
                    first.model(0).model);
        }

        private Softmax softmax(Models first, Predictor learnt) {
            boolean implied = loss.equals(Loss.logistic()) || loss.equals(Loss.softmax());
            Require.that(implied, "the loss", loss, "left as it is, for softmax");
            Require.that(
                    start.features == 0 && start.intercept == 0,
                    "the start",
                    "a single model",
                    "a SoftmaxModel, handed to buildSoftmax");
            return new Softmax(
                    stepSize == null
                            ? selfTuning(Loss.softmax(), first, learnt)
                            : create(new SoftmaxRule(first.count(), chains(), false), stepSize.decay, first));
        }

        private Learner selfTuning(Loss tuned, Models first, Predictor learnt) {
            String unless = " unless stepSize is set";
            Require.that(average == null, "the average", String.valueOf(average), "left to the optimizer" + unless);
            Require.that(richardson == 1, "richardson", richardson, "1" + unless);
            Require.that(!adaptive, "adaptive", true, "false" + unless);
            Require.that(!accelerated, "acceleration", "on", "off" + unless);
            Require.that(momentumStep.isEmpty(), "momentumStep", momentumStep.orElse(0), "left out" + unless);
            Require.that(precision == Precision.DOUBLE, "the precision", precision, "DOUBLE" + unless);
            return new Tuner(
                    new TunerOptions(
                            tuned,
                            l1,
                            l2,
                            true,
                            intercept,
                            missingValues,
                            new Settings.Start(first, startStep),
                            TunerOptions.scaleOf(learnt),
                            hashing,
                            List.of()),
                    features);
        }

        private StepSize stepSize() {
            return requireNonNull(stepSize);
        }

        private List<StepAndPenalty> chains() {
            return new StepAndPenalty(stepSize().initial(), l2).doubling(richardson);
        }

        /**
         * Returns a bank of 1 to 16 chains, whose step sizes must decay alike. They share all other options.
         *
         * @throws IllegalStateException if a step size, l2 or richardson was set here as well
         */
        public Bank buildBank(List<Chain> chains) {
            if (stepSize != null || l2 != 0 || richardson != 1) {
                throw new IllegalStateException(
                        "a bank's chains bring their own step size and l2; set neither here, nor richardson");
            }
            Require.within(
                    "the number of chains", Require.given("chains", chains).size(), 1, Rule.MOST_CHAINS);
            StepSize first = chains.get(0).stepSize();
            List<StepAndPenalty> perLane = new ArrayList<>();
            for (Chain chain : chains) {
                StepSize size = chain.stepSize();
                Require.that(size.decay.equals(first.decay), "a step size", size, "of the same decay as " + first);
                perLane.add(new StepAndPenalty(size.initial(), chain.l2()));
            }
            return new Bank(create(new PlainRule(loss, perLane, true), first.decay, start()));
        }

        private Models start() {
            DualAveraging dual = DualAveraging.of(l1, adaptive);
            boolean fromZero = start.intercept == 0 && start.held().allMatch(j -> start.weight(j) == 0);
            Require.that(dual == null || fromZero, "the start", "a model with weights", "zero with " + dual);
            return start.features == 0 && fromZero ? Settings.Start.ZERO.models() : new Models(full(start));
        }

        private static Model full(Predictor model) {
            return model instanceof Model full ? full : new Model(model.toArray(), model.intercept);
        }

        private Learner create(Rule rule, Decay decay, Models first) {
            Require.that(
                    !missingValues,
                    "missingValues",
                    true,
                    "false with a step size, as only a self-tuning optimizer knows the columns' centres");
            Require.that(
                    !accelerated || rule instanceof AcceleratedRule,
                    "acceleration",
                    "on",
                    "off in a bank or a softmax");
            Require.that(accelerated || momentumStep.isEmpty(), "acceleration", "off", "on with a momentumStep");
            Average chosen = Objects.requireNonNullElse(average, accelerated ? Average.linear() : Average.uniform());
            Settings.Start from = new Settings.Start(first, startStep);
            DualAveraging dual = DualAveraging.of(l1, adaptive);
            return new FixedStep(new Engine(
                    new Settings(rule, dual, decay, chosen.averaging, intercept, precision, from, hashing), features));
        }
    }
}
