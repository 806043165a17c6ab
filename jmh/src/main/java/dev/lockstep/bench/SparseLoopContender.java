package dev.lockstep.bench;

/** Plain loops on sparse rows at their best: a feature's v and u share a cache line, and two sums take turns. */
final class SparseLoopContender extends LazyContender {
    private final int[] indices;
    private final double[] pairs;

    SparseLoopContender(Workload work) {
        super(work);
        indices = work.indices;
        pairs = new double[2 * features];
    }

    @Override
    double dot(int from, int to) {
        return dot(from, to, 0);
    }

    @Override
    double dotU(int from, int to) {
        return dot(from, to, 1);
    }

    private double dot(int from, int to, int which) {
        double s0 = 0, s1 = 0;
        for (int i = from; i < to; i++) {
            double sum = s1 + x[i] * pairs[2 * indices[i] + which];
            s1 = s0;
            s0 = sum;
        }
        return s0 + s1;
    }

    @Override
    void update(int from, int to, double c, double e) {
        for (int i = from; i < to; i++) {
            int at = 2 * indices[i];
            double value = x[i];
            pairs[at] += c * value;
            pairs[at + 1] += e * value;
        }
    }

    @Override
    double average(int j, double iterates) {
        return pairs[2 * j] - pairs[2 * j + 1] / iterates;
    }
}
