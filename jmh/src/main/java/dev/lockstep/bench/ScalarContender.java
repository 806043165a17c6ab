package dev.lockstep.bench;

/** The plain loops that a Java programmer would write. */
final class ScalarContender extends LazyContender {
    private final boolean sparse;
    private final int[] indices;

    ScalarContender(Workload work) {
        super(work);
        sparse = work.cell.sparse();
        indices = sparse ? work.rows.indices() : new int[0];
    }

    @Override
    double dot(int from, int to) {
        if (isFloat) {
            float sum = 0;
            for (int j = 0; j < floatV.length; j++) {
                sum += floatX[from + j] * floatV[j];
            }
            return sum;
        }
        double sum = 0;
        if (sparse) {
            for (int i = from; i < to; i++) {
                sum += x[i] * v[indices[i]];
            }
        } else {
            for (int j = 0; j < v.length; j++) {
                sum += x[from + j] * v[j];
            }
        }
        return sum;
    }

    @Override
    void update(int from, int to, double c, double e) {
        if (isFloat) {
            float floatC = (float) c;
            float floatE = (float) e;
            for (int j = 0; j < floatV.length; j++) {
                float value = floatX[from + j];
                floatV[j] += floatC * value;
                floatU[j] += floatE * value;
            }
        } else if (sparse) {
            for (int i = from; i < to; i++) {
                double value = x[i];
                v[indices[i]] += c * value;
                u[indices[i]] += e * value;
            }
        } else {
            for (int j = 0; j < v.length; j++) {
                double value = x[from + j];
                v[j] += c * value;
                u[j] += e * value;
            }
        }
    }
}
