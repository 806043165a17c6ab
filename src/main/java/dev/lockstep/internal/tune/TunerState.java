package dev.lockstep.internal.tune;

import dev.lockstep.internal.base.Exceptions;
import dev.lockstep.internal.base.Heap;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.rule.StandardLoss;
import dev.lockstep.internal.rows.Labels;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.LossKind;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/** The whole state of a self-tuning learner of one shape, and its step. */
final class TunerState {
    private static final int MOST_FEATURES = 1 << 25, MOST_WEIGHTS = 1 << 26;

    /** No sum of weighted losses overflows within these. */
    private static final double LARGEST_LABEL = 1e100, LARGEST_WEIGHT = 1e50;

    /** R² is a mean over about this many rows. */
    private static final double NORM_MEMORY = 1000;

    /** After a warm start, the step sizes ramp up over this many rows, while the units converge. */
    private static final double RAMP = 256;

    /**
     * After a warm start, {@link Chains#STEADIEST} keeps an advantage for a third as many rows as the start was trained
     * on, up to this many.
     */
    private static final double LONGEST_HEAD_START = 2048;

    /**
     * The cap on the error of a row with an outlier, in median errors. It is lower for a row of more than the usual
     * norm.
     */
    private static final double MOST_OUTLIER_ERROR = 64;

    /** The fraction by which the running median moves with each row, once the first rows have found its magnitude. */
    private static final double MEDIAN_STEP = 0.05;

    final TunerOptions options;
    final int features;
    final Chains chains;
    final Scaler scaler;
    final RecentLosses recent;
    private final Labels labels;
    private final double[] classWeights;

    /** R², the running mean of w‖z‖² with the intercept's 1; and the running median of a regression's errors. */
    private double meanNorm, medianError;

    private final double curvature, delta;
    private final boolean isRegression;

    TunerState(TunerOptions options, int features) {
        this.options = options;
        this.features = Require.within("features", features, 0, MOST_FEATURES);
        if (options.hashing() != null) {
            Require.same("features", features, options.hashing().width(), "the hashing");
        }
        Require.within("the start's features", options.start().models().features(), 0, features);
        long weights = (long) features * options.classes();
        Require.that(weights <= MOST_WEIGHTS, "features times classes", weights, "at most 2^26 without a step size");
        Heap.require(
                "a self-tuning optimizer of " + features + " features",
                (double) weights * Chains.BYTES_A_CLASS * (options.l1() > 0 ? 1.5 : 1)
                        + 2.0 * features * Units.SIZE * Double.BYTES);
        chains = new Chains(options, features);
        scaler = new Scaler(options, features, chains.layout);
        recent = new RecentLosses(options.loss(), options.classes());
        labels = chains.rule.labels();
        classWeights =
                options.classWeights().stream().mapToDouble(weight -> weight).toArray();
        LossKind kind = options.loss() instanceof StandardLoss standard ? standard.kind() : null;
        curvature = curvature(kind);
        isRegression = !options.loss().isClassification();
        delta = options.loss() instanceof StandardLoss standard ? standard.delta() : 0;
        reset();
    }

    /**
     * Returns L, the loss's second derivative. The logistic loss's mean of ⅙ serves better than its bound of ¼, and is
     * still stable. Softmax moves two scores apart, which doubles that. The hinge has none, so it gets the mean change
     * of its derivative between the margins −1 and 1.
     */
    private static double curvature(@Nullable LossKind kind) {
        return kind == null ? 1.0 / 3 : kind == LossKind.LOGISTIC ? 1.0 / 6 : kind == LossKind.HINGE ? 0.5 : 1;
    }

    void reset() {
        chains.start(options.start());
        scaler.reset();
        recent.reset(options.isWarm() ? Chains.STEADIEST : 0);
        meanNorm = 0;
        medianError = 0;
    }

    /** Has every candidate score a row, and returns the leader's first score. */
    double predict(RowView row, boolean learns) {
        RowCheck.shape(row, features);
        scaler.scale(row, learns);
        chains.score(scaler.scaled);
        double score = chains.score(recent.leader, 0);
        // Only a warm start from extreme weights can cause this.
        if (!(Math.abs(score) < Units.LARGEST)) {
            throw Exceptions.divergence(steps() + 1);
        }
        return score;
    }

    double predictThenStep(RowView row) {
        RowCheck.labelAndWeight(row, labels);
        if (Math.abs(row.label) > LARGEST_LABEL) {
            throw RowCheck.refuse(row, "the label is " + row.label + "; it must be within ±" + LARGEST_LABEL);
        }
        int place = (int) Math.max(0, row.label);
        double weight = place < classWeights.length ? row.weight * classWeights[place] : row.weight;
        if (weight > LARGEST_WEIGHT) {
            throw RowCheck.refuse(row, "the weight is " + weight + "; it must be at most " + LARGEST_WEIGHT);
        }
        double score = predict(row, weight > 0);
        if (weight > 0) {
            learn(row.label, weight);
        }
        return score;
    }

    private void learn(double label, double weight) {
        double rows = scaler.rows, earlier = (double) options.start().steps();
        if (rows == 0 && options.intercept() && !options.isWarm() && isRegression) {
            chains.startIntercepts(label);
            chains.score(scaler.scaled);
        }
        double norm = scaler.norm + 1, mass = chains.iterates.weightSum();
        double damping = isRegression ? trackError(label, weight, chains.score(recent.leader, 0)) : 1,
                damped = weight * damping;
        if (!scaler.hasOutlier || rows == 0) {
            meanNorm += (weight * norm - meanNorm) / Math.min(NORM_MEMORY, 1 + rows / 4);
        }
        double bound = delta > 0 ? curvature / Math.max(1, medianError / delta) : curvature;
        double ramp = rows < RAMP && options.isWarm() ? (rows / RAMP) * (rows / RAMP) : 1;
        chains.step(
                scaler.scaled, label, ramp * damped / (Math.max(Double.MIN_NORMAL, meanNorm) * bound), bound * norm);
        if (options.isPenalised()) {
            chains.layout.penalise(scaler.scaled, scaler.units.penalties, Math.min(1 / weight, LARGEST_LABEL), mass);
        }
        recent.addLosses(chains, label, weight, damped * damping, rows + earlier);
        if (rows < RAMP || ((long) rows & 7) == 0) {
            // A few new rows must not outweigh the many that a warm start was trained on.
            recent.chooseLeader(Math.min(1, (rows + 1) / Math.min(earlier / 3, LONGEST_HEAD_START)));
        }
        scaler.updateUnits();
    }

    /**
     * Updates the clamp and the median error, and returns the factor on a regression row's weight. A row with an
     * outlying value may have an outlying label too, so its error is capped.
     */
    private double trackError(double label, double weight, double score) {
        scaler.clamp.vote(label, score);
        double error = Math.abs(score - label);
        if (scaler.hasOutlier) {
            double most = MOST_OUTLIER_ERROR * medianError * Math.min(1, meanNorm / (weight * (scaler.norm + 1)));
            return error > most ? most / error : 1;
        }
        double step = scaler.rows < RAMP ? Math.max(MEDIAN_STEP, 4 / (scaler.rows + 8)) : MEDIAN_STEP;
        medianError =
                medianError < Double.MIN_NORMAL ? error : medianError * (1 + Math.copySign(step, error - medianError));
        return 1;
    }

    long steps() {
        return options.start().steps() + (long) scaler.rows;
    }

    /** A weight in the rows' own units. Adding 0 turns −0, which a sparse model would hold, into 0. */
    double weight(int j, int candidate, int output, double share) {
        return chains.layout.weight(j, chains.lane(candidate, output), share) * scaler.units.scale(j) + 0.0;
    }

    double intercept(int candidate, int output) {
        double intercept = chains.intercept(candidate, output), share = chains.share(candidate);
        for (int place = 0; place < scaler.frequent; place++) {
            int j = scaler.columns[place];
            intercept -= weight(j, candidate, output, share) * scaler.units.centre(j);
        }
        return intercept;
    }

    boolean hasShapeOf(TunerState other) {
        return features == other.features && options.classes() == other.options.classes();
    }

    /** Copies the state of a learner with no more features and classes. If it has fewer, this one must be new. */
    TunerState copy(TunerState from) {
        chains.copy(from.chains, hasShapeOf(from));
        scaler.copy(from.scaler);
        recent.copy(from.recent);
        meanNorm = from.meanNorm;
        medianError = from.medianError;
        return this;
    }

    /** Replaces each number of the state, in the checkpoint's order, with what the visitor returns. */
    void visit(DoubleUnaryOperator visitor) {
        meanNorm = visitor.applyAsDouble(meanNorm);
        medianError = visitor.applyAsDouble(medianError);
        recent.visit(visitor);
        chains.visit(visitor);
        scaler.visit(visitor);
    }
}
