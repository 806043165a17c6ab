package dev.lockstep.internal.simd;

import dev.lockstep.internal.base.Task;
import java.lang.invoke.MethodHandles;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Waits for the JIT. Until C2 has compiled a vector sweep, it allocates and is far slower than scalar code. */
public final class Jit {
    private static final Duration QUIET = Duration.ofMillis(300);
    public static final Duration PATIENCE = Duration.ofSeconds(20);

    /** Where allocation is not counted, the work runs for about as long as compiling takes. */
    private static final Duration UNCOUNTED = Duration.ofSeconds(2);

    /**
     * One round without allocation shows that the sweeps are compiled. This extra time is for the scalar code around
     * them.
     */
    private static final Duration BRIEFLY = Duration.ofMillis(60);

    private static final int MOST_COPIES = 8;

    private Jit() {}

    /**
     * Runs a warm-up on a thread whose allocation can be counted. A virtual thread's cannot, so it hands the work to a
     * platform thread and waits.
     */
    private static boolean onCountedThread(BooleanSupplier warmUp) {
        if (allocatedBytes() >= 0 || !HotSpot.IS_MANAGED) {
            return warmUp.getAsBoolean();
        }
        return Task.start(task -> new Thread(task, "lockstep-warm-up").start(), warmUp::getAsBoolean)
                .join();
    }

    /**
     * Repeats the work until it has allocated nothing for a while. Returns false if the time runs out first, or if
     * allocation cannot be counted.
     */
    public static boolean settle(Duration patience, Runnable work) {
        return settle(patience, QUIET, List.of(work));
    }

    /** The same for work in parts. While some parts allocate, only those run, so that the JIT compiles them first. */
    private static boolean settle(Duration patience, Duration quiet, List<Runnable> parts) {
        boolean[] clean = new boolean[parts.size()];
        boolean wholeRound = true;
        long start = System.nanoTime(), quietSince = start;
        long limit = allocatedBytes() < 0 ? Math.min(patience.toNanos(), UNCOUNTED.toNanos()) : patience.toNanos();
        for (long now = start; now - start < limit; now = System.nanoTime()) {
            boolean allClean = true;
            for (int i = 0; i < clean.length; i++) {
                if (wholeRound || !clean[i]) {
                    clean[i] = isClean(parts.get(i));
                    allClean &= clean[i];
                }
            }
            if (!allClean) {
                quietSince = System.nanoTime();
            } else if (wholeRound && now - quietSince > quiet.toNanos()) {
                return true;
            }
            wholeRound = allClean;
        }
        return false;
    }

    /** Repeats work whose sweeps C2 never inlines, until it stops allocating. */
    public static boolean warmUp(Runnable work) {
        return onCountedThread(() -> settle(PATIENCE, BRIEFLY, List.of(work)));
    }

    /**
     * Has a driver repeat its jobs until they stop allocating, and returns whether they did. C2 may inline a sweep into
     * a hot caller and never compile it by itself, and then it still allocates for every other caller. So the final
     * check uses a new copy of the driver's class, which is as cold as those callers.
     */
    public static <T> boolean warmUp(MethodHandles.Lookup lookup, Consumer<T> driver, List<T> jobs) {
        return onCountedThread(() -> {
            List<Runnable> parts = parts(Clones.coldCopy(lookup, driver), jobs);
            for (int copies = 1; copies < MOST_COPIES && settle(PATIENCE, BRIEFLY, parts); copies++) {
                parts = parts(Clones.coldCopy(lookup, driver), jobs);
                // The very first call may link classes.
                if (parts.stream().allMatch(part -> IntStream.range(0, 3).anyMatch(call -> isClean(part)))) {
                    return true;
                }
            }
            return false;
        });
    }

    private static <T> List<Runnable> parts(Consumer<T> driver, List<T> jobs) {
        return jobs.stream().<Runnable>map(job -> () -> driver.accept(job)).toList();
    }

    private static boolean isClean(Runnable part) {
        long before = allocatedBytes();
        part.run();
        return allocatedBytes() == before && before >= 0;
    }

    /** The bytes that this thread has allocated so far, or −1 where the JVM does not count them. */
    public static long allocatedBytes() {
        return HotSpot.allocatedBytes();
    }
}
