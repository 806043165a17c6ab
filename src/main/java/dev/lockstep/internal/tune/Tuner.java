package dev.lockstep.internal.tune;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.Bounds;
import dev.lockstep.internal.engine.Capture;
import dev.lockstep.internal.engine.Learner;
import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.Schema;
import dev.lockstep.internal.engine.Scores;
import dev.lockstep.internal.engine.WarmUp;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.engine.rule.Rules;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.sgd.Hashing;
import dev.lockstep.sgd.Loss;
import java.util.function.DoubleConsumer;
import java.util.function.DoubleSupplier;
import java.util.function.IntToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The learner that needs no step size. The {@link Scaler} scales a row, the {@link Chains} all score and learn it, and the candidate with the lowest {@link
 * RecentLosses} predicts. That <i>leader</i> is also the estimate.
 */
public final class Tuner implements Learner {
    /** The bytes of v and u in all chains, for one feature and class. */
    public static final int BYTES_A_CLASS = Chains.BYTES_A_CLASS;

    public static final int CHAINS = Chains.COUNT;

    private TunerState state;
    private final RowView view = new RowView();

    /** The capture in progress, if any. The fields below are the leader, its share of u and the clamp when it began. */
    private @Nullable Capture capture;

    private int frozenLeader;
    private double frozenShare, frozenClamp;

    public Tuner(TunerOptions options, int features) {
        state = new TunerState(options, features);
    }

    @Override
    public void reset() {
        finishCapture();
        state.reset();
    }

    @Override
    public double predictThenStep(RowView row) {
        if (capture != null && capture.advance(row.indices, row.from, row.to)) {
            capture = null;
        }
        return state.predictThenStep(row);
    }

    @Override
    public double step(RowView row) {
        int iterate = Chains.iterateOf(state.recent.leader);
        predictThenStep(row);
        return state.chains.score(iterate, 0);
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
        return state.predict(row, false);
    }

    @Override
    public void predictAll(RowView row, double[] scores) {
        predict(row);
        for (int c = 0; c < scores.length; c++) {
            scores[c] = state.chains.score(state.recent.leader, c);
        }
    }

    @Override
    public void predict(Block rows, int from, int to, double[] scores, int shift, boolean probabilities) {
        try {
            for (int row = from; row < to; row++) {
                double score = predict(rows.load(row, view));
                scores[row + shift] = probabilities ? Scores.probability(score) : score;
            }
        } finally {
            view.release();
        }
    }

    @Override
    public IntToDoubleFunction weights(int output) {
        double share = state.chains.share(state.recent.leader);
        return j -> state.weight(j, state.recent.leader, output, share);
    }

    @Override
    public double intercept(int output) {
        return state.intercept(state.recent.leader, output);
    }

    @Override
    public double onZeros(int output) {
        Scaler scaler = state.scaler;
        double sum = 0, share = state.chains.share(state.recent.leader);
        for (int place = 0; place < scaler.frequent; place++) {
            int j = scaler.columns[place];
            double centre = scaler.units.centre(j);
            sum += state.weight(j, state.recent.leader, output, share)
                    * (centre - Clamp.bounded(centre, scaler.radius(j, scaler.clamp.multiple)));
        }
        return sum;
    }

    @Override
    public double copyEstimate(int output, double[] weights) {
        return copy(state.recent.leader, output, weights);
    }

    @Override
    public double copyIterate(int output, double[] weights) {
        return copy(Chains.iterateOf(state.recent.leader), output, weights);
    }

    private double copy(int candidate, int output, double[] weights) {
        Require.buffer("weights", weights, state.features, "features");
        double share = state.chains.share(candidate);
        for (int j = 0; j < state.features; j++) {
            weights[j] = state.weight(j, candidate, output, share);
        }
        return state.intercept(candidate, output);
    }

    /** Any step may change the frequent columns, so they are copied at once. */
    @Override
    public void freeze(Capture started) {
        capture = started;
        frozenClamp = state.scaler.clamp.multiple;
        frozenLeader = state.recent.leader;
        frozenShare = state.chains.share(frozenLeader);
        for (int place = 0; place < state.scaler.frequent; place++) {
            started.copyEarly(state.scaler.columns[place]);
        }
    }

    @Override
    public boolean copyFrozen(int from, int to, double[][] outputs, double[] ranges) {
        boolean finite = true;
        for (int j = from; j < to; j++) {
            for (int output = 0; output < outputs.length; output++) {
                outputs[output][j] = state.weight(j, frozenLeader, output, frozenShare);
                finite &= Double.isFinite(outputs[output][j]);
            }
            writeRange(j, frozenClamp, ranges);
        }
        return finite;
    }

    private void writeRange(int j, double clamp, double[] ranges) {
        ranges[2 * j] = state.scaler.units.centre(j);
        ranges[2 * j + 1] = state.scaler.radius(j, clamp);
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
        double[] ranges = new double[2 * state.features];
        for (int j = 0; j < state.features; j++) {
            writeRange(j, state.scaler.clamp.multiple, ranges);
        }
        return new Schema(
                hashing(), Rules.nameOf(loss()), false, null, new Bounds(null, ranges, state.options.missingValues()));
    }

    @Override
    public void restartAverage() {
        finishCapture();
        state.chains.restartAverage();
    }

    @Override
    public void widen(int newFeatures, int classes) {
        if (newFeatures > state.features || classes > classes()) {
            finishCapture();
            state = new TunerState(state.options.withClasses(classes), newFeatures).copy(state);
        }
    }

    @Override
    public Learner fork() {
        return copyInto(null);
    }

    @Override
    public Learner copyInto(@Nullable Learner spare) {
        Tuner copy = spare instanceof Tuner tuner && state.hasShapeOf(tuner.state)
                ? tuner
                : new Tuner(state.options, state.features);
        copy.state.copy(state);
        return copy;
    }

    public void write(DoubleConsumer out) {
        state.visit(number -> {
            out.accept(number);
            return number;
        });
    }

    public void read(DoubleSupplier in) {
        state.visit(number -> in.getAsDouble());
    }

    public boolean warmUp(boolean publishes) {
        return WarmUp.run(
                (width, classes) -> new Tuner(state.options.standIn(width, classes), width),
                state.chains.rule,
                state.features,
                publishes);
    }

    public TunerOptions options() {
        return state.options;
    }

    public RecentLosses recent() {
        return state.recent;
    }

    public double leadingStep() {
        return stepOf(leadingChain());
    }

    public int leadingChain() {
        return state.recent.leader / 2;
    }

    /** Returns a chain's step size, as a multiple of 1/(R²L). */
    public static double stepOf(int chain) {
        return Chains.multiple(chain);
    }

    /** A chain's average as a linear model, which clamps nothing. */
    public Models average(int chain) {
        return new Models(classes(), output -> {
            double[] weights = new double[state.features];
            return new Model(weights, copy(2 * chain + 1, output, weights));
        });
    }

    public boolean leadsByAverage() {
        return state.recent.leader % 2 == 1;
    }

    @Override
    public int features() {
        return state.features;
    }

    @Override
    public int classes() {
        return state.options.classes();
    }

    @Override
    public long steps() {
        return state.steps();
    }

    @Override
    public Loss loss() {
        return state.options.loss();
    }

    @Override
    public @Nullable Hashing hashing() {
        return state.options.hashing();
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
