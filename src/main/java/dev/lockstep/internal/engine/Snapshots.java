package dev.lockstep.internal.engine;

import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.sgd.RefusedRowException;
import java.util.concurrent.locks.StampedLock;

/**
 * Two copies of an engine's estimate. Readers have the front one while the training thread fills the other, and neither waits.
 * A reader of one row writes nothing that is shared, and reads again if it was so slow that its copy is being filled anew. A
 * reader of many rows holds its copy, lest it never finish.
 */
public final class Snapshots {
    private static final class Copy {
        final StampedLock lock = new StampedLock();

        /** Its own intercept is 0. */
        final Model weights;

        double intercept;
        long steps;

        Copy(int features) {
            weights = new Model(new double[features], 0);
        }
    }

    private final Schema schema;
    private final Capture capture;
    private volatile Copy front;
    private Copy back;
    private Engine engine;

    /** Starts with the present estimate. */
    public Snapshots(Engine source) {
        engine = source;
        schema = source.settings.schema();
        front = new Copy(source.features);
        back = new Copy(source.features);
        capture = new Capture(source.settings.rule()) {
            @Override
            void done(boolean sound) {
                swapIf(sound);
            }
        };
        refresh(source.requireStable());
        source.finishCapture();
        source.requireLive();
    }

    /** Starts a capture, unless one is under way, a reader holds the back copy, or the engine is suspect. The engine is new if it was widened. */
    public boolean refresh(Engine source) {
        source.requireLive();
        double intercept = Estimates.checkedIntercept(source, 0);
        if (back.weights.features != source.features) {
            back = new Copy(source.features);
        }
        if (source.isSuspect() || back.lock.tryWriteLock() == 0) {
            return false;
        }
        engine = source;
        back.intercept = intercept;
        back.steps = source.steps();
        capture.start(source.layout, back.weights.weights);
        source.capture = capture;
        return true;
    }

    private void swapIf(boolean sound) {
        Copy filled = back;
        filled.lock.tryUnlockWrite();
        if (sound) {
            back = front;
            front = filled;
        } else {
            engine.diverge(0, filled.steps);
        }
    }

    public double score(RowView row) {
        while (true) {
            Copy copy = front;
            long stamp = optimistically(copy);
            try {
                double score = copy.weights.score(row) + copy.intercept;
                if (copy.lock.validate(stamp)) {
                    return score;
                }
            } catch (RefusedRowException e) {
                if (copy.lock.validate(stamp)) {
                    throw e;
                }
            }
        }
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

    /** A copy that is not locked may yet be unfit to serve, unless it is still the front one. No stamp of 0 is valid. */
    private long optimistically(Copy copy) {
        long stamp = copy.lock.tryOptimisticRead();
        return copy == front ? stamp : 0;
    }

    /** Scores all the rows by one copy, and returns its steps. */
    public long score(Block rows, double[] scores, boolean chances) {
        Copy copy = hold();
        try {
            Scores.of(copy.weights, rows, 0, rows.size(), scores, 0, false);
            for (int i = 0; i < rows.size(); i++) {
                scores[i] = chances ? Scores.probability(scores[i] + copy.intercept) : scores[i] + copy.intercept;
            }
            return copy.steps;
        } finally {
            copy.lock.tryUnlockRead();
        }
    }

    public Predictor model() {
        Copy copy = hold();
        try {
            return Predictors.of(copy.weights.features, copy.weights::weight, copy.intercept, schema);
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
