package dev.lockstep.internal.io;

import java.io.IOException;

/**
 * Defers interrupts around I/O. A zip file system reads through one channel, which a pending interrupt would close for
 * good.
 */
public final class Interrupts {
    private Interrupts() {}

    public interface Work<T> {
        T run() throws IOException;
    }

    /** Clears a pending interrupt for the length of the work, and then restores it. */
    public static <T> T deferred(Work<T> work) throws IOException {
        boolean interrupted = Thread.interrupted();
        try {
            return work.run();
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
