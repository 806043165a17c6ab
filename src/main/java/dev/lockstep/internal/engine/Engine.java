package dev.lockstep.internal.engine;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Constructors;
import dev.lockstep.internal.base.Heap;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.layout.DoubleDenseLayout;
import dev.lockstep.internal.engine.layout.DualLanesLayout;
import dev.lockstep.internal.engine.layout.FloatDenseLayout;
import dev.lockstep.internal.engine.layout.LanesLayout;
import dev.lockstep.internal.engine.layout.Layout;
import dev.lockstep.internal.engine.layout.LoneDualLayout;
import dev.lockstep.internal.engine.layout.PackedLayout;
import dev.lockstep.internal.engine.layout.SparseLayout;
import dev.lockstep.internal.engine.layout.Strip;
import dev.lockstep.internal.engine.layout.StripedLayout;
import dev.lockstep.internal.engine.layout.TwinLayout;
import dev.lockstep.internal.engine.rule.DualAveraging;
import dev.lockstep.internal.engine.rule.Pace;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.engine.rule.Schedule;
import dev.lockstep.internal.engine.rule.Stability;
import dev.lockstep.internal.engine.rule.Stepper;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.rows.Stage;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.sgd.DivergenceException;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * A rule on a layout. Routine rows go the layout's fast way; this class does what is rare: folds, divergence, a change of
 * layout, and rows that need a closer look.
 *
 * <p>A lone lane, an accelerated chain and a softmax of middling width have a layout for each kind of row, and move their weights when the kind changes. That costs O(d), like the
 * dense step on one side of the change. The sparse one is double, so it also holds the start, and what float cannot.
 */
public final class Engine {
    /** The most features for a lone lane. Each takes 48 bytes, or 40 in float. */
    public static final int MAX_FEATURES = 1 << 29;

    /** The most under dual averaging, whose 32 bytes a feature lie in one array. */
    private static final int MAX_DUAL_FEATURES = 1 << 28;

    /** The most for several. Each takes 24 bytes a lane, and 16 for each idle lane of the last vector. */
    private static final int MAX_FEATURES_IN_LANES = 1 << 25;

    private static final int MOST_FEATURES_ESTIMATED = 1 << 16, MOST_WEIGHTS = 1 << 29;

    public final Settings settings;
    public final int features;
    public final Lanes lanes;
    public final Schedule schedule;
    public final Stability stability;
    final Stepper stepper;
    private final Layout dense, sparse;
    private final Stage stage = new Stage();
    final RowView view = new RowView();
    Layout layout;

    /** The copy of the estimate that the steps are carrying on, if any. */
    @Nullable
    Capture capture;

    /** Room for the estimate, to score many rows by; empty where there are too many features to spend it. */
    final double[] estimate;

    /** The step at which each lane diverged, or 0. An engine that is no bank ends as a whole. */
    public final long[] divergedAt;

    public Engine(Settings settings, int features) {
        this(settings, features, null);
    }

    /** May take over the memory of a spare engine, which must then not be used. */
    public Engine(Settings settings, int features, @Nullable Engine spare) {
        boolean lone = settings.rule().loneLoss() != null;
        this.settings = settings;
        DualAveraging dual = settings.dual();
        int most = !lone ? MAX_FEATURES_IN_LANES : dual == null ? MAX_FEATURES : MAX_DUAL_FEATURES;
        this.features = Require.within("features", features, 0, most);
        if (settings.hashing() != null) {
            Require.same("features", features, settings.hashing().width(), "the hashing");
        }
        if (settings.rule().classes() > 1) {
            requireRoom(settings.rule(), features);
        }
        stepper = new Stepper(
                settings.rule(), settings.decay(), settings.averaging(), settings.intercept(), dual == null);
        lanes = stepper.lanes;
        schedule = stepper.schedule;
        stability = stepper.stability;
        divergedAt = new long[lanes.count];
        estimate = new double[features <= MOST_FEATURES_ESTIMATED ? features : 0];
        if (dual != null) {
            dense = sparse =
                    lone ? new LoneDualLayout(stepper, features, dual) : new DualLanesLayout(stepper, features, dual);
        } else if (lone) {
            double[] total = new double[features];
            sparse = new SparseLayout(stepper, total);
            boolean floats = settings.precision() == Precision.FLOAT;
            dense = floats ? new FloatDenseLayout(stepper, total) : new DoubleDenseLayout(stepper, total);
        } else {
            boolean classes = settings.rule().classes() > 1;
            sparse = classes && lanes.groups.length > 1
                    ? new PackedLayout(stepper, features, spare == null ? null : spare.sparse)
                    : new LanesLayout(stepper, features, settings.precision());
            dense = settings.rule().sequences() == 2 && lanes.count == 2
                    ? new TwinLayout(sparse)
                    : classes && StripedLayout.suits(features) ? new StripedLayout(sparse) : sparse;
        }
        layout = sparse;
        reset();
    }

    /** The bytes that so many lanes of softmax take at most. */
    public static double bytesOfClasses(int lanes, int features) {
        return (double) features
                * Double.BYTES
                * (3.0 * lanes + Lanes.WIDTH + (StripedLayout.suits(features) ? 2 * lanes + 7 : 0));
    }

    private static void requireRoom(Rule rule, int features) {
        int lanes = rule.classes() * rule.chains().size();
        String what = "a model of " + rule.classes() + " classes and " + features + " features";
        Heap.require(what, bytesOfClasses(lanes, features));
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
            int end = row + (int) Math.min(to - row, schedule.stepsToPause());
            if (capture != null) {
                beforeStep(rows.load(row, view));
                end = capture == null ? end : row + 1;
            }
            row = liesFor(rows.isSparse()) ? layout.run(rows, row, end, view) : row;
            if (row < end && schedule.stepsToPause() > 0) {
                stepChecked(rows.load(row++, view));
            }
            pauseIfDue();
        }
    }

    private void trainInBatches(Block rows, int row, int to) {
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
        return layout.tryStep(row) ? stepped() : stepChecked(row);
    }

    /** The same for a row of weight 1 in arrays of its own. */
    public double step(int @Nullable [] indices, double[] values, double label) {
        beforeStep(indices, 0, values.length);
        if (layout.tryStep(indices, values, label)) {
            return stepped();
        }
        try {
            view.number = RowView.ALONE;
            view.label = label;
            view.weight = 1;
            return stepChecked(view.point(indices, values, null, 0, values.length));
        } finally {
            view.release();
        }
    }

    void beforeStep(RowView row) {
        beforeStep(row.indices, row.from, row.to);
    }

    private void beforeStep(int @Nullable [] indices, int from, int to) {
        if (capture != null && capture.advance(indices, from, to)) {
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
        // The entries are left to the score, which is not finite if one is unsound.
        RowCheck.labelAndWeight(row, stepper.labels);
        RowCheck.shape(row, features);
        return finishStep(row, liesFor(row.isSparse()) ? layout.dot(row) : Double.NaN);
    }

    /** Whether the weights now lie as this kind of row wants them. */
    public boolean liesFor(boolean sparseRow) {
        return layout == (sparseRow ? sparse : dense);
    }

    /** Steps on a row of sound label, weight and shape. If the layout suits it, its dots must have been taken. */
    double finishStep(RowView row, double dot) {
        boolean done = liesFor(row.isSparse())
                && (layout.tryStep(row, dot) || (row.weight == 0 && Double.isFinite(lanes.first[Lanes.SCORE])));
        if (!done) {
            stepWithCare(row);
        }
        return stepped();
    }

    private double stepped() {
        pauseIfDue();
        return lanes.first[Lanes.SCORE];
    }

    /** The type that a row's values must fit for a step. */
    Precision rangeFor(RowView row) {
        return row.weight > 0 && !row.isSparse() ? dense.precision() : Precision.DOUBLE;
    }

    private void stepWithCare(RowView row) {
        Layout wanted = row.isSparse() ? sparse : dense;
        RowCheck.entries(row, features, rangeFor(row));
        layout.dotSlowly(row);
        stepper.score();
        if (row.weight == 0) {
            return;
        }
        for (int k = 0; k < lanes.count; k++) {
            if (!Double.isFinite(lanes.get(Lanes.SCORE, k))) {
                diverge(k, schedule.steps() + 1);
            }
        }
        requireLive();
        if (wanted.precision() == Precision.FLOAT && !stepper.suitsFloats(row.label, row.weight)) {
            wanted = sparse;
        }
        if (wanted != layout) {
            moveTo(wanted);
        } else if (schedule.hasLargeWeights()) {
            fold();
        }
        layout.stepSlowly(row);
    }

    /** Before a merge, takes up the other's layout if this has seen no row, or if float may not hold the other's weights. */
    void follow(Engine other) {
        boolean holds = dense.precision() == Precision.DOUBLE || other.layout.precision() == Precision.FLOAT;
        Layout wanted = !holds ? sparse : isNew() && other.layout != other.sparse ? dense : layout;
        if (wanted != layout) {
            moveTo(wanted);
        }
    }

    private void moveTo(Layout target) {
        fold();
        target.copyStrips(layout);
        layout = target;
        resume();
    }

    private void pauseIfDue() {
        if (schedule.stepsToPause() == 0) {
            pause();
        }
    }

    private void pause() {
        int sequences = settings.rule().sequences();
        for (int chains = stability.takeBlownUp(); chains != 0; chains &= chains - 1) {
            for (int k = 0; k < sequences; k++) {
                diverge(Integer.numberOfTrailingZeros(chains) * sequences + k, schedule.steps());
            }
        }
        requireLive();
        if (stability.endWindows(schedule.steps())) {
            fold();
            layout.restartMomentum();
            resume();
        } else if (schedule.isFoldDue()) {
            fold();
        } else {
            stepper.plan(layout.precision());
        }
    }

    public void fold() {
        finishCapture();
        layout.fold(schedule.fold());
        stepper.plan(layout.precision());
    }

    /** Before the first step the kind of row is open, so this answers for the one that folds sooner. */
    public long stepsToFold() {
        return schedule.stepsToFold((isNew() ? dense : layout).precision());
    }

    public void reset() {
        finishCapture();

        layout = sparse;
        Arrays.fill(divergedAt, 0);
        stability.reset(settings.start().steps());
        double startWeight = schedule.reset(settings.start().steps());
        for (int at = 0; at < features; at += Layout.TURN) {
            for (int k = 0; k < lanes.count; k++) {
                start(strip(k), settings.start().of(k).weights, at, Math.min(features, at + Layout.TURN));
            }
        }

        settings.rule().setEmphases(lanes, schedule.steps());
        for (int k = 0; k < lanes.count; k++) {
            Model start = settings.start().of(k);
            Pace pace = settings.rule().pace(k);
            double p = startWeight * lanes.get(Lanes.EMPHASIS, k);
            lanes.set(Lanes.STEP, k, pace.step());
            lanes.set(Lanes.L2, k, pace.l2());
            lanes.set(Lanes.BIAS_ROOT, k, 0);
            lanes.setState(k, 1, settings.dual() == null ? p : 0, start.intercept, p * start.intercept);
        }
        if (startWeight > 0 || settings.dual() != null) {
            fold();
        } else {
            // With no average yet, a fold would leave the weights as they are.
            schedule.fold();
            resume();
        }
    }

    private static void start(Strip strip, double[] weights, int from, int to) {
        for (int j = from; j < to; j++) {
            strip.start(j, j < weights.length ? weights[j] : 0);
        }
    }

    public void restartAverage() {
        finishCapture();
        requireLive();
        schedule.restartAverage(schedule.steps() + 1);
        layout.weigh(0);
        for (int k = 0; k < lanes.count; k++) {
            lanes.setState(k, lanes.get(Lanes.SIGMA, k), 0, lanes.get(Lanes.BIAS, k), 0);
        }
        fold();
    }

    /** Makes the average so far count so many times as much against the steps to come. */
    public void emphasiseAverage(double factor) {
        fold();
        schedule.scaleWeightSum(factor);
        layout.weigh(factor);
        for (int k = 0; k < lanes.count; k++) {
            lanes.set(Lanes.BIAS_SUM, k, factor * lanes.get(Lanes.BIAS_SUM, k));
        }
        resume();
    }

    public Strip strip(int lane) {
        return layout.strips[lane];
    }

    /** The quantities of {@link #lanes} that are state. */
    public List<Integer> scalars() {
        return layout.scalars();
    }

    /** Starts taking on a state from elsewhere. Fill the lanes and strips next, and then {@link #resume}. */
    public void restore(boolean sparseLayout, long[] clock) {
        schedule.restore(clock);
        stability.reset(schedule.steps());
        lieFor(sparseLayout || isNew());
    }

    /** Takes up a layout as it is. */
    void lieFor(boolean sparseRows) {
        layout = sparseRows ? sparse : dense;
    }

    private boolean isNew() {
        return schedule.steps() == settings.start().steps();
    }

    public void resume() {
        layout.totalsChanged();
        stepper.plan(layout.precision());
    }

    /** Ends a bank's lane, which then holds zeros and stands still. Any other engine ends as a whole. */
    public void diverge(int k, long step) {
        if (!settings.rule().isBank()) {
            Arrays.fill(divergedAt, Math.max(1, step));
            return;
        }
        divergedAt[k] = Math.max(1, step);
        // Its slopes have set the limit, and would hide those of the other chains.
        stability.resample();
        lanes.set(Lanes.STEP, k, 0);
        lanes.set(Lanes.SCORE, k, 0);
        lanes.set(Lanes.BIAS_ROOT, k, 0);
        lanes.setState(k, 1, 0, 0, 0);
        for (int j = 0; j < features; j++) {
            strip(k).start(j, 0);
        }
    }

    /**
     * Returns the step at which a lane diverged, or 0. It reads every weight, as an overflow shows in no score until a
     * row meets it, and changes nothing.
     */
    public long findDivergence(int k) {
        boolean finite = Double.isFinite(lanes.get(Lanes.BIAS, k)) && Double.isFinite(lanes.get(Lanes.BIAS_SUM, k));
        Strip strip = strip(k);
        for (int j = 0; j < features; j++) {
            finite &= Double.isFinite(strip.total(j) + (lanes.get(Lanes.MASS, k) * strip.v(j) - strip.u(j)));
        }
        return finite || divergedAt[k] != 0 ? divergedAt[k] : Math.max(1, schedule.steps());
    }

    public static DivergenceException divergence(long step) {
        return Constructors.call(DivergenceException.class, step);
    }

    void requireLive(int lane) {
        if (divergedAt[lane] != 0) {
            throw divergence(divergedAt[lane]);
        }
    }

    /** Whether a bank's chain, or any other engine, seems to be blowing up. The next steps will tell. */
    public boolean isSuspect(int chain) {
        return stability.suspects(chain, schedule.steps());
    }

    /** The same for all that a checkpoint holds. A bank is worth keeping whatever one chain does. */
    public boolean isSuspect() {
        return !settings.rule().isBank() && isSuspect(0);
    }

    /** Whatever hands weights to a user calls one of these first. They change nothing. */
    public Engine requireStable(int chain) {
        requireLive(chain);
        if (isSuspect(chain)) {
            throw divergence(schedule.steps());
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

    /** A bank lives on whatever its lanes do. */
    public void requireLive() {
        if (divergedAt[0] != 0 && !settings.rule().isBank()) {
            requireLive(0);
        }
    }
}
