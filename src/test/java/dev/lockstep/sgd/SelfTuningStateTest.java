package dev.lockstep.sgd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.within;

import dev.lockstep.Table;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class SelfTuningStateTest {
    private static final List<Loss> LOSSES = List.of(Loss.squared(), Loss.logistic(), Loss.hinge(), Loss.huber(0.2));

    /** Rows of every kind, with weights, zeros and now and then a wild value. */
    private static Row row(SplittableRandom random, int features, int classes, boolean mayBeDense) {
        int kind = random.nextInt(mayBeDense ? 5 : 3), count = kind > 2 ? features : random.nextInt(6);
        double[] values = random.doubles(count)
                .map(u -> u < 0.3 ? 0 : u > 0.999 ? 1e9 : 7 + u)
                .toArray();
        int[] indices = random.doubles(count)
                .mapToInt(u -> (int) (u * u * u * features))
                .toArray();
        Row row = switch (kind) {
            case 0 -> new Row().ones(indices, 0, count);
            case 1 -> new Row().sparse(indices, values, 0, count);
            case 2 -> new Row().sparse(indices, Table.floats(values), 0, count);
            case 3 -> new Row().dense(Table.floats(values), 0, count);
            default -> new Row().dense(values, 0, count);
        };
        return row.label(classes > 1 ? random.nextInt(classes) : random.nextBoolean() ? 1 : -1)
                .weight(random.nextInt(4));
    }

    private static Optimizer build(SplittableRandom random, int features, int classes) {
        Sgd.Builder builder = Sgd.builder(features)
                .l1(random.nextInt(3) == 0 ? 1e-3 : 0)
                .l2(random.nextInt(3) == 0 ? 1e-2 : 0)
                .intercept(random.nextInt(4) > 0);
        if (classes > 1) {
            return builder.buildSoftmax(classes);
        }
        if (random.nextInt(3) == 0) {
            builder.start(LinearModel.of(random.doubles(features).toArray(), 0)).startStep(random.nextInt(5000));
        }
        return builder.loss(LOSSES.get(random.nextInt(4))).build();
    }

    private static void feed(long seed, int rows, boolean mayBeDense, Optimizer optimizer) {
        SplittableRandom random = new SplittableRandom(seed);
        for (int i = 0; i < rows; i++) {
            if (optimizer instanceof Softmax softmax) {
                softmax.step(row(random, softmax.features(), softmax.classes(), mayBeDense));
            } else {
                ((Sgd) optimizer).step(row(random, optimizer.features(), 1, mayBeDense));
            }
        }
    }

    private static Optimizer load(Optimizer like, byte[] bytes) throws IOException {
        return like instanceof Softmax ? Softmax.fromBytes(bytes) : Sgd.load(new ByteArrayInputStream(bytes));
    }

    @Property(tries = 40, seed = "1")
    void everyCopyGoesOnWithTheSameBits(@ForAll long seed) throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        Optimizer optimizer = build(random, random.nextInt(1, 30), random.nextBoolean() ? 1 : random.nextInt(2, 6));
        boolean mayBeDense = random.nextBoolean();
        byte[] fresh = optimizer.toBytes();
        Checkpoint checkpoint = optimizer.checkpoint();
        feed(seed, random.nextInt(random.nextBoolean() ? 10 : 4000), mayBeDense, optimizer);
        assertThat(checkpoint.retake()).isTrue();
        ByteArrayOutputStream retaken = new ByteArrayOutputStream();
        checkpoint.save(retaken);
        assertThat(retaken.toByteArray()).isEqualTo(optimizer.toBytes());

        List<Optimizer> copies = List.of(optimizer.fork(), load(optimizer, optimizer.toBytes()));
        feed(seed + 1, 500, mayBeDense, optimizer);
        for (Optimizer copy : copies) {
            feed(seed + 1, 500, mayBeDense, copy);
            assertThat(copy.toBytes()).isEqualTo(optimizer.toBytes());
        }
        optimizer.reset();
        assertThat(optimizer.toBytes()).isEqualTo(fresh);
    }

    @Property(tries = 30, seed = "1")
    void predictionsAgreeWithTheModelAndLikeRefusedRowsChangeNothing(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int features = random.nextInt(2, 30);
        Sgd sgd = (Sgd) build(random, features, 1);
        feed(seed, random.nextInt(300), random.nextBoolean(), sgd);
        byte[] before = sgd.toBytes();
        double[] spoilt = random.doubles(features).toArray();
        spoilt[features - 1] = Double.NaN;
        for (Row bad : List.of(
                new Row().dense(spoilt, 0, features),
                new Row().dense(spoilt, 0, features - 1),
                new Row().ones(new int[] {0, features}, 0, 2),
                new Row().ones(new int[] {1, -1}, 0, 2),
                new Row().ones(new int[1], 0, 1).weight(1e300))) {
            assertThatExceptionOfType(RefusedRowException.class).isThrownBy(() -> sgd.step(bad.label(1)));
        }
        assertThatExceptionOfType(RefusedRowException.class).isThrownBy(() -> sgd.step(new double[features], 1e200));
        Row row = row(random, features, 1, true);
        double score = sgd.predict(row);
        double[] spread = random.doubles(features, -3, 3)
                .map(power -> Math.pow(10, power))
                .toArray();
        for (Row any :
                List.of(new Row().dense(spread, 0, features), new Row().sparse(new int[] {1, 0}, spread, 0, 2))) {
            double own = sgd.predict(any);
            assertThat(new double[] {sgd.model().predict(any), sgd.publisher().predict(any)})
                    .containsOnly(new double[] {own}, within(1e-6 * (1 + Math.abs(own))));
        }
        sgd.step(row.weight(0));
        assertThat(sgd.toBytes()).isEqualTo(before);
        assertThat(sgd.predictThenStep(row.weight(1))).isCloseTo(score, within(1e-9 * (1 + Math.abs(score))));
    }

    @Property(tries = 20, seed = "1")
    void wideningAndRestartingKeepWhatWasLearnt(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Sgd sgd = (Sgd) build(random, 9, 1);
        feed(seed, 400, random.nextBoolean(), sgd);
        LinearModel before = sgd.model();
        sgd.widen(21);
        assertThat(Table.flat(sgd.model()))
                .isEqualTo(Table.flat(Arrays.copyOf(before.weights(), 21), before.intercept()));
        double[] iterate = new double[21], estimate = new double[21];
        double intercept = sgd.copyIterateInto(iterate);
        sgd.restartAverage();
        assertThat(sgd.copyEstimateInto(estimate)).isEqualTo(intercept);
        assertThat(estimate).isEqualTo(iterate);
        feed(seed, 400, true, sgd);
        assertThat(sgd.model().weight(20)).isFinite();
    }

    @Property(tries = 12, seed = "1")
    void aSnapshotIsTheModelOfItsStep(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Sgd sgd = (Sgd) build(random, 40_000, 1);
        Publisher publisher = sgd.publisher();
        feed(seed, random.nextInt(200), false, sgd);
        LinearModel then = sgd.model();
        long steps = sgd.steps();
        assertThat(publisher.refresh()).isTrue();
        feed(seed, 30, false, sgd);
        assertThat(publisher.steps()).isEqualTo(steps);
        assertThat(publisher.model()).isEqualTo(then);
    }
}
