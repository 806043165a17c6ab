package dev.lockstep.bench;

/** What a user would write in place of each primitive, on whole arrays, so that C2 vectorizes the updates. Nothing is checked. */
final class PlainLoops {
    private PlainLoops() {}

    static void axpy(double[] x, double c, double[] v) {
        for (int j = 0; j < v.length; j++) {
            v[j] += c * x[j];
        }
    }

    static double sparseDot(int[] indices, double[] x, int count, double[] pairs) {
        double s0 = 0, s1 = 0;
        for (int i = 0; i < count; i++) {
            double sum = s1 + x[i] * pairs[2 * indices[i]];
            s1 = s0;
            s0 = sum;
        }
        return s0 + s1;
    }

    static void sparseUpdate(int[] indices, double[] x, int count, double c, double e, double[] pairs) {
        for (int i = 0; i < count; i++) {
            int at = 2 * indices[i];
            double value = x[i];
            pairs[at] += c * value;
            pairs[at + 1] += e * value;
        }
    }

    static void axpy(float[] x, float c, float[] v) {
        for (int j = 0; j < v.length; j++) {
            v[j] += c * x[j];
        }
    }

    static double sparseDot(int[] indices, float[] x, int count, double[] pairs) {
        double s0 = 0, s1 = 0;
        for (int i = 0; i < count; i++) {
            double sum = s1 + x[i] * pairs[2 * indices[i]];
            s1 = s0;
            s0 = sum;
        }
        return s0 + s1;
    }

    static void sparseUpdate(int[] indices, float[] x, int count, double c, double e, double[] pairs) {
        for (int i = 0; i < count; i++) {
            int at = 2 * indices[i];
            double value = x[i];
            pairs[at] += c * value;
            pairs[at + 1] += e * value;
        }
    }
}
