package dev.lockstep.bench;

/** The loops that a Java programmer would first write for sparse rows: one sum, and an array each for v and u. */
final class TextbookContender extends LazyContender {
    private final int[] indices;

    TextbookContender(Workload work) {
        super(work);
        indices = work.indices;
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
