package dev.lockstep.bench;

import dev.lockstep.sgd.LinearModel;
import java.util.Arrays;

/** A dot product and two updates for each row, with Lockstep's own lazy average, which is the cheapest there is. */
abstract class LazyContender implements Contender {
    final Workload work;
    final int features;
    final boolean isFloat;
    final double[] x;
    final double[] v;
    final double[] u;
    final float[] floatX;
    final float[] floatV;
    final float[] floatU;

    private final boolean logistic;
    private final double[] scores;
    private double bias;
    private double biasSum;
    private double count = 1;

    LazyContender(Workload work) {
        this.work = work;
        features = work.cell.features();
        isFloat = work.cell.isFloat();
        logistic = work.cell.logistic();
        x = isFloat ? new double[0] : work.rows.doubleValues();
        v = new double[isFloat ? 0 : features];
        u = new double[v.length];
        floatX = isFloat ? work.rows.floatValues() : new float[0];
        floatV = new float[isFloat ? features : 0];
        floatU = new float[floatV.length];
        scores = work.newScores();
    }

    abstract double dot(int from, int to);

    /** The product with u, which only a prediction needs. */
    double dotU(int from, int to) {
        throw new UnsupportedOperationException(getClass().getSimpleName() + " does not predict");
    }

    abstract void update(int from, int to, double c, double e);

    @Override
    public final void pass() {
        double[] labels = work.labels();
        for (int row = 0; row < labels.length; row++) {
            int from = work.rows.offset(row), to = work.rows.offset(row + 1);
            double dot = dot(from, to);
            if (scores.length > 0) {
                scores[row] = dot + (biasSum - dotU(from, to)) / count;
            }
            step(from, to, dot, labels[row]);
        }
    }

    @Override
    public final double[] scores() {
        return scores;
    }

    final double step(int from, int to, double y) {
        return step(from, to, dot(from, to), y);
    }

    private double step(int from, int to, double dot, double y) {
        double z = dot + bias;
        double c = logistic ? work.step * y / (1 + Math.exp(y * z)) : work.step * (y - z);
        update(from, to, c, c * count++);
        bias += c;
        biasSum += bias;
        return z;
    }

    double average(int j, double iterates) {
        return isFloat ? floatV[j] - floatU[j] / iterates : v[j] - u[j] / iterates;
    }

    @Override
    public final LinearModel estimate() {
        double[] weights = new double[features];
        Arrays.setAll(weights, j -> average(j, count));
        return LinearModel.of(weights, biasSum / count);
    }
}
