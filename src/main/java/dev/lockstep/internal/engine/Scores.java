package dev.lockstep.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.lockstep.internal.base.PerThread;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.CandidateRows;
import dev.lockstep.internal.rows.ExternalRows;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.DoubleScore;
import dev.lockstep.internal.simd.MixedScore;
import dev.lockstep.internal.simd.Sigmoid;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Scores ranges of rows into a caller's buffer, where row i goes to {@code scores[i + shift]}. The sweeps check
 * nothing. A row whose score is not finite is scored again by itself, with the checks that find its fault.
 */
public final class Scores {
    /** Batches are checked while their scores are still in cache. */
    private static final int BATCH_ROWS = 4096;

    /** Rows in buffers are copied in batches of about this many values. */
    private static final int COPIED_VALUES = 4096;

    /** This many values of dense rows fit the L2 cache. */
    private static final int CACHED_VALUES = 1 << 15;

    /** From this many rows on, it pays to compute an optimizer's estimate once and score with that. */
    private static final int ROWS_WORTH_AN_ESTIMATE = 32;

    /** Threads share a model, so each has its own scratch space. */
    private static final PerThread<RowView> VIEWS = new PerThread<>(RowView::new);

    private static final PerThread<double[]> COLUMNS = new PerThread<>(() -> new double[BATCH_ROWS]);

    private Scores() {}

    /** Checks the range of rows, and that their scores fit the buffer from the offset on. Returns the shift. */
    public static int shift(Block rows, int from, int to, double[] scores, int offset) {
        Objects.checkFromToIndex(from, to, rows.size());
        Objects.checkFromIndexSize(offset, to - from, Require.given("scores", scores).length);
        return offset - from;
    }

    public static double of(Predictor model, Block rows, int row) {
        if (rows.external == null) {
            return model.score(row, rows.indices, rows.doubles, rows.floats, rows.from(row), rows.to(row));
        }
        RowView view = VIEWS.get();
        try {
            return model.score(rows.load(row, view));
        } finally {
            view.release();
        }
    }

    /** Writes scores, or else their probabilities. */
    public static void of(
            Predictor model, Block rows, int from, int to, double[] scores, int shift, boolean probabilities) {
        boolean linear = model.schema.bounds() == null;
        model = rows.isSparse() || from == to || !linear ? model : model.forDense(rows, from);
        double[] weights = linear && rows.isContiguous() && model instanceof Model full ? full.weights : null;
        for (int end; from < to; from = end) {
            end = batchEnd(rows, from, to);
            boolean finite =
                    weights != null && Double.isFinite(sweep(weights, model.intercept, rows, from, end, scores, shift));
            for (int row = from; row < end && (probabilities || !finite); row++) {
                double score = weights != null && Double.isFinite(scores[row + shift])
                        ? scores[row + shift]
                        : of(model, rows, row);
                scores[row + shift] = probabilities ? probability(score) : score;
            }
        }
    }

    /** Writes each candidate's score or probability, by a model's weights and this intercept. The context is scored once. */
    public static void of(
            Predictor model, double intercept, CandidateRows rows, double[] scores, boolean probabilities) {
        Objects.checkFromIndexSize(0, rows.size, Require.given("scores", scores).length);
        double shared = model.product(RowView.ALONE, rows.indices, rows.values, null, 0, rows.bounds[0])
                + model.onZeros
                + intercept;
        for (int i = 0; i < rows.size; i++) {
            double score =
                    shared + model.product(i, rows.indices, rows.values, null, rows.bounds[i], rows.bounds[i + 1]);
            scores[i] = probabilities ? probability(score) : score;
        }
    }

    /** Writes the scores of a range's rows one after another, from the buffer's start: for each row, one by each model. */
    public static void ofClasses(List<? extends Predictor> models, Block rows, int from, int to, double[] scores) {
        double[] column = COLUMNS.get();
        // A class's weights stay in cache for a batch. Dense rows are read once for each class, so a batch of them
        // must fit the cache too.
        int batch = rows.isSparse()
                ? column.length
                : Math.min(column.length, Math.max(4, CACHED_VALUES / Math.max(1, rows.features)));
        for (int start = from, end; start < to; start = end) {
            end = start + Math.min(to - start, batch);
            for (int c = 0; c < models.size(); c++) {
                of(models.get(c), rows, start, end, column, -start, false);
                for (int row = start; row < end; row++) {
                    scores[(row - from) * models.size() + c] = column[row - start];
                }
            }
        }
    }

    /** Writes the scores, or else the probabilities, of one output of an engine, whose state does not change. */
    public static void of(
            Engine engine,
            int output,
            Block rows,
            int from,
            int to,
            double[] scores,
            int shift,
            boolean probabilities) {
        engine.requireLive(engine.settings.rule().lane(output, 0));
        boolean sweeps = rows.isContiguous()
                && to - from >= ROWS_WORTH_AN_ESTIMATE
                && engine.estimate().length == engine.features;
        double bias = sweeps ? Estimates.writeEstimate(engine, output, engine.estimate()) : 0;
        try {
            for (int end; from < to; from = end) {
                end = batchEnd(rows, from, to);
                boolean finite =
                        sweeps && Double.isFinite(sweep(engine.estimate(), bias, rows, from, end, scores, shift));
                for (int row = from; row < end && (probabilities || !finite); row++) {
                    double score = sweeps && Double.isFinite(scores[row + shift])
                            ? scores[row + shift]
                            : Estimates.predict(engine, output, rows.load(row, engine.view));
                    scores[row + shift] = probabilities ? probability(score) : score;
                }
            }
        } finally {
            engine.view.release();
        }
    }

    private static int batchEnd(Block rows, int from, int to) {
        boolean copied = rows.external != null && rows.external.isBuffered();
        return from
                + Math.min(
                        to - from,
                        copied ? Math.max(1, (COPIED_VALUES / Math.max(1, rows.features)) & -4) : BATCH_ROWS);
    }

    /**
     * Scores a batch of dense rows, and returns the sum of the scores. A row whose array has been replaced with a wrong
     * one gets NaN.
     */
    private static double sweep(double[] w, double bias, Block rows, int from, int to, double[] scores, int shift) {
        RowCheck.width(rows, from, w.length);
        ExternalRows external = rows.external;
        if (external == null) {
            return sweep(rows.doubles, rows.floats, from, to, w, bias, scores, shift);
        }
        if (external.isBuffered()) {
            RowView copy = external.load(rows.from(from), rows.to(to - 1), VIEWS.get());
            return sweep(copy.doubles, copy.floats, 0, to - from, w, bias, scores, from + shift);
        }
        return external.doubleRows != null
                ? DoubleScore.scoreArrays(external.doubleRows, from, to, w, bias, scores, shift)
                : MixedScore.scoreArrays(requireNonNull(external.floatRows), from, to, w, bias, scores, shift);
    }

    private static double sweep(
            double @Nullable [] doubles,
            float @Nullable [] floats,
            int from,
            int to,
            double[] w,
            double bias,
            double[] scores,
            int shift) {
        return doubles != null
                ? DoubleScore.score(doubles, from, to, w, bias, scores, shift)
                : MixedScore.score(requireNonNull(floats), from, to, w, bias, scores, shift);
    }

    public static double probability(double score) {
        return Sigmoid.of(1, score);
    }
}
