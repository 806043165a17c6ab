package dev.lockstep.bench;

import dev.lockstep.kernel.DoubleKernels;
import dev.lockstep.kernel.FloatKernels;

/** Lockstep's public primitives, one after another: the same vectors without the fusion. */
final class UnfusedContender extends LazyContender {
    private final boolean sparse;
    private final double[] pairs;

    UnfusedContender(Workload work) {
        super(work);
        sparse = work.cell.sparse();
        pairs = new double[sparse ? 2 * features : 0];
    }

    @Override
    double dot(int from, int to) {
        if (sparse) {
            return DoubleKernels.sparseDot(work.rows.indices(), x, from, to - from, pairs);
        }
        return isFloat
                ? FloatKernels.dot(floatX, from, floatV, 0, features)
                : DoubleKernels.dot(x, from, v, 0, features);
    }

    @Override
    void update(int from, int to, double c, double e) {
        if (sparse) {
            DoubleKernels.sparseUpdate(work.rows.indices(), x, from, to - from, c, e, pairs);
        } else if (isFloat) {
            FloatKernels.update(floatX, from, (float) c, (float) e, floatV, floatU, 0, features);
        } else {
            DoubleKernels.update(x, from, c, e, v, u, 0, features);
        }
    }

    @Override
    double average(int j, double iterates) {
        return sparse ? pairs[2 * j] - pairs[2 * j + 1] / iterates : super.average(j, iterates);
    }
}
