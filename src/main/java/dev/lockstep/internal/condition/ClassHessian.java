package dev.lockstep.internal.condition;

import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowView;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Softmax's own Hessian on a sample, as products with it: the matrix would have a block for each pair of classes. The one that
 * the classes share is the preconditioner. By itself it would overstate the distance many times over, as a feature that tells one
 * class bends that class's loss alone.
 */
final class ClassHessian {
    /** Rows times classes. */
    private static final int MOST_CHANCES = 1 << 21;

    private static final int MOST_ITERATIONS = 16;

    /** An iteration that adds under this share of the gain is the last. */
    private static final double SETTLED = 0.02;

    /** This much of the shared Hessian stands in for the rows that the sample lacks. */
    private static final double RIDGE = 0.01;

    private final Hessian shared;
    private final Block rows;
    private final double l2;
    private final boolean intercept;
    private final int classes, size;
    private final int[] placeOf, places;
    private final double[] values;
    private final double[][] chances;

    ClassHessian(Block sample, Models models, Hessian shared, boolean intercept, double l2) {
        this.shared = shared;
        this.intercept = intercept;
        this.l2 = l2;
        classes = models.count();
        size = shared.factor.size;
        rows = sample.spaced(MOST_CHANCES / classes);
        placeOf = shared.places(sample.features);
        places = new int[size];
        values = new double[size];
        chances = new double[rows.size()][classes];
        rows.forEach(row -> setChances(models.score(row, chances[row.number]), (int) row.label));
    }

    /** Far on the wrong side the loss is straight, and a flat parabola would promise more than the row has to lose. */
    private void setChances(double[] scores, int label) {
        double loss = SoftmaxLoss.normalise(scores, 0, classes, label), least = 1 / (2 * (1 + loss));
        if (scores[label] < least) {
            double rest = (1 - least) / (1 - scores[label]);
            Arrays.setAll(scores, c -> c == label ? least : rest * scores[c]);
        }
    }

    /** Corrects a distance that was taken with the shared Hessian. */
    Distance correct(Distance rough, Models gradients) {
        double[][] slopes = new double[classes][];
        Arrays.setAll(slopes, c -> shared.covered(gradients.get(c)));
        Arrays.stream(slopes).forEach(shared.factor::solveLower);
        double part = steepestPart(slopes);
        return new Distance(Math.max(part, gain(slopes)), part, rough.directions(), rough.suspects());
    }

    /** The gain along the one direction that looks best. */
    private double steepestPart(double[][] slopes) {
        int label = 0, place = 0;
        for (int c = 0; c < classes; c++) {
            for (int i = 0; i < size; i++) {
                if (Math.abs(slopes[c][i]) > Math.abs(slopes[label][place])) {
                    label = c;
                    place = i;
                }
            }
        }
        double[][] way = new double[classes][size];
        way[label][place] = 1;
        return slopes[label][place] * slopes[label][place] / 2 / times(way)[label][place];
    }

    /** ½gᵀH⁻¹g by conjugate gradients, which come at it from below. They use the slopes up. */
    private double gain(double[][] left) {
        double[][] way = Arrays.stream(left).map(double[]::clone).toArray(double[][]::new);
        double square = dot(left, left), total = 0, last = 1;
        for (int i = 0; i < MOST_ITERATIONS && square > 0 && last > SETTLED * total; i++) {
            double[][] bent = times(way);
            double step = square / dot(way, bent), before = square;
            last = step * square / 2;
            total += last;
            for (int c = 0; c < classes; c++) {
                Cholesky.add(-step, bent[c], left[c], 0);
            }
            square = dot(left, left);
            for (int c = 0; c < classes; c++) {
                for (int place = 0; place < size; place++) {
                    way[c][place] = left[c][place] + square / before * way[c][place];
                }
            }
        }
        return total;
    }

    private double dot(double[][] one, double[][] other) {
        return IntStream.range(0, classes)
                .mapToDouble(c -> Cholesky.dot(one[c], other[c], 0))
                .sum();
    }

    /** Takes and returns vectors, one for each class, in the coordinates where the shared Hessian is the identity. */
    private double[][] times(double[][] way) {
        double[][] moves = new double[size][classes], sums = new double[size][classes];
        for (int c = 0; c < classes; c++) {
            double[] move = way[c].clone();
            shared.factor.solveUpper(move);
            for (int place = 0; place < size; place++) {
                moves[place][c] = move[place];
                sums[place][c] = place > 0 ? l2 * move[place] : 0;
            }
        }
        double[] scores = new double[classes];
        rows.forEach(row -> addRow(row, moves, scores, sums));
        double[][] bent = new double[classes][size];
        for (int c = 0; c < classes; c++) {
            for (int place = 0; place < size; place++) {
                bent[c][place] = sums[place][c];
            }
            shared.factor.solveLower(bent[c]);
            Cholesky.add(RIDGE * shared.ofOutput[c], way[c], bent[c], 0);
        }
        return bent;
    }

    /** The row's slopes change by diag(p) − ppᵀ times its scores' change. */
    private void addRow(RowView row, double[][] moves, double[] change, double[][] sums) {
        int count = gather(row);
        System.arraycopy(moves[0], 0, change, 0, classes);
        for (int i = 0; i < count; i++) {
            Cholesky.add(values[i], moves[places[i]], change, 0);
        }
        double[] p = chances[row.number];
        double mean = Cholesky.dot(p, change, 0);
        for (int c = 0; c < classes; c++) {
            change[c] = row.weight / rows.size() * p[c] * (change[c] - mean);
        }
        Cholesky.add(intercept ? 1 : 0, change, sums[0], 0);
        for (int i = 0; i < count; i++) {
            Cholesky.add(values[i], change, sums[places[i]], 0);
        }
    }

    /** Lists a row's covered entries, with no branch to mispredict, and returns their count. */
    private int gather(RowView row) {
        int count = 0;
        for (int at = row.from; at < row.to; at++) {
            places[count] = placeOf[row.column(at)];
            values[count] = row.value(at);
            count += Integer.signum(places[count]);
        }
        return count;
    }
}
