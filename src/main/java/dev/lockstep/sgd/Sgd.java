package dev.lockstep.sgd;

import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.Require;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Online averaged SGD on a linear model. For each row x with label y and weight w it takes the step
 *
 * <pre>z = ⟨θ, x⟩ + b,   g = w·ℓ′(y, z),   θ ← (1 − γλ)θ − γgx,   b ← b − γg</pre>
 *
 * and keeps the {@linkplain Average average} of the iterates, which is the <i>estimate</i>.
 *
 * <p>A step or prediction takes O(features) on a dense row and O(entries) on a sparse one. Only {@link #model}, {@link #warmUp} and
 * {@link #widen} allocate, and no caller's array is kept after a call. One thread at a time may use an instance,
 * predictions included; hand other threads a {@link #model}.
 *
 * <p>A row that breaks a rule throws {@link RefusedRowException} and changes nothing. Overflow throws
 * {@link DivergenceException}, as does every later use until {@link #reset}.
 */
public final class Sgd {
    /** The most features. Each takes up to 48 bytes. */
    public static final int MAX_FEATURES = 1 << 29;

    private final double[] mix = {1};
    private Engine engine;

    private Sgd(Engine engine) {
        this.engine = engine;
    }

    /**
     * Starts building an optimizer for rows of so many features.
     *
     * @throws IllegalArgumentException unless features is from 0 to {@link #MAX_FEATURES}
     */
    public static Builder builder(int features) {
        return new Builder(checkFeatures(features, 0));
    }

    private static int checkFeatures(int features, int least) {
        Require.that(
                features >= least && features <= MAX_FEATURES,
                "features",
                features,
                "from " + least + " to " + MAX_FEATURES);
        return features;
    }

    /** Learns from a dense row. Returns z, the iterate's score before the update. */
    public double step(double[] x, double label) {
        return engine.step(RowRules.ALONE, null, x, 0, x.length, label, 1);
    }

    /** Learns from a sparse row, whose indices may come in any order and repeat. Returns z. */
    public double step(int[] indices, double[] values, double label) {
        RowRules.checkSameLength(indices, values);
        return engine.step(RowRules.ALONE, indices, values, 0, values.length, label, 1);
    }

    /** Learns from the row in view. Returns z. */
    public double step(Row row) {
        return engine.step(RowRules.ALONE, row.indices, row.values, row.from, row.to, row.label, row.weight);
    }

    /** Learns from all the rows in order: the iterates of single steps to rounding, faster. */
    public void train(Rows rows) {
        engine.train(rows, 0, rows.size());
    }

    /**
     * Learns from the rows {@code from} up to {@code to}.
     *
     * @throws IndexOutOfBoundsException if that is no range of the rows
     */
    public void train(Rows rows, int from, int to) {
        engine.train(rows, from, to);
    }

    /** Returns the estimate's score of a dense row, and changes nothing. */
    public double predict(double[] x) {
        return engine.predict(null, x, 0, x.length, mix);
    }

    /** Returns the estimate's score of a sparse row, and changes nothing. */
    public double predict(int[] indices, double[] values) {
        RowRules.checkSameLength(indices, values);
        return engine.predict(indices, values, 0, values.length, mix);
    }

    /** Returns the estimate's score of the row in view, and changes nothing. */
    public double predict(Row row) {
        return engine.predict(row.indices, row.values, row.from, row.to, mix);
    }

    /** Returns the estimate's score of the row and then learns from it, with one sweep fewer than the two calls. */
    public double predictThenStep(Row row) {
        return engine.predictThenStep(row, mix);
    }

    /**
     * Writes the estimate's weights and returns its intercept, in O(features).
     *
     * @throws IllegalArgumentException unless the buffer has one element for each feature
     */
    public double copyEstimateInto(double[] weights) {
        return engine.copyEstimate(mix, weights);
    }

    /** As {@link #copyEstimateInto}, for the last iterate. */
    public double copyIterateInto(double[] weights) {
        return engine.copyIterate(0, weights);
    }

    /** Returns a snapshot of the estimate, in O(features). */
    public LinearModel model() {
        double[] weights = new double[features()];
        return new LinearModel(weights, copyEstimateInto(weights));
    }

    /** Returns the number of features. */
    public int features() {
        return engine.features;
    }

    /** Returns the number of steps taken. Refused rows and rows of weight 0 do not count. */
    public long steps() {
        return engine.schedule.steps;
    }

    /**
     * Returns how many more steps are sure to pass without a {@linkplain #fold fold}, as long as rows keep their kind.
     * It is astronomically large when nothing calls for one.
     */
    public long stepsUntilFold() {
        return engine.schedule.stepsToFold() - 1;
    }

    /**
     * Settles the lazily kept L2 and average into the weights, in O(features); the results change only by rounding. A
     * step does this unasked about every 8/(γλ) steps, every 177/(1 − forget) for the exponential average, more often
     * on float weights, and when rows change between dense and sparse. Call it early to choose the moment.
     */
    public void fold() {
        engine.requireLive();
        engine.fold();
    }

    /**
     * Gets the JIT to compile this optimizer's steps, on a scratch copy and made-up rows; this one does not change.
     * Until that has happened, steps allocate and are many times slower. Takes a few seconds, and gives up after 20.
     *
     * @return whether the steps had stopped allocating
     */
    public boolean warmUp() {
        return Rehearsal.run(engine, mix);
    }

    /** Forgets the average, which starts again with the next iterate. Takes O(features). */
    public void restartAverage() {
        engine.restartAverage();
    }

    /** Returns to the state that {@link Builder#build} gave, at the present width. Takes O(features). */
    public void reset() {
        engine.reset();
    }

    /**
     * Grows to more features, as if the new ones had been zero in every row so far. Allocates new weights.
     *
     * @throws IllegalArgumentException if that is fewer features than now, or more than {@link #MAX_FEATURES}
     */
    public void widen(int features) {
        if (checkFeatures(features, features()) > features()) {
            engine = engine.widened(features);
        }
    }

    /** The options of an optimizer. Only the step size has no default. A bad one throws IllegalArgumentException. */
    public static final class Builder {
        private final int features;
        private Loss loss = Loss.logistic();
        private @Nullable StepSize stepSize;
        private double l2;
        private Average average = Average.uniform();
        private boolean intercept = true;
        private Precision precision = Precision.DOUBLE;
        private @Nullable LinearModel start;
        private long startStep;

        private Builder(int features) {
            this.features = features;
        }

        /** Sets the loss; logistic by default. */
        public Builder loss(Loss loss) {
            this.loss = Objects.requireNonNull(loss, "loss");
            return this;
        }

        /** Sets the step size. */
        public Builder stepSize(StepSize stepSize) {
            this.stepSize = Objects.requireNonNull(stepSize, "stepSize");
            return this;
        }

        /** Sets λ in the penalty (λ/2)‖θ‖², which spares the intercept; 0 by default. γλ must stay below 1. */
        public Builder l2(double l2) {
            this.l2 = Require.notNegative("l2", l2);
            return this;
        }

        /** Sets the average; uniform from the start by default. */
        public Builder average(Average average) {
            this.average = Objects.requireNonNull(average, "average");
            return this;
        }

        /** Sets whether to fit an intercept; true by default. */
        public Builder intercept(boolean intercept) {
            this.intercept = intercept;
            return this;
        }

        /**
         * Sets the type of the weights that dense rows train; double by default. Dense rows of the other type are
         * converted, which is slower. The average, and the weights that sparse rows train, are always double.
         */
        public Builder precision(Precision precision) {
            this.precision = Objects.requireNonNull(precision, "precision");
            return this;
        }

        /** Sets the first iterate; zero by default. It may have fewer features than the optimizer. */
        public Builder start(LinearModel start) {
            Require.that(start.features() <= features, "the start's features", start.features(), "at most " + features);
            this.start = start;
            return this;
        }

        /** Counts so many steps as already taken, for the decay and the average; 0 by default. */
        public Builder startStep(long steps) {
            Require.that(steps >= 0 && steps <= 1L << 62, "startStep", steps, "from 0 to 2^62");
            this.startStep = steps;
            return this;
        }

        /**
         * Returns a new optimizer, with all the memory it will need.
         *
         * @throws IllegalStateException if no step size was set
         */
        public Sgd build() {
            if (stepSize == null) {
                throw new IllegalStateException("set a step size, such as StepSize.constant(0.01)");
            }
            List<Settings.Chain> chains = List.of(new Settings.Chain(stepSize.initial, l2));
            Settings settings = new Settings(loss, stepSize, chains, average, intercept, precision, start, startStep);
            return new Sgd(Engine.create(settings, features));
        }
    }
}
