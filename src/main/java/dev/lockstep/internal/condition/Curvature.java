package dev.lockstep.internal.condition;

import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.sgd.Loss;

/**
 * What stands for ℓ″ at each row's score. It is a secant of ℓ′, so it serves a loss with a kink, and a user's own. The secant
 * is as wide as it takes for the slopes to change by their own size.
 */
public final class Curvature {
    private static final int WIDEST_EXPONENT = 512, ROWS_FOR_THE_WIDTH = 1024;

    final double[] ofRow;

    /** Over the rows, by their weights; 1 if the loss does not bend at all. */
    public final double mean;

    public Curvature(Block rows, Model model, Loss loss) {
        double[] scores = new double[rows.size()];
        rows.forEach(row -> scores[row.number] = model.score(row));
        double width = width(rows.labels, scores, loss), sum = 0, weights = 0;
        ofRow = new double[scores.length];
        for (int i = 0; i < scores.length; i++) {
            ofRow[i] = at(rows.labels[i], scores[i], width, loss);
            sum += rows.weight(i) * ofRow[i];
            weights += rows.weight(i);
        }
        mean = sum > 0 && Double.isFinite(sum) ? sum / weights : 1;
    }

    private static double at(double label, double score, double width, Loss loss) {
        double slope = Math.abs(loss.derivative(label, score));
        // Far on the wrong side a loss is straight, and a flatter parabola would promise more than the row has to lose.
        double least = slope == 0 ? 0 : slope / (2 * (width + Math.abs(loss.value(label, score)) / slope));
        return Math.max(least, rise(label, score, width, loss) / (2 * width));
    }

    private static double rise(double label, double score, double width, Loss loss) {
        return Math.abs(loss.derivative(label, score + width) - loss.derivative(label, score - width));
    }

    /** Bisects over the powers of 2. */
    private static double width(double[] labels, double[] scores, Loss loss) {
        int low = -WIDEST_EXPONENT, high = WIDEST_EXPONENT;
        while (high - low > 1) {
            int middle = (low + high) / 2;
            double surplus = 0, width = Math.scalb(1.0, middle);
            for (int i = 0; i < scores.length; i += 1 + scores.length / ROWS_FOR_THE_WIDTH) {
                surplus += rise(labels[i], scores[i], width, loss) - Math.abs(loss.derivative(labels[i], scores[i]));
            }
            if (surplus <= 0) {
                low = middle;
            } else {
                high = middle;
            }
        }
        return Math.scalb(1.0, high);
    }
}
