package dev.lockstep.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.data.Rows;
import dev.lockstep.kernel.Backend;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.spark.ml.classification.LogisticRegression;
import org.apache.spark.ml.classification.LogisticRegressionModel;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/**
 * Measures the time to a mean loss of 0.5140 on Covertype, beside Spark's own solver on the same cached rows. It is a benchmark, so
 * it runs only when named, as in jmh/run_all. Each solver gets the fewest iterations that reach the loss.
 */
class SolverBenchmark {
    private static final double GOAL = 0.5140;
    private static final int ROUNDS = 9;
    private static final int PARTITIONS = 8;

    private record Fitted(Vector coefficients, double intercept) {}

    @Test
    void timeToTheTargetLoss() throws IOException {
        Rows rows = Local.covertype();
        Dataset<Row> data = Local.cached(rows, PARTITIONS);
        ToDoubleFunction<Fitted> loss = fitted -> Local.loss(rows, fitted.coefficients, fitted.intercept);
        Map<String, IntFunction<Fitted>> solvers = new LinkedHashMap<>();
        Map<String, Integer> counts = new HashMap<>();
        for (int shards : new int[] {0, PARTITIONS}) {
            String name = "Lockstep, " + (shards == 0 ? "the default" : shards) + " shards";
            IntFunction<Fitted> solver = passes -> {
                LockstepClassificationModel model = new LockstepClassifier()
                        .setNumShards(shards)
                        .setMaxIter(passes)
                        .fit(data);
                return new Fitted(model.coefficients(), model.intercept());
            };
            solvers.put(name, solver);
            counts.put(
                    name,
                    IntStream.rangeClosed(1, 50)
                            .filter(passes -> loss.applyAsDouble(solver.apply(passes)) <= GOAL)
                            .findFirst()
                            .orElseThrow());
        }
        // Larger blocks may suit Spark's BLAS calls better than its default, so it runs with both.
        double[] history = new LogisticRegression().fit(data).summary().objectiveHistory();
        for (int megabytes : new int[] {1, 16}) {
            String name = "LogisticRegression, blocks of " + megabytes + " MB";
            solvers.put(name, iterations -> {
                LogisticRegressionModel model = new LogisticRegression()
                        .setMaxBlockSizeInMB(megabytes)
                        .setMaxIter(iterations)
                        .fit(data);
                return new Fitted(model.coefficients(), model.intercept());
            });
            counts.put(
                    name,
                    IntStream.range(0, history.length)
                            .filter(i -> history[i] <= GOAL)
                            .findFirst()
                            .orElseThrow());
        }
        Map<String, List<Double>> seconds = new LinkedHashMap<>();
        for (int round = 0; round < ROUNDS; round++) {
            solvers.forEach((name, solver) -> {
                long start = System.nanoTime();
                Fitted fitted = solver.apply(counts.get(name));
                seconds.computeIfAbsent(name, key -> new ArrayList<>()).add((double) (System.nanoTime() - start) / 1e9);
                assertThat(loss.applyAsDouble(fitted)).as(name).isLessThanOrEqualTo(GOAL);
            });
        }
        System.out.println("benchmark: Lockstep on " + Backend.current() + "; Spark's BLAS is "
                + dev.ludovic.netlib.blas.BLAS.getInstance().getClass().getSimpleName());
        seconds.forEach((name, times) -> {
            Collections.sort(times);
            System.out.printf(
                    Locale.ROOT,
                    "benchmark: %s: %d iterations, median %.2f s (%.2f to %.2f)%n",
                    name,
                    counts.get(name),
                    times.get(ROUNDS / 2),
                    times.get(0),
                    times.get(ROUNDS - 1));
        });
    }
}
