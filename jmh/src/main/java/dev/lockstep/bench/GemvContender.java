package dev.lockstep.bench;

import dev.lockstep.sgd.LinearModel;
import dev.ludovic.netlib.blas.BLAS;

/** Scores all the rows in one call of {@code dgemv}. It is spared the intercept, and checks nothing. */
final class GemvContender implements Contender {
    private final Workload work;
    private final BLAS blas;
    private final double[] weights, scores;

    GemvContender(Workload work, BLAS blas) {
        this.work = work;
        this.blas = blas;
        weights = work.planted.weights();
        scores = work.newScores();
    }

    @Override
    public void pass() {
        blas.dgemv("T", weights.length, scores.length, 1, work.values, weights.length, weights, 1, 0, scores, 1);
    }

    @Override
    public double[] scores() {
        return scores;
    }

    @Override
    public LinearModel estimate() {
        return work.planted;
    }
}
