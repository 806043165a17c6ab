package dev.lockstep.internal.engine;

import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.DoubleDenseQuad;
import dev.lockstep.internal.simd.DoubleLanes;
import dev.lockstep.internal.simd.DoubleSparseRuns;
import dev.lockstep.internal.simd.DoubleTiles;
import dev.lockstep.internal.simd.Dual;
import dev.lockstep.internal.simd.DualLanes;
import dev.lockstep.internal.simd.FloatLanes;
import dev.lockstep.internal.simd.FloatSparseRuns;
import dev.lockstep.internal.simd.LaneStep;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.OnesLanes;
import dev.lockstep.internal.simd.OnesSparseRuns;
import dev.lockstep.internal.simd.Stripes;
import org.jspecify.annotations.Nullable;

/**
 * Calls each way into the engine, as a user's code does. C2 may compile a sweep into a hot caller and never by itself, and then
 * it still allocates for all others. So a warm-up ends with a new copy of this class, which is as cold as they are.
 */
final class Caller implements Calls {
    private final double[] products = new double[6];

    @Override
    public void train(Engine engine, Block rows, int count) {
        engine.train(rows, 0, count);
    }

    @Override
    public void step(Engine engine, RowView row, double[] ofOutputs) {
        engine.step(row);
        Estimates.predict(engine, 0, row);
        Estimates.predictEach(engine, row, ofOutputs);
        Estimates.predictThenStep(engine, row);
    }

    @Override
    public void step(Engine engine, int @Nullable [] indices, double[] values) {
        engine.step(indices, values, 1);
    }

    @Override
    public void sweepDual(boolean lone, int[] places, double[] cells, double[] state, double[] scalars) {
        for (int count = 0; count < places.length; count++) {
            if (lone) {
                cells[0] = Dual.SWEEPS.read(cells, count, 0, 1);
                Dual.SWEEPS.step(cells, count, 0, 0);
            } else {
                DualLanes.SWEEPS.addDot(places, cells, count, state, scalars, 0, 0);
                DualLanes.SWEEPS.settle(places, cells, count, state, scalars, 0, 0, 0, 0);
                DualLanes.SWEEPS.push(places, cells, count, state, scalars, 0);
                DualLanes.SWEEPS.moveIntercept(scalars, 0, 0, 0);
            }
        }
    }

    @Override
    public void stepLanes(double[] scalars, int groupSize) {
        for (int row = 0; row < Lanes.ROWS; row++) {
            scalars[Lanes.SLOPE] = 0 * LaneStep.SWEEPS.score(scalars, row, products, groupSize);
            LaneStep.SWEEPS.move(scalars, 1, 0, 0, 0, Lanes.MOVES, Lanes.MOVES + groupSize);
        }
    }

    @Override
    public void sweepClasses(RowView row, int vectors, double[] weights, double[] scratch) {
        int[] indices = row.indices;
        int from = row.from, to = row.to, features = weights.length - scratch.length;
        if (row.doubles != null) {
            DoubleSparseRuns.of(vectors).dot(indices, row.doubles, from, to, weights, 0, 1, features, scratch, 0);
            DoubleSparseRuns.of(vectors).add(indices, row.doubles, from, to, weights, 0, 1, scratch, 0);
            DoubleLanes.SWEEPS.dot(indices, row.doubles, from, to, weights, 0, 1, features, scratch, 0);
        } else if (row.floats != null) {
            FloatSparseRuns.of(vectors).dot(indices, row.floats, from, to, weights, 0, 1, features, scratch, 0);
            FloatSparseRuns.of(vectors).add(indices, row.floats, from, to, weights, 0, 1, scratch, 0);
            FloatLanes.SWEEPS.dot(indices, row.floats, from, to, weights, 0, 1, features, scratch, 0);
        } else {
            OnesSparseRuns.of(vectors).dot(indices, from, to, weights, 0, 1, features, scratch, 0);
            OnesSparseRuns.of(vectors).add(indices, from, to, weights, 0, 1, scratch, 0);
            OnesLanes.SWEEPS.dot(indices, from, to, weights, 0, 1, features, scratch, 0);
        }
    }

    @Override
    public void sweepStripes(int[] rows, double[] weights, double[] scratch) {
        for (int n = Lanes.WIDTH; Lanes.ROWS * n <= weights.length; n += Lanes.WIDTH) {
            Stripes.SWEEPS.updateAndDot(weights, 0, n, n, 0, 0, 0, 0, scratch);
            Stripes.SWEEPS.update(weights, 0, n, n, rows, 0, scratch, 0);
            Stripes.SWEEPS.dot(weights, 0, n, n, 0, n, scratch, 0);
            DoubleDenseQuad.SWEEPS.addProducts(weights, rows, 0, n, scratch, products);
            scratch[0] = DoubleTiles.dot(weights, 0, weights, 0, n);
        }
    }

    @Override
    public void score(Engine engine, Block rows, double[] scores) {
        Scores.of(engine, 0, rows, 0, scores.length, scores, 0, false);
    }

    @Override
    public void score(Model model, Block rows, RowView row, double[] scores) {
        Scores.of(model, rows, 0, scores.length, scores, 0, false);
        scores[0] = Scores.of(model, rows, 0);
        scores[1] = model.score(rows.load(1, row));
        scores[2] = model.score(row.number, row.indices, row.doubles, row.floats, row.from, row.to);
    }
}
