package dev.lockstep.theory;

import dev.lockstep.data.Rows;
import dev.lockstep.sgd.Optimizer;
import dev.lockstep.sgd.Sgd;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Feeds optimizers the same rows, drawn from a pool independently, which makes each of them a Markov chain. */
final class Draws {
    private static final int BLOCK = 256;

    private final Rows pool;
    private final SplittableRandom random;
    private final List<Optimizer> optimizers;
    private final double[] labels = new double[BLOCK];
    private final Rows block;
    private long drawn;

    Draws(Rows pool, long seed, Optimizer... optimizers) {
        this.pool = pool;
        this.optimizers = List.of(optimizers);
        random = new SplittableRandom(seed);
        block = Rows.dense(new double[BLOCK * pool.features()], pool.features(), labels);
    }

    /** Goes on until so many rows have been drawn in all. */
    void feedUpTo(double steps) {
        while (drawn < steps) {
            int count = (int) Math.min(BLOCK, (long) Math.ceil(steps) - drawn);
            for (int i = 0; i < count; i++) {
                int row = random.nextInt(pool.size());
                labels[i] = pool.label(row);
                System.arraycopy(
                        pool.doubleValues(), pool.offset(row), block.doubleValues(), block.offset(i), pool.features());
            }
            optimizers.forEach(optimizer -> optimizer.train(block, 0, count));
            drawn += count;
        }
    }

    /** Step counts that rise to {@code last} by factors of 2, from no less than {@code first}. */
    static double[] doubling(long first, long last) {
        return LongStream.iterate(last, n -> n >= first, n -> n / 2)
                .sorted()
                .asDoubleStream()
                .toArray();
    }

    /** The mean over seeds of a run's figures, which are indexed by curve and then by point. */
    static double[][] meanOverSeeds(int seeds, IntFunction<double[][]> run) {
        List<double[][]> runs = IntStream.range(0, seeds).mapToObj(run).toList();
        return IntStream.range(0, runs.get(0).length)
                .mapToObj(curve -> IntStream.range(0, runs.get(0)[curve].length)
                        .mapToDouble(point -> runs.stream()
                                        .mapToDouble(figures -> figures[curve][point])
                                        .sum()
                                / seeds)
                        .toArray())
                .toArray(double[][]::new);
    }

    static double[] iterate(Sgd sgd) {
        double[] weights = new double[sgd.features()];
        sgd.copyIterateInto(weights);
        return weights;
    }
}
