package dev.lockstep.internal.base;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Work on a caller's executor. A failure is rethrown to the thread that waits, as if the work had run there. A task
 * completes without allocating: a {@code CompletableFuture} wraps a failure in a new object, so on a full heap it never
 * completes, and the caller hangs.
 */
public final class Task<T> {
    /** This is a latch because waiting on a monitor would pin a virtual thread. */
    private final CountDownLatch ended = new CountDownLatch(1);

    private @Nullable T result;
    private @Nullable Throwable failure;

    private Task() {}

    public static <T> Task<T> start(Executor executor, Supplier<T> work) {
        Task<T> task = new Task<>();
        executor.execute(() -> task.run(work));
        return task;
    }

    /**
     * Runs tasks 0 to count − 1, on this thread if there is only one. Waits for all of them before it throws the first
     * failure.
     */
    public static <T> List<T> map(Executor executor, int count, IntFunction<T> work) {
        if (count == 1) {
            return List.of(work.apply(0));
        }
        List<Task<T>> tasks = IntStream.range(0, count)
                .mapToObj(i -> start(executor, () -> work.apply(i)))
                .toList();
        tasks.forEach(Task::await);
        return tasks.stream().map(Task::join).toList();
    }

    private void run(Supplier<T> work) {
        try {
            result = work.get();
        } catch (Throwable e) {
            failure = e;
        }
        ended.countDown();
    }

    /** Keeps waiting after an interrupt, since the work may still be writing, and then restores the interrupt. */
    private void await() {
        boolean interrupted = false;
        while (ended.getCount() > 0) {
            try {
                ended.await();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    public T join() {
        await();
        if (failure instanceof Error error) {
            throw error;
        }
        if (failure != null) {
            throw failure instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(failure);
        }
        return Objects.requireNonNull(result);
    }
}
