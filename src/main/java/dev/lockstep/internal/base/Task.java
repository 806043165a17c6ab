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
 * Work on a caller's executor, which throws to whoever waits for it as if it had run there. It ends without allocating: a {@code
 * CompletableFuture} wraps a failure in a new object, so on a full heap it never completes, and the caller hangs.
 */
public final class Task<T> {
    /** A latch, as a monitor would pin a virtual thread that waits. */
    private final CountDownLatch ended = new CountDownLatch(1);

    private @Nullable T result;
    private @Nullable Throwable failure;

    private Task() {}

    public static <T> Task<T> start(Executor executor, Supplier<T> work) {
        Task<T> task = new Task<>();
        executor.execute(() -> task.run(work));
        return task;
    }

    /** Runs tasks 0 to count − 1, a lone one on this thread. All end before the first failure among them is thrown. */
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

    /** An interrupt is kept for the caller, since the work may still be writing. */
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
