package dev.lockstep.bench;

import dev.lockstep.kernel.StepKernel;
import dev.lockstep.sgd.LinearModel;

/** One {@link StepKernel} call for each row, on a state in an array of its own. */
final class KernelContender implements Contender {
    private final Workload work;
    private final StepKernel kernel;
    private final double[] state;

    KernelContender(Workload work) {
        this.work = work;
        StepKernel.Builder builder =
                StepKernel.builder(work.cell.features()).loss(work.loss()).stepSize(work.step);
        kernel = work.cell.sparse() ? builder.buildSparse() : builder.buildDense();
        Suite.shiftHeap();
        state = new double[kernel.stateSize()];
        kernel.reset(state, 0);
    }

    @Override
    public void pass() {
        double[] labels = work.labels();
        for (int row = 0; row < labels.length; row++) {
            if (work.indices.length > 0) {
                kernel.step(state, 0, work.indices, work.values, row * work.length, work.length, labels[row]);
            } else {
                kernel.step(state, 0, work.values, row * work.length, labels[row]);
            }
        }
    }

    @Override
    public LinearModel estimate() {
        double[] weights = new double[kernel.features()];
        double intercept = kernel.estimateInto(state, 0, weights);
        return LinearModel.of(weights, intercept);
    }
}
