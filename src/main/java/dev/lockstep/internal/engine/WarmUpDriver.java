package dev.lockstep.internal.engine;

import static dev.lockstep.internal.rows.SyntheticRows.SIZE;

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
 * Calls every entry point of a learner, as a user's code does, since a path that C2 never saw would deoptimize the
 * compiled code. It also calls directly the sweeps that C2 may inline, so that they are compiled by themselves too. It
 * runs as copies of this class: see {@link Jit#warmUp}.
 */
final class WarmUpDriver implements Consumer<WarmUpDriver.Job> {
    /** The snapshots are null unless the real learner has any. */
    @SuppressWarnings("ArrayRecordComponent") // Jobs are never compared.
    record Job(
            Learner learner,
            Block rows,
            Block weighted,
            @Nullable Snapshots snapshots,
            Model model,
            double[] outputs) {}

    /** The self-tuning learner takes special branches on its first rows, so it is reset after this many steps. */
    private static final int STEPS_TO_A_RESET = 1000;

    private final RowView row = new RowView();
    private final double[] scores = new double[SIZE], scalars = new Lanes(1, false).first;

    @Override
    public void accept(Job job) {
        Learner learner = job.learner();
        Engine engine = learner instanceof FixedStep fixed ? fixed.engine() : null;
        Block rows = job.rows();
        refresh(job);
        if (engine != null) {
            engine.stability.resample();
        } else if (learner.steps() > STEPS_TO_A_RESET) {
            learner.reset();
        }
        learner.train(rows, 0, SIZE);
        learner.train(job.weighted(), 0, SIZE);
        for (int i = 0; i < SIZE && rows.external == null; i++) {
            if (i % 16 == 0) {
                refresh(job);
            }
            learner.step(rows.load(i, row));
            learner.predict(row);
            if (engine != null) {
                Estimates.predictEach(engine, row, job.outputs());
            } else {
                learner.predictAll(row, job.outputs());
            }
            learner.predictThenStep(row);
            scores[0] = job.model().score(row);
            if (engine != null && engine.layout instanceof KernelLayout own && own.precision() == Precision.DOUBLE) {
                own.dotWithSum(row, null);
            }
        }
        learner.fold();
        learner.predict(rows, 0, SIZE, scores, 0, false);
        Scores.of(job.model(), rows, 0, SIZE, scores, 0, false);

        int groupSize = engine != null ? engine.lanes.groupSize : Lanes.WIDTH;
        for (int i = 0; i < SIZE && (engine == null || !engine.settings.rule().isSingle()); i++) {
            Sigmoid.SWEEPS.derivatives(scalars, 1);
            scalars[Lanes.DERIVATIVE] = 0 * LaneStep.SWEEPS.score(scalars, i % Lanes.ROWS, scores, groupSize);
            LaneStep.SWEEPS.move(scalars, 1, 0, 0, 0, Lanes.COEFFS, Lanes.COEFFS + groupSize);
        }
    }

    /** Starts a snapshot, which the next steps then copy. */
    private static void refresh(Job job) {
        if (job.snapshots() != null) {
            job.learner().finishCapture();
            job.snapshots().refresh();
        }
    }
}
