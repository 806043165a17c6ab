package dev.lockstep.bench;

import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.Warmup;

/** The first 10,000 steps in a new JVM, with and without {@link Sgd#warmUp}, and what that call costs. */
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 0)
@Measurement(iterations = 1)
public class ColdBenchmark extends Suite {
    private static final int STEPS = 10_000;

    @Param({"54", "1000"})
    int d;

    @Param("cold")
    String start;

    private double[] values;
    private Sgd sgd;

    /** Makes no use of the kernels, which would warm them. */
    @Setup
    public void prepare() {
        values = new SplittableRandom(1).doubles(d + STEPS, -1, 1).toArray();
        sgd = Sgd.builder(d).stepSize(StepSize.constant(1.0 / d)).build();
        if (start.equals("warmed")) {
            sgd.warmUp();
        }
    }

    @Benchmark
    public double steps() {
        Row row = new Row();
        double sum = 0;
        for (int i = 0; i < STEPS; i++) {
            sum += sgd.step(row.dense(values, i, d).label(i % 2 * 2 - 1));
        }
        return sum;
    }

    @Benchmark
    public boolean warmUp() {
        return sgd.warmUp();
    }
}
