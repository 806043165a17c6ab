package dev.lockstep.bench;

/** The plain loops that a Java programmer would write for sparse rows. */
final class SparseLoopContender extends LazyContender {
    private final int[] indices;

    SparseLoopContender(Workload work) {
        super(work);
        indices = work.rows.indices();
    }

    @Override
    double dot(int from, int to) {
        double sum = 0;
        for (int i = from; i < to; i++) {
            sum += x[i] * v[indices[i]];
        }
        return sum;
    }

    @Override
    void update(int from, int to, double c, double e) {
        for (int i = from; i < to; i++) {
            double value = x[i];
            v[indices[i]] += c * value;
            u[indices[i]] += e * value;
        }
    }
}
