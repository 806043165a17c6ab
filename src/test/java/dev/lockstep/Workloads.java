package dev.lockstep;

import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.kernel.DoubleKernels;
import dev.lockstep.kernel.FloatKernels;
import dev.lockstep.kernel.StepKernel;
import dev.lockstep.sgd.Bank;
import dev.lockstep.sgd.Hasher;
import dev.lockstep.sgd.Hashing;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Publisher;
import dev.lockstep.sgd.RbfMap;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.Softmax;
import dev.lockstep.sgd.SoftmaxModel;
import dev.lockstep.sgd.SoftmaxPublisher;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/** A repeatable use of every kernel. Each starts from scratch and returns a digest of all the bits it computed. */
final class Workloads {
    private static final com.sun.management.ThreadMXBean THREADS =
            (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final int ROWS = 21;

    private Workloads() {}

    static Map<String, LongSupplier> all() {
        Map<String, LongSupplier> all = new LinkedHashMap<>();
        SplittableRandom random = new SplittableRandom(1);
        for (int features : new int[] {3, 54, 4100}) {
            Table table = Table.random(random, features > 1000 ? 5 : ROWS, features);
            all.put("double primitives, d=" + features, doublePrimitives(table));
            all.put("float primitives, d=" + features, floatPrimitives(table));
            for (Precision precision : Precision.values()) {
                for (boolean sparse : new boolean[] {false, true}) {
                    Rows rows = table.rows(sparse, precision);
                    for (String loss :
                            features == 54 ? List.of("logistic", "squared", "hinge", "huber") : List.of("logistic")) {
                        Recipe recipe = Recipe.random(random, features);
                        recipe.loss = loss;
                        String name = precision + (sparse ? " sparse " : " dense ") + loss + ", d=" + features;
                        all.put(
                                name,
                                optimizer(recipe.builder(features, precision).build(), rows, rows.size()));
                        if (loss.equals("logistic") || loss.equals("huber")) {
                            all.put(
                                    "bank, " + name,
                                    bank(
                                            recipe.bank(
                                                    features, precision, features == 54 ? 11 : features == 3 ? 1 : 3),
                                            rows));
                        }
                    }
                }
            }
        }
        for (Precision precision : Precision.values()) {
            Sgd sgd = Recipe.random(random, 203).builder(203, precision).build();
            all.put(
                    precision + " streamed",
                    optimizer(sgd, Table.random(random, ROWS, 203).streamed(precision), ROWS));
            for (int features : new int[] {8, 16, 61}) {
                Recipe steady = new Recipe();
                steady.loss = features == 16 ? "huber" : "logistic";
                all.put(
                        precision + " constant step, d=" + features,
                        optimizer(
                                steady.builder(features, precision).build(),
                                Table.random(random, ROWS, features).rows(false, precision),
                                ROWS));
            }
            Sgd extrapolating =
                    new Recipe().builder(54, precision).richardson(3).build();
            all.put(
                    precision + " richardson",
                    optimizer(extrapolating, Table.random(random, ROWS, 54).rows(false, precision), ROWS));
        }
        Rows ones = Table.random(random, ROWS, 54).ones();
        all.put("ones", optimizer(new Recipe().builder(54, Precision.DOUBLE).build(), ones, ROWS));
        for (int chains : new int[] {1, 11}) {
            all.put("ones, bank of " + chains, bank(new Recipe().bank(54, Precision.DOUBLE, chains), ones));
        }
        for (int features : new int[] {54, 600}) {
            Table table = Table.random(random, 33, features);
            for (Precision precision : Precision.values()) {
                Rows flat = table.rows(false, precision);
                Sgd sgd = new Recipe().builder(features, precision).build();
                Rows[] forms = {
                    flat, Held.inArrays(flat), Held.inBuffers(flat), Held.inBuffers(table.rows(true, precision))
                };
                all.put(precision + " held and scored, d=" + features, scored(sgd, forms));
            }
        }
        addKernels(all);
        addDual(all, random);
        addSoftmax(all, random);
        all.put("hashed and published", published());
        addSelfTuning(all, new SplittableRandom(3));
        for (int features : new int[] {13, 300}) {
            Recipe recipe = Recipe.randomAccelerated(random, features);
            Table table = Table.random(random, 5, features);
            for (boolean sparse : new boolean[] {false, true}) {
                all.put(
                        "accelerated, d=" + features + (sparse ? ", sparse" : ""),
                        optimizer(
                                recipe.builder(features, Precision.DOUBLE).build(),
                                table.rows(sparse, Precision.DOUBLE),
                                5));
            }
            all.put("mapped, d=" + features, mapped(table.rows(features == 13, Precision.DOUBLE)));
        }
        return all;
    }

    private static void addKernels(Map<String, LongSupplier> all) {
        SplittableRandom random = new SplittableRandom(2);
        for (int features : new int[] {15, 54, 300}) {
            Recipe recipe = Recipe.randomKernel(random, features);
            Table table = Table.random(random, 9, features, recipe);
            for (Rows rows : List.of(
                    table.rows(false, Precision.DOUBLE),
                    table.rows(false, Precision.FLOAT),
                    table.rows(true, Precision.DOUBLE),
                    table.ones())) {
                all.put(
                        "kernel, d=" + features + ", " + all.size(),
                        kernel(recipe.kernel(features, rows.isSparse()), rows));
            }
        }
    }

    static LongSupplier kernel(StepKernel kernel, Rows rows) {
        double[] state = new double[1 + kernel.stateSize()], weights = new double[kernel.features()];
        return () -> {
            kernel.reset(state, 1);
            kernel.train(state, 1, rows, 0, rows.size());
            long digest = 0;
            for (int i = 0; i < 4; i++) {
                digest = mix(
                        mix(digest, Table.step(kernel, state, 1, rows, i)), Table.predict(kernel, state, 1, rows, i));
            }
            return mix(mix(digest, kernel.estimateInto(state, 1, weights)), weights[0]);
        };
    }

    private static void addDual(Map<String, LongSupplier> all, SplittableRandom random) {
        for (int features : new int[] {13, 260}) {
            Recipe recipe = Recipe.randomDual(random, features);
            Table table = Table.random(random, 3, features);
            for (Rows rows :
                    List.of(table.rows(false, Precision.FLOAT), table.rows(true, Precision.DOUBLE), table.ones())) {
                String name = "dual, d=" + features + ", " + all.size();
                all.put(
                        name,
                        optimizer(recipe.builder(features, Precision.DOUBLE).build(), rows, rows.size()));
                all.put("bank, " + name, bank(recipe.bank(features, Precision.DOUBLE, features == 13 ? 11 : 2), rows));
            }
        }
    }

    private static void addSoftmax(Map<String, LongSupplier> all, SplittableRandom random) {
        for (int classes : new int[] {3, 20}) {
            int features = classes == 3 ? 130 : 9;
            Table table = Table.random(random, 9, features).withClasses(random, classes);
            Softmax softmax = new Recipe().builder(features, Precision.DOUBLE).buildSoftmax(classes);
            SoftmaxModel model = softmax.model();
            Rows[] forms = {table.rows(false, Precision.DOUBLE), table.rows(true, Precision.FLOAT), table.ones()};
            Row row = new Row();
            double[] p = new double[classes];
            all.put("softmax of " + classes, () -> {
                long digest = 0;
                for (Rows rows : forms) {
                    softmax.reset();
                    softmax.train(rows);
                    for (int i = 0; i < 5; i++) {
                        softmax.step(Table.view(rows, i, row));
                    }
                    softmax.scoresInto(row, p);
                    digest = mix(mix(digest, p[classes - 1]), model.predictClass(row));
                }
                return digest;
            });
        }
    }

    private static void addSelfTuning(Map<String, LongSupplier> all, SplittableRandom random) {
        Table table = Table.random(random, 6, 13);
        for (Loss loss : List.of(Loss.logistic(), Loss.squared(), Loss.hinge(), Loss.huber(0.5))) {
            boolean sparse = loss.equals(Loss.squared());
            Sgd sgd = Sgd.builder(13)
                    .loss(loss)
                    .l2(sparse ? 0.01 : 0)
                    .l1(loss.equals(Loss.hinge()) ? 0.01 : 0)
                    .build();
            all.put("self-tuning, " + loss, optimizer(sgd, table.rows(sparse, Precision.DOUBLE), 6));
        }
        Softmax softmax = Sgd.builder(13).buildSoftmax(3);
        SoftmaxPublisher publisher = softmax.publisher();
        Rows rows = table.withClasses(random, 3).rows(false, Precision.FLOAT);
        double[] p = new double[3];
        Row row = new Row();
        all.put("self-tuning softmax", () -> {
            softmax.reset();
            softmax.train(rows);
            publisher.refresh();
            publisher.finishRefresh();
            publisher.scoresInto(Table.view(rows, 1, row), p);
            return mix(0, p[2]);
        });
    }

    private static LongSupplier mapped(Rows rows) {
        RbfMap map = RbfMap.of(rows.features(), 70, 2, 1);
        double[] out = new double[2 * map.features()];
        Row row = new Row();
        return () -> {
            map.mapInto(Table.view(rows, 2, row), map.mapInto(rows, 0, 2, out));
            long digest = 0;
            for (double feature : out) {
                digest = mix(digest, feature);
            }
            return digest;
        };
    }

    private static LongSupplier published() {
        Hashing hashing = new Hashing(4100, 1);
        Sgd sgd = Sgd.builder(hashing)
                .stepSize(new Recipe().stepSize())
                .l1(1e-3)
                .adaptive(true)
                .build();
        Hasher hasher = new Hasher(hashing);
        Publisher publisher = sgd.publisher();
        LinearModel sparse = sgd.model();
        byte[] bytes = {'a', 'b', 'c'};
        double[] scores = new double[1];
        return () -> {
            long digest = 0;
            for (int i = 0; i < 4; i++) {
                hasher.clear();
                hasher.addCross(hasher.addId("größe", i), hasher.addNumber(bytes, 0, 3, 0.5));
                hasher.add("word");
                sgd.step(hasher.row().label(1));
                digest = mix(digest, i == 0 && publisher.refresh() ? 1 : sparse.predict(hasher.row()));
            }
            sgd.reset();
            hasher.mark();
            hasher.addCross(0, hasher.add("item"));
            hasher.addCandidate();
            publisher.predictInto(hasher.candidates(), scores);
            return mix(mix(digest, scores[0]), publisher.probability(hasher.row()));
        };
    }

    private static LongSupplier scored(Sgd sgd, Rows[] forms) {
        sgd.train(forms[0]);
        LinearModel model = sgd.model();
        double[] scores = new double[forms[0].size()];
        return () -> {
            long digest = 0;
            for (Rows rows : forms) {
                sgd.reset();
                sgd.train(rows, 0, 9);
                sgd.probabilitiesInto(rows, scores);
                digest = mix(mix(digest, scores[0]), scores[scores.length - 1]);
                model.predictInto(rows, 0, 5, scores, 0);
                digest = mix(mix(digest, scores[4]), model.predict(rows, 1));
            }
            return digest;
        };
    }

    private static LongSupplier optimizer(Sgd sgd, Rows rows, int size) {
        Row row = new Row();
        double[] buffer = new double[rows.features()];
        return () -> {
            sgd.reset();
            sgd.train(rows, 0, size);
            long digest = 0;
            for (int i = 0; i < size; i++) {
                digest = mix(digest, sgd.predict(Table.view(rows, i, row)));
                digest = mix(digest, i % 2 == 0 ? sgd.step(row) : sgd.predictThenStep(row));
            }
            sgd.fold();
            digest = mix(digest, sgd.copyEstimateInto(buffer));
            for (double weight : buffer) {
                digest = mix(digest, weight);
            }
            return digest;
        };
    }

    private static LongSupplier bank(Bank bank, Rows rows) {
        Row row = new Row();
        double[] scores = new double[bank.chains().size()];
        return () -> {
            bank.reset();
            bank.train(rows);
            long digest = 0;
            for (int i = 0; i < 3; i++) {
                bank.step(Table.view(rows, i, row));
                bank.predictInto(row, scores);
                for (double score : scores) {
                    digest = mix(digest, score);
                }
            }
            return digest;
        };
    }

    static LongSupplier doublePrimitives(Table table) {
        int d = table.features;
        double[] x = table.rows(false, Precision.DOUBLE).doubleValues();
        Rows sparse = table.rows(true, Precision.DOUBLE);
        double[] v = new double[d];
        double[] u = new double[d];
        double[] pairs = new double[2 * d];
        int[] offsets =
                IntStream.rangeClosed(0, sparse.size()).map(sparse::offset).toArray();
        int[] indices = sparse.indices();
        double[] values = sparse.doubleValues();
        return () -> {
            Arrays.fill(v, 0.1);
            Arrays.fill(u, 0);
            Arrays.fill(pairs, 0.1);
            long digest = 0;
            for (int i = 0; i + 2 < offsets.length; i++) {
                DoubleKernels.axpy(x, i * d, 0.2, u, 0, d);
                DoubleKernels.update(x, i * d, 0.3, 0.7, v, u, 0, d);
                digest = mix(digest, DoubleKernels.updateAndDot(x, i * d, 0.1, 0.9, x, i * d + d, v, u, 0, d));
                digest = mix(digest, DoubleKernels.dot(x, i * d, u, 0, d));
                int at = offsets[i];
                int n = offsets[i + 1] - at;
                DoubleKernels.sparseUpdate(indices, values, at, n, 0.3, 0.7, pairs);
                digest = mix(digest, DoubleKernels.sparseDot(indices, values, at, n, pairs));
            }
            return digest;
        };
    }

    static LongSupplier floatPrimitives(Table table) {
        int d = table.features;
        float[] x = table.rows(false, Precision.FLOAT).floatValues();
        float[] v = new float[d];
        float[] u = new float[d];
        return () -> {
            Arrays.fill(v, 0.1f);
            Arrays.fill(u, 0);
            long digest = 0;
            for (int at = 0; at + d < x.length; at += d) {
                FloatKernels.axpy(x, at, 0.2f, u, 0, d);
                FloatKernels.update(x, at, 0.3f, 0.7f, v, u, 0, d);
                digest = mix(digest, FloatKernels.updateAndDot(x, at, 0.1f, 0.9f, x, at + d, v, u, 0, d));
                digest = mix(digest, FloatKernels.dot(x, at, u, 0, d));
            }
            return digest;
        };
    }

    private static long mix(long digest, double value) {
        return Long.rotateLeft(digest, 7) * 0x9E3779B97F4A7C15L + Double.doubleToRawLongBits(value);
    }

    static long bytesAllocatedBy(LongSupplier workload) {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        var unused = workload.getAsLong();
        return THREADS.getCurrentThreadAllocatedBytes() - before;
    }

    /**
     * Runs all workloads in turns until many rounds in a row allocate nothing, which outlasts the compilation of the
     * callers too. Returns those that still allocate when the patience runs out.
     */
    static Map<String, Long> warm(Map<String, LongSupplier> workloads) {
        long deadline = System.nanoTime() + Long.getLong("test.patience", 90) * 1_000_000_000L;
        Map<String, Long> allocating = new LinkedHashMap<>();
        for (int quietRounds = 0; quietRounds < 1000; ) {
            allocating.clear();
            workloads.forEach((name, workload) -> allocating.put(name, bytesAllocatedBy(workload)));
            allocating.values().removeIf(bytes -> bytes == 0);
            quietRounds = allocating.isEmpty() ? quietRounds + 1 : 0;
            if (quietRounds == 0 && System.nanoTime() - deadline > 0) {
                break;
            }
        }
        return allocating;
    }

    /** Prints each workload's digest in this new JVM, and again once the JIT is done. */
    public static void main(String[] arguments) {
        Map<String, LongSupplier> workloads = all();
        workloads.forEach((name, workload) -> System.out.println("cold " + name + " " + workload.getAsLong()));
        System.out.println("allocating " + warm(workloads));
        workloads.forEach((name, workload) -> System.out.println("warm " + name + " " + workload.getAsLong()));
    }
}
