package dev.lockstep.internal.simd;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/** Waits for the JIT. Until C2 has compiled a vector sweep, it allocates and is far slower than scalar code. */
public final class Jit {
    private static final long QUIET_NANOS = 300_000_000L;
    public static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private Jit() {}

    /** Repeats the work until it has allocated nothing for a while. Returns false if patience runs out first. */
    public static boolean settle(Duration patience, Runnable work) {
        long start = System.nanoTime();
        long quietSince = start;
        for (long now = start; now - start < patience.toNanos(); now = System.nanoTime()) {
            long before = allocatedBytes();
            work.run();
            if (allocatedBytes() != before) {
                quietSince = System.nanoTime();
            } else if (now - quietSince > QUIET_NANOS) {
                return true;
            }
        }
        return false;
    }

    /** The bytes that this thread has allocated so far, or −1 where the JVM does not count them. */
    public static long allocatedBytes() {
        return THREADS.getCurrentThreadAllocatedBytes();
    }
}
