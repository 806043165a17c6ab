package dev.lockstep.internal.engine;

import dev.lockstep.internal.base.PerThread;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Outside;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.DoubleScore;
import dev.lockstep.internal.simd.FloatScore;
import dev.lockstep.internal.simd.Sigmoid;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Scores ranges of rows into a caller's buffer, where row i goes to {@code scores[i + shift]}. The sweeps check nothing:
 * a row whose score comes out not finite is taken again alone, which finds its fault.
 */
public final class Scores {
    /** Batches are checked while their scores are still in cache. */
    private static final int BATCH_ROWS = 4096;

    /** Rows off the heap are copied in batches of about so many values. */
    private static final int COPIED_VALUES = 4096;

    /** So many values of dense rows fit a second-level cache. */
    private static final int CACHED_VALUES = 1 << 15;

    /** From so many rows on, it pays to work out an optimizer's estimate once. */
    private static final int ROWS_WORTH_AN_ESTIMATE = 32;

    /** A model is shared, so the room for those copies, and for summing lanes, is the thread's. */
    private static final PerThread<RowView> VIEWS = new PerThread<>(RowView::new);

    private static final PerThread<double[]> SUMS = new PerThread<>(() -> new double[DoubleScore.SUMS]);

    private static final PerThread<double[]> COLUMNS = new PerThread<>(() -> new double[BATCH_ROWS]);

    private Scores() {}

    /** Checks the range of rows and its room from an offset in the buffer, and returns the shift. */
    public static int shift(Block rows, int from, int to, double[] scores, int offset) {
        Objects.checkFromToIndex(from, to, rows.size());
        Objects.checkFromIndexSize(offset, to - from, Require.given("scores", scores).length);
        return offset - from;
    }

    public static double of(Predictor model, Block rows, int row) {
        if (rows.outside == null) {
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
    public static void of(Predictor model, Block rows, int from, int to, double[] scores, int shift, boolean chances) {
        model = rows.isSparse() || from == to ? model : model.forDense(rows, from);
        while (from < to) {
            int swept = !rows.isSparse() && model instanceof Model full
                    ? sweep(full.weights, full.intercept, rows, from, to, scores, shift)
                    : from;
            for (int end = swept > from ? swept : to; from < end; from++) {
                double score = from < swept ? scores[from + shift] : Double.NaN;
                score = Double.isFinite(score) ? score : of(model, rows, from);
                scores[from + shift] = chances ? probability(score) : score;
            }
        }
    }

    /** Writes the scores of a range's rows one after another, from the buffer's start: for each row, one by each model. */
    public static void ofClasses(List<? extends Predictor> models, Block rows, int from, int to, double[] scores) {
        double[] column = COLUMNS.get();
        // A class's weights stay in cache for a batch. Dense rows are read once for each class, so they must stay there
        // too.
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

    /** The same by an output of an optimizer, which does not change. */
    public static void of(
            Engine engine, int output, Block rows, int from, int to, double[] scores, int shift, boolean chances) {
        engine.requireLive(engine.settings.rule().lane(output, 0));
        double[] weights = engine.estimate;
        boolean sweeps = !rows.isSparse() && to - from >= ROWS_WORTH_AN_ESTIMATE && weights.length == engine.features;
        double bias = sweeps ? Estimates.writeEstimate(engine, output, weights) : 0;
        try {
            while (from < to) {
                int swept = sweeps ? sweep(weights, bias, rows, from, to, scores, shift) : from;
                for (int end = swept > from ? swept : to; from < end; from++) {
                    double score = from < swept ? scores[from + shift] : Double.NaN;
                    score = Double.isFinite(score)
                            ? score
                            : Estimates.predict(engine, output, rows.load(from, engine.view));
                    scores[from + shift] = chances ? probability(score) : score;
                }
            }
        } finally {
            engine.view.release();
        }
    }

    /** Sweeps a batch of dense rows, and returns its end. It stops at a row whose array has been swapped for a wrong one. */
    private static int sweep(double[] w, double bias, Block rows, int from, int to, double[] scores, int shift) {
        RowCheck.width(rows, from, w.length);
        Outside outside = rows.outside;
        int end = from + Math.min(to - from, BATCH_ROWS);
        if (outside == null) {
            sweep(rows.doubles, rows.floats, from, end, w, bias, scores, shift);
        } else if (outside.isBuffered()) {
            end = from + Math.min(end - from, Math.max(1, (COPIED_VALUES / Math.max(1, w.length)) & -4));
            RowView copy = outside.load(rows.from(from), rows.to(end - 1), VIEWS.get());
            sweep(copy.doubles, copy.floats, 0, end - from, w, bias, scores, from + shift);
        } else {
            end = outside.firstOfOtherLength(from, end, w.length);
            if (outside.doubleRows != null) {
                DoubleScore.of(w.length).score(null, outside.doubleRows, from, end, w, bias, scores, shift, SUMS.get());
            } else {
                FloatScore.of(w.length).score(null, outside.floatRows, from, end, w, bias, scores, shift, SUMS.get());
            }
        }
        return end;
    }

    private static void sweep(
            double @Nullable [] doubles,
            float @Nullable [] floats,
            int from,
            int to,
            double[] w,
            double bias,
            double[] scores,
            int shift) {
        if (doubles != null) {
            DoubleScore.of(w.length).score(doubles, null, from, to, w, bias, scores, shift, SUMS.get());
        } else {
            FloatScore.of(w.length).score(floats, null, from, to, w, bias, scores, shift, SUMS.get());
        }
    }

    public static double probability(double score) {
        return Sigmoid.of(1, score);
    }
}
