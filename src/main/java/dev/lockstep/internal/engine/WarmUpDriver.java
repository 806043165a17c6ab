package dev.lockstep.internal.engine;

import static dev.lockstep.internal.rows.MadeUpRows.SIZE;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.engine.layout.KernelLayout;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.Jit;
import dev.lockstep.internal.simd.LaneStep;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.Sigmoid;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Calls each way into an engine, as a user's code does; one that C2 never saw would discard the compiled code. It also calls the
 * sweeps that C2 may inline, which must then not box either. It runs as copies: see {@link Jit#warmUp}.
 */
final class WarmUpDriver implements Consumer<WarmUpDriver.Job> {
    /** The snapshots are there if the real engine has any. */
    @SuppressWarnings("ArrayRecordComponent") // Jobs are never compared.
    record Job(
            Engine engine,
            Block rows,
            Block weighted,
            @Nullable Snapshots snapshots,
            Model model,
            double[] outputs) {}

    private final RowView row = new RowView();
    private final double[] scores = new double[SIZE], scalars = new Lanes(1, false).first;

    @Override
    public void accept(Job job) {
        Engine engine = job.engine();
        Block rows = job.rows();
        refresh(job);
        engine.stability.resample();
        engine.train(rows, 0, SIZE);
        engine.train(job.weighted(), 0, SIZE);
        for (int i = 0; i < SIZE && rows.external == null; i++) {
            if (i % 16 == 0) {
                refresh(job);
            }
            engine.step(rows.load(i, row));
            Estimates.predict(engine, 0, row);
            Estimates.predictEach(engine, row, job.outputs());
            Estimates.predictThenStep(engine, row);
            scores[0] = job.model().score(row);
            if (engine.layout instanceof KernelLayout own && own.precision() == Precision.DOUBLE) {
                own.dotWithSum(row, null);
            }
        }
        engine.fold();
        Scores.of(engine, 0, rows, 0, SIZE, scores, 0, false);
        Scores.of(job.model(), rows, 0, SIZE, scores, 0, false);

        for (int i = 0; i < SIZE && !engine.settings.rule().isSingle(); i++) {
            Sigmoid.SWEEPS.slopes(scalars, 1);
            scalars[Lanes.SLOPE] = 0 * LaneStep.SWEEPS.score(scalars, i % Lanes.ROWS, scores, engine.lanes.groupSize);
            LaneStep.SWEEPS.move(scalars, 1, 0, 0, 0, Lanes.MOVES, Lanes.MOVES + engine.lanes.groupSize);
        }
    }

    /** Starts a snapshot for the next steps to carry on. */
    private static void refresh(Job job) {
        if (job.snapshots() != null) {
            job.engine().finishCapture();
            job.snapshots().refresh(job.engine());
        }
    }
}
