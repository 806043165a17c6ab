package dev.lockstep.bench;

import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;

/** Lockstep through its public calls, checks included. */
final class LockstepContender implements Contender {
    private final Workload work;
    private final Sgd sgd;
    private final Row view = new Row();
    private final double[] scores;

    LockstepContender(Workload work, Sgd sgd) {
        this.work = work;
        this.sgd = sgd;
        scores = work.newScores();
    }

    @Override
    public void pass() {
        switch (work.cell.use()) {
            case STEP -> steps();
            case PREDICT_THEN_STEP -> predictThenSteps();
            case SCORE -> work.planted.predictInto(work.rows, scores);
            default -> sgd.train(work.labelled());
        }
    }

    private void steps() {
        double[] labels = work.labels();
        for (int row = 0; row < labels.length; row++) {
            sgd.step(view(row).label(labels[row]));
        }
    }

    private void predictThenSteps() {
        double[] labels = work.labels();
        for (int row = 0; row < labels.length; row++) {
            scores[row] = sgd.predictThenStep(view(row).label(labels[row]));
        }
    }

    private Row view(int row) {
        int length = work.length, from = row * length;
        return work.indices.length > 0
                ? view.sparse(work.indices, work.values, from, length)
                : view.dense(work.values, from, length);
    }

    @Override
    public double[] scores() {
        return scores;
    }

    @Override
    public LinearModel estimate() {
        return work.cell.use() == Use.SCORE ? work.planted : sgd.model();
    }
}
