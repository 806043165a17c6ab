package dev.lockstep.bench;

import java.util.Arrays;

/**
 * Plain loops on dense rows at their best. Four sums hide the adder's latency, and with an array for each row all of an
 * update's indices agree, which lets C2 vectorize it.
 */
final class FourSumContender extends LazyContender {
    private final double[][] rows;
    private final float[][] floatRows;
    private int row;

    FourSumContender(Workload work) {
        super(work);
        int size = work.rows.size();
        rows = new double[isFloat ? 0 : size][];
        floatRows = new float[isFloat ? size : 0][];
        Arrays.setAll(rows, i -> Arrays.copyOfRange(x, i * features, (i + 1) * features));
        Arrays.setAll(floatRows, i -> Arrays.copyOfRange(floatX, i * features, (i + 1) * features));
    }

    /** A pass takes the rows in order, so a counter stands for the offsets. */
    @Override
    double dot(int from, int to) {
        row = from == 0 ? 0 : row + 1;
        return isFloat ? dot(floatRows[row], floatV) : dot(rows[row], v);
    }

    @Override
    void update(int from, int to, double c, double e) {
        if (isFloat) {
            update(floatRows[row], (float) c, (float) e, floatV, floatU);
        } else {
            update(rows[row], c, e, v, u);
        }
    }

    static double dot(double[] x, double[] v) {
        double s0 = 0, s1 = 0, s2 = 0, s3 = 0;
        int j = 0;
        for (; j < v.length - 3; j += 4) {
            s0 += x[j] * v[j];
            s1 += x[j + 1] * v[j + 1];
            s2 += x[j + 2] * v[j + 2];
            s3 += x[j + 3] * v[j + 3];
        }
        for (; j < v.length; j++) {
            s0 += x[j] * v[j];
        }
        return (s0 + s1) + (s2 + s3);
    }

    static float dot(float[] x, float[] v) {
        float s0 = 0, s1 = 0, s2 = 0, s3 = 0;
        int j = 0;
        for (; j < v.length - 3; j += 4) {
            s0 += x[j] * v[j];
            s1 += x[j + 1] * v[j + 1];
            s2 += x[j + 2] * v[j + 2];
            s3 += x[j + 3] * v[j + 3];
        }
        for (; j < v.length; j++) {
            s0 += x[j] * v[j];
        }
        return (s0 + s1) + (s2 + s3);
    }

    static void update(double[] x, double c, double e, double[] v, double[] u) {
        for (int j = 0; j < v.length; j++) {
            double value = x[j];
            v[j] += c * value;
            u[j] += e * value;
        }
    }

    static void update(float[] x, float c, float e, float[] v, float[] u) {
        for (int j = 0; j < v.length; j++) {
            float value = x[j];
            v[j] += c * value;
            u[j] += e * value;
        }
    }
}
