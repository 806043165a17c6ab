package dev.lockstep.internal.base;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Waits for work on a caller's executor, and throws what it threw as if it had run here. */
public final class Tasks {
    private Tasks() {}

    public static <T> T join(CompletableFuture<T> task) {
        try {
            return task.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Runs tasks 0 to count − 1, a lone one on this thread. All end before the first failure among them is thrown. */
    public static <T> List<T> map(Executor executor, int count, IntFunction<T> task) {
        if (count == 1) {
            return List.of(task.apply(0));
        }
        List<CompletableFuture<T>> tasks = IntStream.range(0, count)
                .mapToObj(i -> CompletableFuture.supplyAsync(() -> task.apply(i), executor))
                .toList();
        tasks.forEach(started -> started.handle((result, failure) -> true).join());
        return tasks.stream().map(Tasks::join).toList();
    }
}
