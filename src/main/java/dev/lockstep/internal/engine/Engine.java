package dev.lockstep.internal.engine;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Exceptions;
import dev.lockstep.internal.base.Heap;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.kernel.Kernel;
import dev.lockstep.internal.engine.layout.KernelLayout;
import dev.lockstep.internal.engine.layout.LaneState;
import dev.lockstep.internal.engine.layout.Layout;
import dev.lockstep.internal.engine.layout.Layouts;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.engine.rule.Schedule;
import dev.lockstep.internal.engine.rule.Stability;
import dev.lockstep.internal.engine.rule.StepAndPenalty;
import dev.lockstep.internal.engine.rule.Stepper;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.rows.Stage;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.Scalars;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * A rule on a layout. Most rows take the layout's fast path. This class does the rest: folds and other maintenance,
 * divergence, a change of layout, and the slow path for rows that are invalid, have weight 0 or are of extreme size.
 *
 * <p>A single chain, an accelerated one and a softmax of medium width have a layout for each kind of row, and move
 * their weights when the kind changes. That costs O(d), like the dense step on one side of the change. The sparse
 * layout is in double, so it also holds the starting weights, and any that float cannot represent.
 */
public final class Engine {
    /** The most features for a single chain. Each takes 24 bytes, all in one array. */
    public static final int MAX_FEATURES = 1 << 29;

    /** The most features under dual averaging. Each takes 32 bytes, all in one array. */
    private static final int MAX_DUAL_FEATURES = 1 << 28;

    /**
     * The most features for several lanes. Each takes 24 bytes a lane, and 16 for each idle lane of the last vector.
     */
    private static final int MAX_FEATURES_IN_LANES = 1 << 25;

    private static final int MOST_FEATURES_ESTIMATED = 1 << 16, MOST_WEIGHTS = 1 << 29;

    /**
     * The present layout's kernel, if it has one, and the location of its scalars. A step uses them directly, as each
     * indirection may be a cache miss.
     */
    private @Nullable Kernel kernel;

    private final double[] scalars;
    private final int clock;

    /** The incremental copy of the estimate that is in progress, if any. */
    @Nullable
    Capture capture;

    /** Whether the whole engine has diverged. In a bank, only single lanes do. */
    boolean ended;

    public final Settings settings;
    public final int features;
    public final Lanes lanes;
    public final Stability stability;
    final Schedule schedule;
    final Stepper stepper;
    private final Layout dense, sparse;
    Layout layout;
    public final RowView view = new RowView();

    /** The step at which each lane diverged, or 0. */
    public final long[] divergedAt;

    /** This shard's weight in a merge, less its steps. */
    private long shareLessSteps;

    /** Scratch space, which is made when a call first needs it. */
    private @Nullable Stage stage;

    private double @Nullable [] estimate;

    public Engine(Settings settings, int features) {
        this(settings, features, null);
    }

    /** May reuse the memory of a spare engine, which must then not be used. */
    public Engine(Settings settings, int features, @Nullable Engine spare) {
        Rule rule = settings.rule();
        this.settings = settings;
        int most =
                !rule.isSingle() ? MAX_FEATURES_IN_LANES : settings.dual() == null ? MAX_FEATURES : MAX_DUAL_FEATURES;
        this.features = Require.within("features", features, 0, most);
        if (settings.hashing() != null) {
            Require.same("features", features, settings.hashing().width(), "the hashing");
        }
        if (rule.classes() > 1) {
            requireRoom(rule, features);
        }
        Layouts layouts = settings.layouts(features, spare == null ? null : spare.sparse);
        stepper = layouts.stepper();
        lanes = stepper.lanes;
        schedule = stepper.schedule;
        stability = stepper.stability;
        scalars = lanes.first;
        clock = lanes.clock;
        divergedAt = new long[lanes.count];
        dense = layouts.dense();
        layout = sparse = layouts.sparse();
        reset();
    }

    private static void requireRoom(Rule rule, int features) {
        int lanes = rule.classes() * rule.chains().size();
        String what = "a model of " + rule.classes() + " classes and " + features + " features";
        Heap.require(what, Settings.bytesOfClasses(lanes, features));
        long weights = (long) features * lanes;
        Require.that(weights <= MOST_WEIGHTS, "features times classes times chains", weights, "at most 2^29");
    }

    public void train(Block rows, int from, int to) {
        requireLive();
        try {
            if (from < to) {
                RowCheck.width(rows, from, features);
            }
            if (Stage.suits(rows)) {
                trainInBatches(rows, from, to);
            } else {
                trainInPlace(rows, from, to);
            }
        } finally {
            view.release();
        }
    }

    private void trainInPlace(Block rows, int row, int to) {
        while (row < to) {
            int end = row + (int) Math.min(to - row, Scalars.count(scalars, clock + Scalars.MAINTENANCE) - steps());
            if (capture != null) {
                beforeStep(rows.load(row, view));
                end = capture == null ? end : row + 1;
            }
            row = hasLayoutFor(rows.isSparse()) ? layout.run(rows, row, end, view) : row;
            if (row < end && !Scalars.isMaintenanceDue(scalars, clock)) {
                stepChecked(rows.load(row++, view));
            }
            maintainIfDue(0);
        }
    }

    private void trainInBatches(Block rows, int row, int to) {
        Stage stage = this.stage != null ? this.stage : new Stage();
        this.stage = stage;
        while (row < to) {
            Block batch = stage.blockFor(rows);
            int count = stage.fill(batch, rows, row, to);
            if (count > 0) {
                trainInPlace(batch, 0, count);
            } else {
                step(rows.load(row, view));
            }
            row += Math.max(1, count);
        }
    }

    /** Returns the first iterate's score before the update. */
    public double step(RowView row) {
        beforeStep(row);
        double score = tryStep(row);
        return Double.isNaN(score) ? stepChecked(row) : maintainIfDue(score);
    }

    /** The same for a row of weight 1 in arrays of its own. A kernel takes it without a view, whose stores cost a fence in G1's write barrier. */
    public double step(int @Nullable [] indices, double[] values, double label) {
        double score = kernel == null || capture != null || ended
                ? Double.NaN
                : kernel.tryStep(scalars, clock - kernel.scalarsAt, indices, values, null, 0, values.length, label, 1);
        if (!Double.isNaN(score)) {
            return maintainIfDue(score);
        }
        try {
            return step(view.alone(indices, values, null, 0, values.length, label));
        } finally {
            view.release();
        }
    }

    /**
     * Takes the step, and returns the score before it. Returns NaN, and changes no state, if the row needs the slow
     * path or the other layout.
     */
    private double tryStep(RowView row) {
        return kernel != null
                ? kernel.tryStep(
                        scalars,
                        clock - kernel.scalarsAt,
                        row.indices,
                        row.doubles,
                        row.floats,
                        row.from,
                        row.to,
                        row.label,
                        row.weight)
                : layout.tryStep(row) ? lanes.get(Lanes.SCORE, 0) : Double.NaN;
    }

    void beforeStep(RowView row) {
        if (capture != null && capture.advance(row.indices, row.from, row.to)) {
            capture = null;
        }
        requireLive();
    }

    /** Whatever reads or moves all the weights calls this first. */
    public void finishCapture() {
        if (capture != null) {
            capture.finish();
            capture = null;
        }
    }

    private double stepChecked(RowView row) {
        // The entries need no check here, since an invalid one makes the score NaN or infinite.
        RowCheck.labelAndWeight(row, stepper.labels);
        RowCheck.shape(row, features);
        if (hasLayoutFor(row.isSparse())) {
            layout.dot(row);
        }
        return finishStep(row);
    }

    /** Whether the weights are now in the layout for this kind of row. */
    public boolean hasLayoutFor(boolean sparseRow) {
        return layout == (sparseRow ? sparse : dense);
    }

    /**
     * Steps on a row of valid label, weight and shape. If the present layout suits it, its dot products must have been
     * taken.
     */
    double finishStep(RowView row) {
        boolean done = hasLayoutFor(row.isSparse())
                && (layout.finishStep(row) || (row.weight == 0 && Double.isFinite(lanes.get(Lanes.SCORE, 0))));
        if (!done) {
            stepOnSlowPath(row);
        }
        return maintainIfDue(lanes.get(Lanes.SCORE, 0));
    }

    /** The type that a row's values must fit for a step. */
    Precision rangeFor(RowView row) {
        return row.weight > 0 && !row.isSparse() ? dense.precision() : Precision.DOUBLE;
    }

    private void stepOnSlowPath(RowView row) {
        RowCheck.entries(row, features, rangeFor(row));
        scoreSlowly(row);
        if (row.weight == 0) {
            return;
        }
        for (int k = 0; k < lanes.count; k++) {
            if (!Double.isFinite(lanes.get(Lanes.SCORE, k))) {
                diverge(k, steps() + 1);
            }
        }
        requireLive();
        Layout wanted = !row.isSparse() && dense.canRepresent(row) ? dense : sparse;
        if (wanted != layout) {
            moveTo(wanted);
        } else if (schedule.hasLargeWeights(scalars, clock)) {
            fold();
        }
        if (Double.isNaN(tryStep(row))) {
            scoreSlowly(row);
            layout.stepSlowly(row);
        }
    }

    private void scoreSlowly(RowView row) {
        layout.dotSlowly(row);
        layout.score();
    }

    /**
     * Before a merge, switches to the other's kind of layout if this engine has seen no row, or if float might not hold
     * the other's weights.
     */
    void follow(Engine other) {
        boolean canRepresent = dense.precision() == Precision.DOUBLE || other.layout.precision() == Precision.FLOAT;
        Layout wanted = !canRepresent ? sparse : isNew() && other.layout != other.sparse ? dense : layout;
        if (wanted != layout) {
            moveTo(wanted);
        }
    }

    private void moveTo(Layout target) {
        fold();
        target.takeOver(layout);
        use(target);
        schedule.planFold(scalars, clock, layout.precision());
        resume();
    }

    private void use(Layout target) {
        layout = target;
        kernel = target instanceof KernelLayout own && own.precision() == Precision.DOUBLE ? own.kernel : null;
    }

    private double maintainIfDue(double score) {
        if (Scalars.isMaintenanceDue(scalars, clock)) {
            maintain();
        }
        return score;
    }

    private void maintain() {
        for (int k = 0; k < lanes.count; k++) {
            if (divergedAt[k] == 0 && stability.hasBlownUp(k)) {
                diverge(k, steps());
            }
        }
        requireLive();
        if (stability.endWindows()) {
            fold();
            layout.restartMomentum();
            resume();
        } else if (Schedule.stepsToFold(scalars, clock) == 0) {
            fold();
        } else {
            schedule.planMaintenance(scalars, clock);
        }
    }

    public void fold() {
        finishCapture();
        layout.fold(schedule.rescale(scalars, clock));
        schedule.planFold(scalars, clock, layout.precision());
        settings.rule().setMixWeights(lanes, steps());
    }

    public long steps() {
        return lanes.steps();
    }

    /** Before the first step the kind of row is unknown, so this answers for the kind that folds sooner. */
    public long stepsToFold() {
        return isNew()
                ? schedule.foldInterval(scalars, clock, dense.precision())
                : Schedule.stepsToFold(scalars, clock);
    }

    /** This shard's weight in a merge. */
    long share() {
        return steps() + shareLessSteps;
    }

    void setShare(long share) {
        shareLessSteps = share - steps();
    }

    /**
     * Returns scratch space for the estimate, to score many rows with. It is empty if there are too many features for
     * that.
     */
    double[] estimate() {
        if (estimate == null) {
            estimate = new double[features <= MOST_FEATURES_ESTIMATED ? features : 0];
        }
        return estimate;
    }

    public void reset() {
        finishCapture();
        use(sparse);
        Arrays.fill(divergedAt, 0);
        ended = false;
        double startWeight = schedule.reset(scalars, clock, settings.start().steps());
        stability.reset();
        setShare(0);
        for (int at = 0; at < features; at += Layout.CHUNK) {
            for (int k = 0; k < lanes.count; k++) {
                start(laneState(k), settings.start().of(k).weights, at, Math.min(features, at + Layout.CHUNK));
            }
        }

        settings.rule().setMixWeights(lanes, steps());
        for (int k = 0; k < lanes.count; k++) {
            Model start = settings.start().of(k);
            StepAndPenalty chain = settings.rule().ofLane(k);
            double p = startWeight * lanes.get(Lanes.MIX_WEIGHT, k);
            lanes.set(Lanes.STEP, k, chain.step());
            lanes.set(Lanes.L2, k, chain.l2());
            lanes.set(Lanes.BIAS_ROOT, k, 0);
            lanes.setState(k, 1, settings.dual() == null ? p : 0, start.intercept, p * start.intercept);
        }
        if (startWeight > 0 || settings.dual() != null) {
            fold();
        } else {
            // With no average yet, a fold would leave the weights as they are.
            schedule.planFold(scalars, clock, layout.precision());
            resume();
        }
    }

    private static void start(LaneState state, double[] weights, int from, int to) {
        for (int j = from; j < to; j++) {
            state.start(j, j < weights.length ? weights[j] : 0);
        }
    }

    public void restartAverage() {
        finishCapture();
        requireLive();
        schedule.restartAverage(scalars, clock);
        layout.weigh(0);
        for (int k = 0; k < lanes.count; k++) {
            lanes.setState(k, lanes.get(Lanes.SIGMA, k), 0, lanes.get(Lanes.BIAS, k), 0);
        }
        fold();
    }

    /** Multiplies the weight of the average so far, relative to the steps to come, by the factor. */
    public void emphasiseAverage(double factor) {
        fold();
        scalars[clock + Scalars.WEIGHT_SUM] *= factor;
        layout.weigh(factor);
        for (int k = 0; k < lanes.count; k++) {
            lanes.set(Lanes.BIAS_SUM, k, factor * lanes.get(Lanes.BIAS_SUM, k));
        }
        resume();
    }

    public LaneState laneState(int lane) {
        return layout.laneStates[lane];
    }

    /** The quantities of {@link #lanes} that are state. */
    public List<Integer> scalars() {
        return layout.scalars();
    }

    /** Starts loading a saved or copied state. Fill the lanes and lane states next, and then call {@link #resume}. */
    public void restore(boolean sparseLayout, long[] saved) {
        Schedule.restore(scalars, clock, saved);
        setShare(saved[4]);
        stability.reset();
        useLayoutFor(sparseLayout || isNew());
    }

    /** Returns the counters that {@link #restore} takes. */
    public long[] clock() {
        return schedule.clock(scalars, clock, share());
    }

    /** Switches the layout without moving the weights. */
    void useLayoutFor(boolean sparseRows) {
        use(sparseRows ? sparse : dense);
    }

    private boolean isNew() {
        return steps() == settings.start().steps();
    }

    public void resume() {
        layout.totalsChanged();
        schedule.planMaintenance(scalars, clock);
        settings.rule().setMixWeights(lanes, steps());
    }

    /**
     * Marks a bank's lane as diverged, after which it holds zeros and takes no steps. Any other engine diverges as a
     * whole.
     */
    public void diverge(int k, long step) {
        if (!settings.rule().isBank()) {
            Arrays.fill(divergedAt, Math.max(1, step));
            ended = true;
            return;
        }
        divergedAt[k] = Math.max(1, step);
        // This lane's derivatives have set the limit, which would hide those of the other chains.
        stability.resample();
        lanes.set(Lanes.STEP, k, 0);
        lanes.set(Lanes.SCORE, k, 0);
        lanes.set(Lanes.BIAS_ROOT, k, 0);
        lanes.setState(k, 1, 0, 0, 0);
        for (int j = 0; j < features; j++) {
            laneState(k).start(j, 0);
        }
    }

    /**
     * Returns the step at which a lane diverged, or 0, and changes nothing. It reads every weight, as an overflow shows
     * in no score until a row has that feature.
     */
    public long findDivergence(int k) {
        boolean finite = Double.isFinite(lanes.get(Lanes.BIAS, k)) && Double.isFinite(lanes.get(Lanes.BIAS_SUM, k));
        LaneState state = laneState(k);
        for (int j = 0; j < features; j++) {
            finite &= Double.isFinite(state.total(j) + (lanes.get(Lanes.MASS, k) * state.v(j) - state.u(j)));
        }
        return finite || divergedAt[k] != 0 ? divergedAt[k] : Math.max(1, steps());
    }

    void requireLive(int lane) {
        if (divergedAt[lane] != 0) {
            throw Exceptions.divergence(divergedAt[lane]);
        }
    }

    /** Whether a bank's chain, or any other engine, seems to be blowing up. The next steps will tell. */
    public boolean isSuspect(int chain) {
        return stability.suspects(chain);
    }

    /** Whether a checkpoint would hold a suspect state. A bank is worth saving whatever one chain does. */
    public boolean isSuspect() {
        return !settings.rule().isBank() && isSuspect(0);
    }

    /**
     * Throws if the chain has diverged or seems to be blowing up. Call this or its overload before handing weights to a
     * user. Neither changes anything.
     */
    public Engine requireStable(int chain) {
        requireLive(chain);
        if (isSuspect(chain)) {
            throw Exceptions.divergence(steps());
        }
        return this;
    }

    public Engine requireStable() {
        return settings.rule().isBank() ? this : requireStable(0);
    }

    /** Acceleration's α as it now stands. */
    public OptionalDouble momentumStep() {
        return settings.rule().restarts()
                ? OptionalDouble.of(lanes.get(Lanes.STEP, 1))
                : settings.rule().momentumStep();
    }

    /** Throws if the whole engine has diverged, which a bank never does. */
    public void requireLive() {
        if (ended) {
            requireLive(0);
        }
    }
}
