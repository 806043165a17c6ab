package dev.lockstep.internal.engine;

import dev.lockstep.internal.base.Heap;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.CandidateRows;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.sgd.DivergenceException;
import dev.lockstep.sgd.RefusedRowException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.StampedLock;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Double-buffers a learner's estimate. Readers use the front copy while the training thread fills the back one, and
 * neither waits. A reader of one row reads optimistically: it writes nothing shared, and retries if its copy has begun
 * to be refilled. A reader of many rows takes a read lock, since it might otherwise retry forever.
 */
public final class Snapshots {
    private static final class Copy {
        final StampedLock lock = new StampedLock();

        /** Each output's weights. */
        final double[][] arrays;

        final Schema schema;

        /** These wrap the arrays above, and their own intercepts are 0. */
        final List<Model> models;

        final double[] intercepts;
        long steps;

        Copy(Learner source) {
            schema = source.schema();
            intercepts = new double[source.classes()];
            arrays = new double[intercepts.length][source.features()];
            models = Arrays.stream(arrays)
                    .map(weights -> new Model(weights, 0, schema, null))
                    .toList();
        }

        boolean fits(Learner source) {
            return arrays[0].length == source.features() && intercepts.length == source.classes();
        }
    }

    private static final double[] NO_RANGES = {};

    private final Learner source;
    private final Capture capture;
    private volatile Copy front;
    private Copy back;

    /** Starts with the present estimate. */
    public Snapshots(Learner source) {
        this.source = source.requireStable();
        Heap.require("a publisher", 2.0 * Double.BYTES * source.features() * source.classes());
        front = new Copy(source);
        back = new Copy(source);
        capture = new Capture(source) {
            @Override
            void done(boolean allFinite) {
                swapIf(allFinite);
            }
        };
        refresh();
        source.finishCapture();
    }

    /** Starts a capture, unless one is under way, a reader holds the back copy, or the learner is suspect. */
    public boolean refresh() {
        if (!back.fits(source)) {
            back = new Copy(source);
        }
        if (source.isSuspect() || back.lock.tryWriteLock() == 0) {
            return false;
        }
        try {
            for (int output = 0; output < back.intercepts.length; output++) {
                back.intercepts[output] = source.intercept(output);
                back.models.get(output).onZeros = source.onZeros(output);
            }
        } catch (DivergenceException e) {
            swapIf(false);
            throw e;
        }
        back.steps = source.steps();
        capture.start(back.arrays, back.schema.bounds() == null ? NO_RANGES : back.schema.bounds().ranges);
        source.freeze(capture);
        return true;
    }

    private void swapIf(boolean allFinite) {
        Copy filled = back;
        filled.lock.tryUnlockWrite();
        if (allFinite) {
            back = front;
            front = filled;
        }
    }

    public int classes() {
        return front.intercepts.length;
    }

    /** Returns the only output's score. */
    public double score(RowView row) {
        return read(row, null);
    }

    /** Returns the first class with the highest score. Unless the buffer is null, it also gets each class's score, and then −∞. */
    public int scoreClasses(RowView row, double @Nullable [] scores) {
        return (int) read(row, scores);
    }

    private double read(RowView row, double @Nullable [] scores) {
        while (true) {
            Copy copy = front;
            long stamp = optimistically(copy);
            try {
                double answer = copy.intercepts.length == 1
                        ? copy.models.get(0).score(row) + copy.intercepts[0]
                        : topClass(copy, row, scores);
                if (copy.lock.validate(stamp)) {
                    return answer;
                }
            } catch (RefusedRowException e) {
                if (copy.lock.validate(stamp)) {
                    throw e;
                }
            }
        }
    }

    private static int topClass(Copy copy, RowView row, double @Nullable [] scores) {
        int classes = copy.intercepts.length, top = 0;
        if (scores != null) {
            if (scores.length < classes) {
                Require.that(
                        false, "the buffer's length", scores.length, "at least " + classes + ", the number of classes");
            }
            Arrays.fill(scores, classes, scores.length, Double.NEGATIVE_INFINITY);
        }
        double highest = Double.NEGATIVE_INFINITY;
        for (int c = 0; c < classes; c++) {
            double score = copy.models.get(c).score(row) + copy.intercepts[c];
            top = score > highest ? c : top;
            highest = Math.max(highest, score);
            if (scores != null) {
                scores[c] = score;
            }
        }
        return top;
    }

    public long steps() {
        while (true) {
            Copy copy = front;
            long stamp = optimistically(copy), steps = copy.steps;
            if (copy.lock.validate(stamp)) {
                return steps;
            }
        }
    }

    /**
     * Returns an optimistic stamp, or 0, which never validates. An unlocked copy may still hold a failed capture, so it
     * must also still be the front one.
     */
    private long optimistically(Copy copy) {
        long stamp = copy.lock.tryOptimisticRead();
        return copy == front ? stamp : 0;
    }

    /** Scores all the rows by one copy. Returns its steps if it has one output, and otherwise its number of classes. */
    public long score(Block rows, double[] scores, boolean probabilities) {
        Copy copy = hold();
        try {
            int outputs = copy.intercepts.length;
            Objects.checkFromIndexSize(0, (long) rows.size() * outputs, Require.given("scores", scores).length);
            if (outputs == 1) {
                Scores.of(copy.models.get(0), rows, 0, rows.size(), scores, 0, false);
            } else {
                Scores.ofClasses(copy.models, rows, 0, rows.size(), scores);
            }
            for (int at = 0; at < rows.size() * outputs; at += outputs) {
                for (int c = 0; c < outputs; c++) {
                    scores[at + c] += copy.intercepts[c];
                }
                if (probabilities && outputs == 1) {
                    scores[at] = Scores.probability(scores[at]);
                } else if (probabilities) {
                    SoftmaxLoss.normalise(scores, at, outputs, 0);
                }
            }
            return outputs == 1 ? copy.steps : outputs;
        } finally {
            copy.lock.tryUnlockRead();
        }
    }

    /** The same for candidates, and the only output. */
    public long score(CandidateRows rows, double[] scores, boolean probabilities) {
        Copy copy = hold();
        try {
            Scores.of(copy.models.get(0), copy.intercepts[0], rows, scores, probabilities);
            return copy.steps;
        } finally {
            copy.lock.tryUnlockRead();
        }
    }

    /** Returns a copy of each output. */
    public List<Predictor> models() {
        Copy copy = hold();
        try {
            Bounds bounds = copy.schema.bounds();
            Schema schema = copy.schema.withBounds(bounds == null ? null : bounds.copy());
            return IntStream.range(0, copy.intercepts.length)
                    .mapToObj(c -> Predictors.of(
                            copy.arrays[c].length, copy.models.get(c)::weight, copy.intercepts[c], schema))
                    .toList();
        } finally {
            copy.lock.tryUnlockRead();
        }
    }

    private Copy hold() {
        while (true) {
            Copy copy = front;
            if (copy.lock.tryReadLock() != 0) {
                if (copy == front) {
                    return copy;
                }
                copy.lock.tryUnlockRead();
            }
        }
    }
}
