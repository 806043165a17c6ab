package dev.lockstep.spark;

import dev.lockstep.sgd.DivergenceException;
import java.util.concurrent.Callable;
import org.apache.spark.SparkException;

/** Runs Spark jobs and rethrows a task's own exception, which Spark would hide inside another. */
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
