package dev.lockstep.sgd;

import dev.lockstep.data.Rows;
import dev.lockstep.internal.DoubleDense;
import dev.lockstep.internal.Jit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Made-up work that takes the branches real rows will take; one that C2 never saw would discard the compiled code. */
final class Rehearsal {
    /** An odd count, so that the last row has no partner. */
    private static final int ROWS = 21;

    private Rehearsal() {}

    static boolean run(Engine real) {
        // Past two tiles, more features add no new branch.
        int features = Math.min(real.features, 2 * DoubleDense.TILE + real.features % DoubleDense.TILE);
        Settings settings = real.settings;
        double stable = 0.1 / (features + 2 * ROWS);
        // A power of two keeps steps that double doubling.
        double largest = settings.chains().stream()
                .mapToDouble(chain -> chain.stepSize().initial())
                .max()
                .orElseThrow();
        double shrink = Math.scalb(1.0, Math.min(0, Math.getExponent(stable / largest)));
        List<Chain> chains = settings.chains().stream()
                .map(chain -> new Chain(
                        chain.stepSize().startingAt(shrink * chain.stepSize().initial()), chain.l2()))
                .toList();
        Average average = settings.average().from(ROWS / 2);
        Engine scratch = Engine.create(
                new Settings(
                        settings.loss(),
                        chains,
                        settings.bank(),
                        average,
                        settings.intercept(),
                        settings.precision(),
                        null,
                        0),
                features);
        List<Rows> forms = madeUpRows(features);
        Row row = new Row();
        double[] buffer = new double[features];
        double[] scores = new double[real.chains];
        return Jit.settle(() -> {
            for (int form = 0; form < forms.size(); form++) {
                scratch.reset();
                rehearse(scratch, forms.get(form), row, buffer, scores);
            }
        });
    }

    private static void rehearse(Engine scratch, Rows rows, Row row, double[] buffer, double[] scores) {
        scratch.train(rows, 0, ROWS);
        for (int i = 0; i < ROWS; i++) {
            row.values = RowRules.values(rows);
            row.indices = RowRules.indices(rows);
            row.from = rows.offset(i);
            row.to = rows.offset(i + 1);
            row.label(rows.label(i)).weight(rows.weight(i));
            scratch.step(RowRules.ALONE, row.indices, row.values, row.from, row.to, row.label, row.weight);
            scratch.predictEach(row.indices, row.values, row.from, row.to, scores);
            if (!scratch.settings.bank()) {
                scratch.predict(row.indices, row.values, row.from, row.to);
                scratch.predictThenStep(row);
            }
        }
        scratch.fold();
        scratch.copyEstimate(0, 1, buffer);
    }

    /** Dense and sparse, double and float. With and without weights, two of them zero. */
    private static List<Rows> madeUpRows(int features) {
        SplittableRandom random = new SplittableRandom(0);
        double[] labels =
                IntStream.range(0, ROWS).mapToDouble(i -> i % 2 * 2 - 1).toArray();
        double[] weights = IntStream.range(0, ROWS)
                .mapToDouble(i -> i == 4 || i == 8 ? 0 : 1)
                .toArray();
        int[] offsets = IntStream.rangeClosed(0, ROWS)
                .map(i -> features == 0 ? 0 : i * i)
                .toArray();
        int[] indices = random.ints(offsets[ROWS], 0, Math.max(1, features)).toArray();
        double[] dense = random.doubles((long) ROWS * features, -1, 1).toArray();
        double[] sparse = random.doubles(indices.length, -1, 1).toArray();
        List<Rows> forms = new ArrayList<>(List.of(
                Rows.dense(dense, features, labels),
                Rows.dense(floats(dense), features, labels),
                Rows.sparse(offsets, indices, sparse, features, labels),
                Rows.sparse(offsets, indices, floats(sparse), features, labels)));
        for (Rows rows : List.copyOf(forms)) {
            forms.add(rows.withWeights(weights));
        }
        // The same rows again in arrays too large for the cache, which take other paths.
        int size = Math.max(ROWS, FloatDenseRun.STREAMED_VALUES / Math.max(ROWS, features) + 1);
        double[] streamed = Arrays.copyOf(dense, size * features);
        forms.add(Rows.dense(streamed, features, Arrays.copyOf(labels, size)));
        forms.add(Rows.dense(floats(streamed), features, Arrays.copyOf(labels, size)));
        return forms;
    }

    private static float[] floats(double[] values) {
        float[] floats = new float[values.length];
        for (int i = 0; i < values.length; i++) {
            floats[i] = (float) values[i];
        }
        return floats;
    }
}
