package dev.lockstep.bench;

import dev.lockstep.data.LibSvm;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ColumnStatistics;
import dev.lockstep.internal.rows.Columns;
import dev.lockstep.sgd.Loss;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Rows in the order in which an online learner gets them. Real data is shuffled.
 *
 * @param isText whether the columns are best left unscaled
 */
record OnlineStream(String name, Rows rows, Loss loss, boolean isText) {
    private static final int ROWS = 60_000, COLUMNS = 40;

    /** The ways in which a generated stream may differ from a steady one. */
    enum Twist {
        STEADY,
        NEW_WEIGHTS,
        WANDERING_WEIGHTS,
        TRIPLED_SPREAD,
        CORRELATED,
        HEAVY_TAILS,
        BURST,
        WILD_CELLS,
        RARE_CLASS
    }

    static List<OnlineStream> real() throws IOException {
        return List.of(
                read("Covertype", Corpus.COVERTYPE, 0, 1),
                read("a9a", Corpus.A9A, 0, 0),
                read("breast-cancer", "breast-cancer", 0, 3),
                read("heart", "heart_scale", 0, 0),
                read("Reuters", Corpus.REUTERS, 0, 0),
                read("news20, in two halves", Corpus.NEWS, 0, 10),
                read("cpusmall", "cpusmall.gz", 0, Double.NaN),
                read("abalone", "abalone", 0, Double.NaN));
    }

    static List<OnlineStream> generated(long seed) {
        List<OnlineStream> all = new ArrayList<>();
        for (Twist twist : Twist.values()) {
            all.add(generate(twist, twist == Twist.RARE_CLASS ? Loss.logistic() : Loss.squared(), seed));
        }
        all.add(generate(Twist.STEADY, Loss.logistic(), seed));
        all.add(generate(Twist.NEW_WEIGHTS, Loss.logistic(), seed));
        all.add(new OnlineStream("hashed clicks", new Clicks(200_000, seed).rows(), Loss.logistic(), true));
        return all;
    }

    /** Takes up to 10⁵ rows, after skipping some. Labels above the threshold are positive, and NaN means a regression. */
    static OnlineStream read(String name, String file, int skipped, double threshold) throws IOException {
        Block all = Internals.of(file.matches(".*\\.[gx]z") ? Host.read(file) : LibSvm.read(Host.data(file)));
        List<Integer> order =
                new ArrayList<>(IntStream.range(0, all.size()).boxed().toList());
        Collections.shuffle(order, new Random(1));
        Block picked = all.pick(
                order.stream().skip(skipped).limit(100_000).mapToInt(i -> i).toArray());
        boolean regression = Double.isNaN(threshold);
        Arrays.setAll(picked.labels, i -> regression ? picked.labels[i] : picked.labels[i] > threshold ? 1 : -1);
        return new OnlineStream(
                name, sparse(picked), regression ? Loss.squared() : Loss.logistic(), all.features > 1000);
    }

    private static Rows sparse(Block rows) {
        int[] offsets = new int[rows.size() + 1];
        IntStream.Builder indices = IntStream.builder();
        DoubleStream.Builder values = DoubleStream.builder();
        rows.forEach(row -> {
            offsets[row.number + 1] = offsets[row.number] + row.to - row.from;
            for (int at = row.from; at < row.to; at++) {
                indices.add(row.column(at));
                values.add(row.value(at));
            }
        });
        return Rows.sparse(offsets, indices.build().toArray(), values.build().toArray(), rows.features, rows.labels);
    }

    /** Dense columns whose spreads run from 0.01 to 100, and whose means are a few spreads from 0. */
    static OnlineStream generate(Twist twist, Loss loss, long seed) {
        Random random = new Random(seed);
        double[] spreads =
                random.doubles(COLUMNS, -2, 2).map(power -> Math.pow(10, power)).toArray();
        double[] means = Arrays.stream(spreads)
                .map(spread -> 3 * spread * random.nextGaussian())
                .toArray();
        double[] weights = new double[COLUMNS], values = new double[ROWS * COLUMNS], labels = new double[ROWS];
        for (int i = 0; i < ROWS; i++) {
            boolean redraws = i == 0 || (twist == Twist.NEW_WEIGHTS && i % 5000 == 0);
            double size =
                    twist == Twist.TRIPLED_SPREAD && i >= ROWS / 2 ? 3 : twist == Twist.BURST && i / 50 == 400 ? 30 : 1;
            double score = twist == Twist.RARE_CLASS ? -9 : 0, z = 0;
            for (int j = 0; j < COLUMNS; j++) {
                weights[j] = redraws
                        ? 0.45 * random.nextGaussian()
                        : weights[j] + (twist == Twist.WANDERING_WEIGHTS ? 0.003 * random.nextGaussian() : 0);
                double normal = random.nextGaussian();
                z = twist == Twist.CORRELATED
                        ? 0.95 * z + 0.31 * normal
                        : twist == Twist.HEAVY_TAILS ? (Math.exp(normal) - 1.65) / 2.16 : size * normal;
                score += weights[j] * z;
                values[i * COLUMNS + j] = means[j] + spreads[j] * z;
            }
            if (twist == Twist.WILD_CELLS && i % 3000 == 1500) {
                values[i * COLUMNS + random.nextInt(COLUMNS)] *= 1000;
            }
            labels[i] = !loss.isClassification()
                    ? 10 + score + 0.25 * random.nextGaussian()
                    : random.nextDouble() * (1 + Math.exp(-score)) < 1 ? 1 : -1;
        }
        String name = twist.name().toLowerCase(Locale.ROOT).replace('_', ' ') + ", " + loss;
        return new OnlineStream(name, Rows.dense(values, COLUMNS, labels), loss, false);
    }

    /** The rows with each column that is mostly non-zero standardised, and any other divided by its largest magnitude. A regression's labels are centred. */
    Rows standardised() {
        Block block = Internals.of(rows);
        if (isText) {
            return rows;
        }
        ColumnStatistics statistics = new ColumnStatistics(block, Columns.of(block));
        Scaling scaling = new Scaling(true, 0).settle(statistics, true);
        double mean = loss.isClassification()
                ? 0
                : Arrays.stream(block.labels).average().orElseThrow();
        return sparse(scaling.apply(block, block, Precision.DOUBLE, scaling.features, true))
                .withLabels(
                        Arrays.stream(block.labels).map(label -> label - mean).toArray());
    }
}
