package dev.lockstep.internal.condition;

import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.sgd.Loss;
import java.util.Arrays;

/** The best intercept-only model. A loss with a bounded derivative would take many steps to reach it from 0. */
public final class ConstantModel {
    private static final int ROWS = 1024;

    /**
     * The number of bisections for a classifier, which needs few digits, and for a regression, which may need all of a
     * double's. A classifier's intercept lies within ±{@code LARGEST_SCORE}.
     */
    private static final int SCORE_BITS = 10, LABEL_BITS = 56, LARGEST_SCORE = 8;

    private ConstantModel() {}

    public static Models of(Block rows, Loss loss, int outputs, boolean intercept) {
        if (outputs == 1) {
            return new Models(of(rows, loss, intercept));
        }
        return intercept ? ofClasses(rows, outputs) : Models.zeros(outputs, rows.features);
    }

    /** Returns the centred log frequencies of the classes. A pseudocount of half a row keeps them finite. */
    private static Models ofClasses(Block rows, int classes) {
        double[] weights = new double[classes], zeros = new double[rows.features];
        rows.forEach(row -> weights[(int) row.label] += row.weight);
        double half = Arrays.stream(weights).sum() / rows.size() / 2;
        double[] logarithms =
                Arrays.stream(weights).map(weight -> Math.log(weight + half)).toArray();
        double mean = Arrays.stream(logarithms).sum() / classes;
        return new Models(classes, c -> new Model(zeros, logarithms[c] - mean));
    }

    /** Finds the zero of the summed loss derivative by bisection, on a subsample of the rows. */
    private static Model of(Block rows, Loss loss, boolean intercept) {
        int stride = 1 + rows.size() / ROWS;
        double radius = loss.isClassification() ? LARGEST_SCORE : 0, score = 0;
        for (int i = 0; i < rows.size(); i += stride) {
            radius = Math.max(radius, Math.abs(rows.labels[i]));
        }
        for (int bits = loss.isClassification() ? SCORE_BITS : LABEL_BITS; intercept && bits > 0; bits--) {
            double derivative = 0;
            for (int i = 0; i < rows.size(); i += stride) {
                derivative += rows.weight(i) * loss.derivative(rows.labels[i], score);
            }
            radius /= 2;
            score += derivative < 0 ? radius : derivative == 0 ? 0 : -radius;
        }
        return new Model(new double[rows.features], score);
    }
}
