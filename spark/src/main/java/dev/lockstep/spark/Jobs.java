package dev.lockstep.spark;

import dev.lockstep.sgd.DivergenceException;
import java.util.concurrent.Callable;
import org.apache.spark.SparkException;

/** Spark wraps what a task throws, which would bury the cause. */
final class Jobs {
    private Jobs() {}

    static <T> T run(Callable<T> job) {
        try {
            return job.call();
        } catch (Exception e) {
            Throwable cause = e instanceof SparkException ? e.getCause() : e;
            if (cause instanceof IllegalArgumentException || cause instanceof DivergenceException) {
                throw (RuntimeException) cause;
            }
            throw new IllegalStateException("training failed: " + e.getMessage(), e);
        }
    }
}
