package dev.lockstep;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.kernel.DoubleKernels;
import dev.lockstep.kernel.FloatKernels;
import dev.lockstep.kernel.StepKernel;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Publisher;
import dev.lockstep.sgd.RbfMap;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.Softmax;
import dev.lockstep.sgd.StepSize;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class WarmUpTest {
    /** The JVM interns a string constant on its first use. A call that boxes its vectors takes more than this. */
    private static final long INTERNED = 1024;

    @Test
    void inANewJvmItSucceedsAndRealRowsThenAllocateNothing() throws IOException {
        String output = new String(
                Jvm.start(List.of(), WarmUpTest.class).getInputStream().readAllBytes(), UTF_8);
        List<String> lines =
                output.lines().filter(line -> line.startsWith("d = ")).toList();
        assertThat(lines).as(output).hasSize(13).allSatisfy(line -> {
            assertThat(line).contains(": true, ");
            assertThat(Long.parseLong(line.replaceAll(".*: true, | bytes", "")))
                    .as(line)
                    .isLessThan(INTERNED);
        });
    }

    public static void main(String[] arguments) {
        warmAndUseStepKernel(false);
        warmAndUseStepKernel(true);
        warmAndUsePrimitives();
        warmAndUseMap();
        warmAndUse(16, "hinge", 1, false);
        warmAndUse(16, "logistic", 1, false);
        warmAndUse(16, "squared", 1, false);
        warmAndUse(1000, "logistic", 1, false);
        warmAndUse(54, "logistic", 3, false);
        warmAndUse(400, "logistic", 1, true);
        warmAndUseSoftmax(200, 70);
        warmAndUseSelfTuning();
    }

    private static void warmAndUseSelfTuning() {
        Table table = Table.random(new SplittableRandom(1), 3000, 54);
        Rows[] forms = {table.rows(false, Precision.DOUBLE), table.rows(true, Precision.DOUBLE)};
        forms[0].doubleValues()[2500 * 54] = 1e9;
        Sgd sgd = Sgd.builder(54).l1(1e-4).build();
        Publisher publisher = sgd.publisher();
        boolean settled = sgd.warmUp();
        long bytes = allocatedBy(() -> {
            for (Rows rows : forms) {
                publisher.refresh();
                sgd.train(rows);
            }
            return sgd.steps();
        });
        System.out.printf("d = 54, self-tuning: %b, %d bytes%n", settled, bytes);
    }

    private static void warmAndUseStepKernel(boolean sparse) {
        Recipe recipe = new Recipe();
        recipe.loss = "squared";
        recipe.l2 = 1;
        Table table = Table.random(new SplittableRandom(1), 300, 12, recipe);
        StepKernel kernel = recipe.kernel(12, sparse);
        LongSupplier doubles = Workloads.kernel(kernel, table.rows(sparse, Precision.DOUBLE)),
                floats = Workloads.kernel(kernel, table.rows(sparse, Precision.FLOAT));
        LongSupplier both = () -> doubles.getAsLong() + floats.getAsLong();
        System.out.printf("d = 12, a kernel: %b, %d bytes%n", kernel.warmUp(), allocatedBy(both));
    }

    private static void warmAndUsePrimitives() {
        Table table = Table.random(new SplittableRandom(1), 5, 77);
        LongSupplier doubles = Workloads.doublePrimitives(table), floats = Workloads.floatPrimitives(table);
        System.out.printf("d = 77, double primitives: %b, %d bytes%n", DoubleKernels.warmUp(), allocatedBy(doubles));
        System.out.printf("d = 77, float primitives: %b, %d bytes%n", FloatKernels.warmUp(), allocatedBy(floats));
    }

    private static void warmAndUseMap() {
        Table table = Table.random(new SplittableRandom(1), 20, 54);
        Rows[] forms = {table.rows(false, Precision.DOUBLE), table.rows(true, Precision.FLOAT)};
        RbfMap map = RbfMap.of(54, 1000, 3, 0);
        Sgd sgd = Sgd.builder(1000)
                .loss(Loss.squared())
                .stepSize(StepSize.constant(0.1))
                .accelerated(true)
                .build();
        boolean settled = map.warmUp() && sgd.warmUp();
        double[] values = new double[20 * 1000], one = new double[1000];
        Rows mapped = Rows.dense(values, 1000, table.labels);
        Row row = new Row();
        long bytes = allocatedBy(() -> {
            for (Rows rows : forms) {
                map.mapInto(rows, 0, 20, values);
                sgd.train(mapped);
                sgd.step(map.mapInto(Table.view(rows, 0, row), one), 1);
            }
            return sgd.steps();
        });
        System.out.printf("d = 54, mapped and accelerated: %b, %d bytes%n", settled, bytes);
    }

    private static void warmAndUseSoftmax(int features, int classes) {
        SplittableRandom random = new SplittableRandom(1);
        Table table = Table.random(random, 50, features).withClasses(random, classes);
        Rows[] forms = {table.rows(false, Precision.DOUBLE), table.rows(true, Precision.DOUBLE)};
        Softmax softmax = new Recipe().builder(features, Precision.DOUBLE).buildSoftmax(classes);
        boolean settled = softmax.warmUp();
        Row row = new Row();
        long bytes = allocatedBy(() -> {
            long sum = 0;
            for (Rows rows : forms) {
                softmax.train(rows);
                for (int i = 0; i < 6; i++) {
                    softmax.step(Table.view(rows, i, row));
                }
                sum += softmax.predictClass(row);
            }
            return sum;
        });
        System.out.printf("d = %d, %d classes: %b, %d bytes%n", features, classes, settled, bytes);
    }

    private static void warmAndUse(int features, String loss, int chains, boolean dual) {
        SplittableRandom random = new SplittableRandom(1);
        Table table = Table.random(random, 50, features);
        Rows dense = table.rows(false, Precision.DOUBLE);
        Rows[] forms = {dense, table.rows(true, Precision.DOUBLE)};
        Rows arrays = Held.inArrays(dense);
        Recipe recipe = new Recipe();
        recipe.loss = loss;
        recipe.step = 0.25 / features;
        // Large scores take a loss's rare branches.
        recipe.start =
                LinearModel.of(random.doubles(dual ? 0 : features, -30, 30).toArray(), 0);
        recipe.adaptive = dual;
        Sgd sgd = recipe.builder(features, Precision.DOUBLE).richardson(chains).build();
        Publisher publisher = dual ? sgd.publisher() : null;
        boolean settled = sgd.warmUp();
        Row row = new Row();
        LinearModel model = sgd.model();
        double[] scores = new double[dense.size()];
        LongSupplier work = () -> {
            for (Rows rows : forms) {
                scores[0] = publisher != null && publisher.refresh() ? 1 : 0;
                sgd.train(rows);
                sgd.step(Table.view(rows, 0, row));
                sgd.predictThenStep(row);
                sgd.predictInto(rows, scores);
                scores[0] = loss.equals("logistic") ? model.probability(row) : model.predict(row);
                scores[1] = publisher != null ? publisher.probability(row) : 0;
            }
            sgd.train(arrays);
            return sgd.steps();
        };
        System.out.printf("d = %d, %s, %d chains: %b, %d bytes%n", features, loss, chains, settled, allocatedBy(work));
    }

    /** Counts the very first call, and enough later ones to pass the end of a window of the blow-up monitor. */
    private static long allocatedBy(LongSupplier work) {
        long bytes = 0;
        for (int call = 0; call < 50; call++) {
            bytes += Workloads.bytesAllocatedBy(work);
        }
        return bytes;
    }

    @Test
    @Tag("once")
    void aLossWhoseSlopeGrowsExponentiallyDoesNotDiverge() {
        Loss poisson = new Loss() {
            @Override
            public double value(double label, double score) {
                return Math.exp(score) - label * score;
            }

            @Override
            public double derivative(double label, double score) {
                return Math.exp(score) - label;
            }
        };
        assertThat(Sgd.builder(5)
                        .loss(poisson)
                        .stepSize(StepSize.constant(0.01))
                        .build()
                        .warmUp())
                .isTrue();
    }

    @Test
    @Tag("once")
    @Tag("slow")
    void itFailsOnALossThatAllocatesAndLeavesTheOptimizerAsItWas() {
        double[][] escaped = new double[1][];
        Loss wasteful = new Loss() {
            @Override
            public double value(double label, double score) {
                return Loss.squared().value(label, score);
            }

            @Override
            public double derivative(double label, double score) {
                escaped[0] = new double[] {score - label};
                return escaped[0][0];
            }
        };
        Sgd sgd = Sgd.builder(1).loss(wasteful).stepSize(StepSize.constant(0.1)).build();
        sgd.step(new double[] {1}, 2);
        byte[] before = sgd.toBytes();
        assertThat(sgd.warmUp()).isFalse();
        assertThat(sgd.toBytes()).isEqualTo(before);
    }
}
