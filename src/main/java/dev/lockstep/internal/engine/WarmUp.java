package dev.lockstep.internal.engine;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.engine.layout.FloatDenseLayout;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.DoubleTiles;
import dev.lockstep.internal.simd.Jit;
import dev.lockstep.internal.simd.Lanes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Made-up work that takes the branches real rows will take; one that C2 never saw would discard the compiled code. */
public final class WarmUp {
    /** An odd count, so that the last row has no partner. */
    private static final int ROWS = 21;

    private WarmUp() {}

    /** Returns whether the steps stopped allocating. */
    public static boolean run(Engine real) {
        // Past two tiles, more features add no new branch.
        int features = Math.min(real.features, 2 * DoubleTiles.TILE + real.features % DoubleTiles.TILE);
        Settings given = real.settings;
        Averaging late = given.averaging().startingAt(ROWS / 2);
        Settings fresh = new Settings(
                given.rule(), given.decay(), late, given.intercept(), given.precision(), Settings.Start.ZERO);
        Engine scratch = new Engine(fresh, features);
        double shrink = Math.min(1, 0.1 / (features + 2 * ROWS) / real.stepper.largestStep);
        List<Block> forms = madeUpRows(features, real.stepper.labels.include(-1) ? -1 : 0);
        RowView row = new RowView();
        double[] weights = new double[features];
        double[] scores = new double[real.lanes.count / given.rule().lanesPerOutput()];
        return Jit.settle(Jit.PATIENCE, () -> {
            for (int form = 0; form < forms.size(); form++) {
                scratch.reset();
                for (int k = 0; k < scratch.lanes.count; k++) {
                    scratch.lanes.set(Lanes.STEP, k, shrink * scratch.lanes.get(Lanes.STEP, k));
                }
                scratch.resume();
                rehearse(scratch, forms.get(form), row, weights, scores);
            }
        });
    }

    private static void rehearse(Engine scratch, Block rows, RowView row, double[] weights, double[] scores) {
        scratch.train(rows, 0, ROWS);
        for (int i = 0; i < ROWS; i++) {
            scratch.step(rows.load(i, row));
            Estimates.predictEach(scratch, row, scores);
            Estimates.predict(scratch, row);
            Estimates.predictThenStep(scratch, row);
        }
        scratch.fold();
        Estimates.copyEstimate(scratch, 0, weights);
    }

    /** Dense, sparse and streamed; double, float and ones; with and without weights, two of them zero. */
    private static List<Block> madeUpRows(int features, double otherLabel) {
        int streamed = Math.max(ROWS, FloatDenseLayout.STREAMED_VALUES / Math.max(ROWS, features) + 1);
        double[] weights = new double[ROWS];
        Arrays.setAll(weights, i -> i == 4 || i == 8 ? 0 : 1);
        List<Block> forms = new ArrayList<>();
        for (Precision precision : Precision.values()) {
            for (int form = 0; form < 3; form++) {
                int size = form == 2 ? streamed : ROWS, room = form == 1 ? ROWS : features;
                Block rows = Block.allocate(form != 1, precision, features, new double[size], (long) size * room);
                fill(rows, otherLabel);
                forms.addAll(List.of(rows, rows.with(rows.labels, weights)));
            }
        }
        Block ones = Block.allocateOnes(features, new double[ROWS], ROWS * ROWS);
        fill(ones, otherLabel);
        forms.addAll(List.of(ones, ones.with(ones.labels, weights)));
        return forms;
    }

    private static void fill(Block rows, double otherLabel) {
        SplittableRandom random = new SplittableRandom(0);
        for (int row = 0, at = 0; row < ROWS; row++) {
            int length = rows.isSparse() && rows.features > 0 ? 2 * row + 1 : rows.features;
            for (int i = 0; i < length; i++) {
                rows.put(row, at++, rows.isSparse() ? random.nextInt(rows.features) : i, random.nextDouble(-1, 1));
            }
            rows.endRow(row, at);
            rows.labels[row] = row % 2 == 0 ? otherLabel : 1;
        }
    }
}
