package dev.lockstep.internal.condition;

import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.engine.rule.SoftmaxLoss;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.sgd.Loss;
import java.util.Arrays;

/**
 * What stands for ℓ″ at each row's score. It is a secant of ℓ′, so it serves a loss with a kink, and a user's own. The secant
 * is as wide as it takes for the slopes to change by their own size.
 *
 * <p>Under softmax it is the mean over the directions in which the scores can differ, and each class has a factor of its own.
 */
public final class Curvature {
    private static final int WIDEST_EXPONENT = 512, ROWS_FOR_THE_WIDTH = 1024;

    /** A class that the sample lacks still bends the loss on other rows. */
    private static final double FLATTEST_CLASS = 0.01;

    final double[] ofRow;

    /** Over the rows, by their weights; 1 if the loss does not bend at all. */
    public final double mean;

    /** Each output's curvature over the mean. */
    final double[] ofOutput;

    public Curvature(Block rows, Models models, Loss loss) {
        ofOutput = new double[models.count()];
        Arrays.fill(ofOutput, 1);
        ofRow = models.count() == 1 ? secants(rows, models.only(), loss) : ofClasses(rows, models);
        double sum = 0, weights = 0;
        for (int i = 0; i < ofRow.length; i++) {
            sum += rows.weight(i) * ofRow[i];
            weights += rows.weight(i);
        }
        mean = sum > 0 && Double.isFinite(sum) ? sum / weights : 1;
    }

    /** The largest ℓ″ of a classifier. */
    public static double mostOf(Loss loss) {
        return SoftmaxLoss.is(loss) ? 0.5 : 0.25;
    }

    private static double[] secants(Block rows, Model model, Loss loss) {
        double[] scores = new double[rows.size()];
        rows.forEach(row -> scores[row.number] = model.score(row));
        double width = width(rows.labels, scores, loss);
        Arrays.setAll(scores, i -> at(rows.labels[i], scores[i], width, loss));
        return scores;
    }

    /** Also sets the classes' factors. A row far on the wrong side gets a least curvature, as in {@link #at}. */
    private double[] ofClasses(Block rows, Models models) {
        int classes = models.count();
        double[] each = new double[rows.size()], p = new double[classes], sums = new double[classes];
        rows.forEach(row -> {
            double loss = SoftmaxLoss.normalise(models.score(row, p), 0, classes, (int) row.label);
            for (int c = 0; c < classes; c++) {
                double slope = c == row.label ? 1 - p[c] : p[c],
                        bend = Math.max(p[c] * (1 - p[c]), slope / (2 * (1 + loss)));
                each[row.number] += bend / (classes - 1);
                sums[c] += row.weight * bend;
            }
        });
        double usual = Arrays.stream(sums).sum() / classes;
        Arrays.setAll(ofOutput, c -> usual > 0 ? Math.max(FLATTEST_CLASS, sums[c] / usual) : 1);
        return each;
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
