package dev.lockstep.bench;

import dev.lockstep.data.Rows;
import dev.lockstep.sgd.LinearModel;
import dev.ludovic.netlib.blas.BLAS;
import java.util.Arrays;

/** Softmax with the lazy average, as one would write it without Lockstep. It checks nothing. */
abstract class LazySoftmax extends SoftmaxContender {
    /** A row's scores, and what its values are multiplied by on their way into v and u. */
    final double[] z = new double[classes], c = new double[classes], e = new double[classes];

    private final double[] bias = new double[classes], biasSum = new double[classes];
    private double iterates = 1;

    LazySoftmax(Cell cell) {
        super(cell);
    }

    /** Adds ⟨x, v⟩ to each z. */
    abstract void dot(int from, int to);

    abstract void update(int from, int to);

    abstract double average(int label, int j, double count);

    @Override
    final void pass(Rows rows) {
        for (int i = 0, length = work.length; i < rows.size(); i++) {
            System.arraycopy(bias, 0, z, 0, classes);
            dot(i * length, (i + 1) * length);
            move((int) rows.label(i));
            update(i * length, (i + 1) * length);
        }
    }

    private void move(int label) {
        double top = z[0], sum = 0;
        for (double score : z) {
            top = Math.max(top, score);
        }
        for (int k = 0; k < classes; k++) {
            z[k] = Math.exp(z[k] - top);
            sum += z[k];
        }
        double factor = 1 / sum;
        for (int k = 0; k < classes; k++) {
            c[k] = work.step * ((k == label ? 1 : 0) - factor * z[k]);
            e[k] = iterates * c[k];
            bias[k] += c[k];
            biasSum[k] += bias[k];
        }
        iterates++;
    }

    @Override
    final LinearModel estimate(int label) {
        double[] weights = new double[features];
        Arrays.setAll(weights, j -> average(label, j, iterates));
        return LinearModel.of(weights, biasSum[label] / iterates);
    }

    /** Plain loops on sparse rows. A feature has its classes' v side by side, and then their u. */
    static final class Loops extends LazySoftmax {
        private final double[] w = new double[2 * classes * features];

        Loops(Cell cell) {
            super(cell);
        }

        @Override
        void dot(int from, int to) {
            for (int i = from; i < to; i++) {
                int at = 2 * classes * work.indices[i];
                double x = work.values[i];
                for (int k = 0; k < classes; k++) {
                    z[k] += x * w[at + k];
                }
            }
        }

        @Override
        void update(int from, int to) {
            for (int i = from; i < to; i++) {
                int at = 2 * classes * work.indices[i];
                double x = work.values[i];
                for (int k = 0; k < classes; k++) {
                    w[at + k] += x * c[k];
                    w[at + classes + k] += x * e[k];
                }
            }
        }

        @Override
        double average(int label, int j, double count) {
            return w[2 * classes * j + label] - w[2 * classes * j + classes + label] / count;
        }
    }

    /** One dgemv and two dger, on dense rows. */
    static final class Blas extends LazySoftmax {
        private final BLAS blas;
        private final boolean byClass;
        private final double[] v = new double[classes * features], u = new double[classes * features];

        Blas(Cell cell, BLAS blas, boolean byClass) {
            super(cell);
            this.blas = blas;
            this.byClass = byClass;
        }

        @Override
        void dot(int from, int to) {
            int m = byClass ? features : classes, n = byClass ? classes : features;
            blas.dgemv(byClass ? "T" : "N", m, n, 1, v, 0, m, work.values, from, 1, 1, z, 0, 1);
        }

        @Override
        void update(int from, int to) {
            add(from, c, v);
            add(from, e, u);
        }

        private void add(int from, double[] byLabel, double[] matrix) {
            if (byClass) {
                blas.dger(features, classes, 1, work.values, from, 1, byLabel, 0, 1, matrix, 0, features);
            } else {
                blas.dger(classes, features, 1, byLabel, 0, 1, work.values, from, 1, matrix, 0, classes);
            }
        }

        @Override
        double average(int label, int j, double count) {
            int at = byClass ? label * features + j : j * classes + label;
            return v[at] - u[at] / count;
        }
    }
}
