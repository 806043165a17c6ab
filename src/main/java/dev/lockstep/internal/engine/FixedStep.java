package dev.lockstep.internal.engine;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.layout.ScalarSnapshot;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.sgd.Hashing;
import dev.lockstep.sgd.Loss;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A learner with a given step size, which wraps an engine. A change of shape or of step size replaces the engine. */
public final class FixedStep implements Learner {
    private static final ScalarSnapshot[] NO_SCALARS = {};

    private Engine engine;

    /** Each lane's scalars at the start of the present capture. */
    private ScalarSnapshot[] frozen = NO_SCALARS;

    private long frozenSteps;

    public FixedStep(Engine engine) {
        this.engine = engine;
    }

    /** For a learner that is known to have a step size. */
    public static Engine engineOf(Learner learner) {
        return ((FixedStep) learner).engine;
    }

    public Engine engine() {
        return engine;
    }

    @Override
    public int features() {
        return engine.features;
    }

    @Override
    public int classes() {
        return engine.settings.rule().classes();
    }

    @Override
    public long steps() {
        return engine.steps();
    }

    @Override
    public Loss loss() {
        return engine.settings.rule().loss();
    }

    @Override
    public @Nullable Hashing hashing() {
        return engine.settings.hashing();
    }

    @Override
    public Schema schema() {
        return engine.settings.schema();
    }

    @Override
    public RowView view() {
        return engine.view;
    }

    @Override
    public void train(Block rows, int from, int to) {
        engine.train(rows, from, to);
    }

    @Override
    public double step(RowView row) {
        return engine.step(row);
    }

    @Override
    public double step(int @Nullable [] indices, double[] values, double label) {
        return engine.step(indices, values, label);
    }

    @Override
    public double predictThenStep(RowView row) {
        return Estimates.predictThenStep(engine, row);
    }

    @Override
    public double predict(RowView row) {
        return Estimates.predict(engine, 0, row);
    }

    @Override
    public void predictAll(RowView row, double[] scores) {
        Estimates.predictAll(engine, row, scores);
    }

    @Override
    public void predict(Block rows, int from, int to, double[] scores, int shift, boolean probabilities) {
        Scores.of(engine, 0, rows, from, to, scores, shift, probabilities);
    }

    @Override
    public IntToDoubleFunction weights(int output) {
        return Estimates.weights(engine, output);
    }

    @Override
    public double intercept(int output) {
        return Estimates.checkedIntercept(engine, output);
    }

    @Override
    public double copyEstimate(int output, double[] weights) {
        return Estimates.copyEstimate(engine, output, weights);
    }

    @Override
    public double copyIterate(int output, double[] weights) {
        return Estimates.copyIterate(engine, output, weights);
    }

    @Override
    public long stepsToFold() {
        return engine.stepsToFold();
    }

    @Override
    public void fold() {
        engine.requireLive();
        engine.fold();
    }

    @Override
    public void restartAverage() {
        engine.restartAverage();
    }

    @Override
    public void reset() {
        engine.reset();
    }

    @Override
    public void widen(int features, int classes) {
        engine.finishCapture();
        engine = Copies.withClasses(Copies.widened(engine, features), classes);
    }

    @Override
    public void setStep(double step, Decay decay) {
        engine.finishCapture();
        engine = Copies.withStep(engine.requireStable(), step, decay);
    }

    @Override
    public Learner fork() {
        return new FixedStep(Copies.fork(engine));
    }

    @Override
    public void merge(Learner shard) {
        Require.that(shard instanceof FixedStep, "the shard", "self-tuning", "built alike");
        Merge.into(engine.requireStable(), ((FixedStep) shard).engine.requireStable());
    }

    @Override
    public Learner copyInto(@Nullable Learner spare) {
        if (spare instanceof FixedStep fixed) {
            fixed.engine = Copies.overwrite(fixed.engine, engine);
            return fixed;
        }
        return new FixedStep(Copies.overwrite(null, engine));
    }

    @Override
    public boolean isSuspect() {
        engine.requireLive();
        return engine.isSuspect();
    }

    @Override
    public Learner requireStable() {
        engine.requireStable();
        return this;
    }

    @Override
    public void freeze(Capture capture) {
        if (frozen.length != engine.lanes.count) {
            frozen = Stream.generate(ScalarSnapshot::new)
                    .limit(engine.lanes.count)
                    .toArray(ScalarSnapshot[]::new);
        }
        for (int lane = 0; lane < frozen.length; lane++) {
            engine.layout.now(lane, frozen[lane]);
        }
        frozenSteps = engine.steps();
        engine.capture = capture;
    }

    @Override
    public boolean copyFrozen(int from, int to, double[][] outputs, double[] ranges) {
        Rule rule = engine.settings.rule();
        boolean finite = true;
        for (int output = 0; output < outputs.length; output++) {
            Arrays.fill(outputs[output], from, to, 0);
            for (int i = 0; i < rule.lanesPerOutput(); i++) {
                int lane = rule.lane(output, i);
                finite &=
                        engine.laneState(lane).addEstimates(from, to, frozen[lane], rule.share(i), outputs[output], 0);
            }
        }
        if (!finite) {
            engine.diverge(0, frozenSteps);
        }
        return finite;
    }

    @Override
    public void finishCapture() {
        engine.finishCapture();
        engine.requireLive();
    }
}
