package dev.lockstep.internal.tune;

import dev.lockstep.internal.base.Exceptions;
import dev.lockstep.internal.base.Heap;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.Capture;
import dev.lockstep.internal.engine.Learner;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.Schema;
import dev.lockstep.internal.engine.Scores;
import dev.lockstep.internal.engine.Settings;
import dev.lockstep.internal.engine.WarmUp;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.engine.rule.Rules;
import dev.lockstep.internal.engine.rule.StandardLoss;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Labels;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.Slope;
import dev.lockstep.sgd.Hashing;
import dev.lockstep.sgd.Loss;
import java.util.function.DoubleConsumer;
import java.util.function.DoubleSupplier;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The learner that needs no step size. The {@link Scaler} scales a row, the {@link Chains} all score and learn it, and the candidate with the lowest {@link
 * RecentLosses} predicts. That <i>leader</i> is also the estimate.
 */
public final class Tuner implements Learner {
    /** The v and u of a feature's chains. */
    public static final int BYTES_A_CLASS = 2 * Chains.COUNT * Double.BYTES;

    private static final int MOST_FEATURES = 1 << 25, MOST_WEIGHTS = 1 << 27;

    /** No sum of weighted losses overflows within these. */
    private static final double LARGEST_LABEL = 1e100, LARGEST_WEIGHT = 1e50;

    /** R² is a mean over about so many rows. */
    private static final double NORM_MEMORY = 1000;

    /** After a start from a model, the steps grow to their full size over so many rows, while the units settle. */
    private static final double RAMP = 256;

    /** The factor by which a running median moves with each row. */
    private static final double MEDIAN_STEP = 1.05;

    private TunerOptions options;
    private int features;
    private Chains chains;
    private Scaler scaler;
    private RecentLosses recent;
    private Labels labels;

    private final RowView view = new RowView();

    /** R², the running mean of w‖z‖² with the intercept's 1; and for the Huber loss, the running median of the errors over δ, or 1 if that is more. */
    private double meanNorm, medianError;

    private final double curvature, delta;

    /** The capture that the steps are carrying on, if any, and the leader and its share of u at the start of that. */
    private @Nullable Capture capture;

    private int frozenLeader;
    private double frozenShare;

    public Tuner(TunerOptions options, int features) {
        this.options = options;
        this.features = Require.within("features", features, 0, MOST_FEATURES);
        if (options.hashing() != null) {
            Require.same("features", features, options.hashing().width(), "the hashing");
        }
        Require.within("the start's features", options.start().models().features(), 0, features);
        long weights = (long) features * options.classes();
        Require.that(
                weights <= MOST_WEIGHTS / 2, "features times classes", weights, "at most 2^26 without a step size");
        Heap.require(
                "a self-tuning optimizer of " + features + " features",
                (double) weights * BYTES_A_CLASS * (options.l1() > 0 ? 1.5 : 1)
                        + 2.0 * features * Units.SIZE * Double.BYTES);
        chains = new Chains(options, features);
        scaler = new Scaler(options, features, chains.layout);
        recent = new RecentLosses(options.loss(), options.classes());
        labels = chains.rule.labels();
        Slope slope = options.loss() instanceof StandardLoss standard ? standard.slope() : null;
        curvature = curvature(slope);
        delta = options.loss() instanceof StandardLoss standard ? standard.delta() : 0;
        reset();
    }

    /**
     * L, the loss's second derivative. The logistic loss's mean of ⅙ serves better than its bound of ¼, and is still stable. Softmax moves two scores apart, which doubles
     * that. The hinge has none, and takes the slope that it loses between the margins −1 and 1.
     */
    private static double curvature(@Nullable Slope slope) {
        return slope == null ? 1.0 / 3 : slope == Slope.LOGISTIC ? 1.0 / 6 : slope == Slope.HINGE ? 0.5 : 1;
    }

    @Override
    public void reset() {
        finishCapture();
        chains.start(options.start());
        scaler.reset();
        recent.reset(options.isWarm() ? Chains.CANDIDATES - 1 : 0);
        meanNorm = 0;
        medianError = 1;
    }

    @Override
    public double predictThenStep(RowView row) {
        RowCheck.labelAndWeight(row, labels);
        RowCheck.sizes(row, LARGEST_LABEL, LARGEST_WEIGHT);
        if (row.weight == 0) {
            return predict(row);
        }
        RowCheck.shape(row, features);
        if (capture != null && capture.advance(row.indices, row.from, row.to)) {
            capture = null;
        }
        scaler.scale(row, true);
        chains.score(scaler.scaled);
        double served = chains.score(recent.leader, 0);
        if (!(Math.abs(served) < Units.LARGEST)) {
            throw Exceptions.divergence(steps() + 1);
        }
        learn(row.label, row.weight);
        return served;
    }

    private void learn(double label, double weight) {
        RowView scaled = scaler.scaled;
        double rows = scaler.rows, norm = scaler.norm + 1, damped = weight * scaler.damping;
        if (rows == 0
                && options.intercept()
                && !options.isWarm()
                && !options.loss().isClassification()) {
            chains.startIntercepts(label);
            chains.score(scaled);
        }
        meanNorm += (damped * norm - meanNorm) / Math.min(NORM_MEMORY, 1 + rows / 4);
        if (delta > 0) {
            boolean above = Math.abs(chains.score(recent.leader, 0) - label) > delta * medianError;
            medianError = above ? medianError * MEDIAN_STEP : Math.max(1, medianError / MEDIAN_STEP);
        }
        double bound = curvature / medianError,
                ramp = options.isWarm() && rows < RAMP ? (rows / RAMP) * (rows / RAMP) : 1,
                mass = chains.iterates.weightSum();

        chains.step(scaled, label, ramp * damped / (Math.max(Double.MIN_NORMAL, meanNorm) * bound), bound * norm);
        recent.judge(
                chains, label, weight, damped, rows + (double) options.start().steps());
        if (options.isPenalised()) {
            chains.layout.penalise(scaled, scaler.penaltyFactors(), Math.min(1 / weight, 1e100), mass);
        }

        // A few rows must not outvote the many that a start stands for.
        if (rows >= RAMP
                ? ((long) rows & 7) == 0
                : 16 * rows >= (double) options.start().steps()) {
            recent.chooseLeader();
        }
        scaler.renew();
    }

    @Override
    public double step(RowView row) {
        int iterate = recent.leader & -2;
        predictThenStep(row);
        return chains.score(iterate, 0);
    }

    @Override
    public double step(int @Nullable [] indices, double[] values, double label) {
        try {
            return step(view.alone(indices, values, null, 0, values.length, label));
        } finally {
            view.release();
        }
    }

    @Override
    public void train(Block rows, int from, int to) {
        try {
            for (int row = from; row < to; row++) {
                predictThenStep(rows.load(row, view));
            }
        } finally {
            view.release();
        }
    }

    @Override
    public double predict(RowView row) {
        RowCheck.shape(row, features);
        scaler.scale(row, false);
        chains.score(scaler.scaled);
        return chains.score(recent.leader, 0);
    }

    @Override
    public void predictAll(RowView row, double[] scores) {
        predict(row);
        for (int c = 0; c < scores.length; c++) {
            scores[c] = chains.score(recent.leader, c);
        }
    }

    @Override
    public void predict(Block rows, int from, int to, double[] scores, int shift, boolean chances) {
        try {
            for (int row = from; row < to; row++) {
                double score = predict(rows.load(row, view));
                scores[row + shift] = chances ? Scores.probability(score) : score;
            }
        } finally {
            view.release();
        }
    }

    /** Adding 0 turns −0, which a sparse model would hold, into 0. */
    private double weight(int j, int candidate, int output, double share) {
        return chains.layout.weight(j, chains.lane(candidate, output), share) * scaler.units.scale(j) + 0.0;
    }

    private double intercept(int candidate, int output) {
        double intercept = chains.intercept(candidate, output), share = chains.share(candidate);
        for (int place = 0; place < scaler.frequent; place++) {
            int j = scaler.columns[place];
            intercept -= weight(j, candidate, output, share) * scaler.units.centre(j);
        }
        return intercept;
    }

    @Override
    public IntToDoubleFunction weights(int output) {
        double share = chains.share(recent.leader);
        return j -> weight(j, recent.leader, output, share);
    }

    @Override
    public double intercept(int output) {
        return intercept(recent.leader, output);
    }

    @Override
    public double copyEstimate(int output, double[] weights) {
        return copy(recent.leader, output, weights);
    }

    @Override
    public double copyIterate(int output, double[] weights) {
        return copy(recent.leader & -2, output, weights);
    }

    private double copy(int candidate, int output, double[] weights) {
        Require.buffer("weights", weights, features, "features");
        double share = chains.share(candidate);
        for (int j = 0; j < features; j++) {
            weights[j] = weight(j, candidate, output, share);
        }
        return intercept(candidate, output);
    }

    /** Any step may change the frequent columns, so they are copied at once. */
    @Override
    public void freeze(Capture started) {
        capture = started;
        frozenLeader = recent.leader;
        frozenShare = chains.share(frozenLeader);
        for (int place = 0; place < scaler.frequent; place++) {
            started.copyEarly(scaler.columns[place]);
        }
    }

    /** The centres come after the classes. */
    @Override
    public boolean addFrozen(int output, int from, int to, double[] weights) {
        boolean finite = true;
        for (int j = from; j < to; j++) {
            weights[j] += output < classes() ? weight(j, frozenLeader, output, frozenShare) : scaler.units.centre(j);
            finite &= Double.isFinite(weights[j]);
        }
        return finite;
    }

    @Override
    public void finishCapture() {
        if (capture != null) {
            capture.finish();
            capture = null;
        }
    }

    @Override
    public Schema schema() {
        double[] centres = options.missingValues()
                ? IntStream.range(0, features).mapToDouble(scaler.units::centre).toArray()
                : null;
        return new Schema(options.hashing(), Rules.nameOf(options.loss()), false, null, centres);
    }

    @Override
    public void restartAverage() {
        finishCapture();
        chains.restartAverage();
    }

    @Override
    public void widen(int newFeatures, int classes) {
        if (newFeatures > features || classes > classes()) {
            finishCapture();
            Tuner wide = new Tuner(options.withClasses(classes), newFeatures).take(this);
            options = wide.options;
            features = wide.features;
            chains = wide.chains;
            scaler = wide.scaler;
            recent = wide.recent;
            labels = wide.labels;
        }
    }

    @Override
    public Learner fork() {
        return copyInto(null);
    }

    @Override
    public Learner copyInto(@Nullable Learner spare) {
        return (spare instanceof Tuner tuner && hasShapeOf(tuner) ? tuner : new Tuner(options, features)).take(this);
    }

    private boolean hasShapeOf(Tuner other) {
        return features == other.features && classes() == other.classes();
    }

    private Tuner take(Tuner from) {
        chains.copy(from.chains, hasShapeOf(from));
        scaler.copy(from.scaler);
        recent.copy(from.recent);
        meanNorm = from.meanNorm;
        medianError = from.medianError;
        return this;
    }

    public void write(DoubleConsumer out) {
        visit(number -> {
            out.accept(number);
            return number;
        });
    }

    public void read(DoubleSupplier in) {
        visit(number -> in.getAsDouble());
    }

    /** Replaces each number of the state, in the checkpoint's order, with what the visitor returns. */
    private void visit(DoubleUnaryOperator visitor) {
        meanNorm = visitor.applyAsDouble(meanNorm);
        medianError = visitor.applyAsDouble(medianError);
        recent.visit(visitor);
        chains.visit(visitor);
        scaler.visit(visitor);
    }

    public boolean warmUp(boolean publishes) {
        return WarmUp.run(
                (width, classes) -> new Tuner(
                        new TunerOptions(
                                options.loss(),
                                options.l1(),
                                options.l2(),
                                options.scaledPenalty(),
                                options.intercept(),
                                options.missingValues(),
                                new Settings.Start(Models.zeros(classes, options.isWarm() ? width : 0), 0),
                                null),
                        width),
                chains.rule,
                features,
                publishes);
    }

    public TunerOptions options() {
        return options;
    }

    public RecentLosses recent() {
        return recent;
    }

    public double leadingStep() {
        return Chains.multiple(recent.leader / 2);
    }

    public boolean leadsByAverage() {
        return recent.leader % 2 == 1;
    }

    @Override
    public int features() {
        return features;
    }

    @Override
    public int classes() {
        return options.classes();
    }

    @Override
    public long steps() {
        return options.start().steps() + (long) scaler.rows;
    }

    @Override
    public Loss loss() {
        return options.loss();
    }

    @Override
    public @Nullable Hashing hashing() {
        return options.hashing();
    }

    @Override
    public RowView view() {
        return view;
    }

    @Override
    public long stepsToFold() {
        return Long.MAX_VALUE - steps();
    }

    /** There is nothing to fold. */
    @Override
    public void fold() {
        finishCapture();
    }

    @Override
    public void setStep(double step, Decay decay) {
        throw new IllegalStateException("this optimizer tunes itself, so it takes no step size");
    }

    @Override
    public void merge(Learner shard) {
        throw new IllegalArgumentException("this optimizer tunes itself; only those with a step size can merge");
    }

    @Override
    public boolean isSuspect() {
        return false;
    }

    @Override
    public Learner requireStable() {
        return this;
    }
}
