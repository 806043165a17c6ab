package dev.lockstep.sgd;

import dev.lockstep.internal.engine.Learner;
import dev.lockstep.internal.format.CheckpointFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * An optimizer's whole state at one step, which any thread may write while training goes on.
 * {@link Optimizer#checkpoint} makes one. It takes as much memory as the optimizer.
 */
public final class Checkpoint {
    private final Optimizer source;
    private final Lock lock = new ReentrantLock();
    private Learner state;

    Checkpoint(Optimizer source) {
        this.source = source;
        state = source.learner.requireStable().copyInto(null);
    }

    /**
     * On the optimizer's thread: takes its present state in place of this one, in O(features). It never waits, and
     * allocates only if the optimizer has gained features or classes.
     *
     * @return false, having changed nothing, while another thread is in {@link #save(Path)}, or while the optimizer
     *     seems to be {@linkplain DivergenceException blowing up}
     * @throws DivergenceException if the optimizer has been seen to diverge, which changes nothing
     */
    public boolean retake() {

        if (source.learner.isSuspect() || !lock.tryLock()) {
            return false;
        }
        try {
            state = source.learner.copyInto(state);
            return true;
        } finally {
            lock.unlock();
        }
    }

    /**
     * Writes what {@link Optimizer#save(Path)} would have written when the state was taken.
     *
     * @throws DivergenceException if its weights had overflowed, which leaves the file as it was
     */
    public void save(Path path) throws IOException {
        lock.lock();
        try {
            CheckpointFile.of(state).save(path);
        } finally {
            lock.unlock();
        }
    }

    /** Writes the same bytes to a stream, which it flushes and leaves open. */
    public void save(OutputStream out) throws IOException {
        lock.lock();
        try {
            CheckpointFile.of(state).save(out);
        } finally {
            lock.unlock();
        }
    }
}
