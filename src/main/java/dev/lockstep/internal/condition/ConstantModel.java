package dev.lockstep.internal.condition;

import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.Models;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.sgd.Loss;
import java.util.Arrays;

/** The best model without features. A clipped gradient would take very long to get there from 0. */
public final class ConstantModel {
    private static final int ROWS = 1024;

    /** A classifier's score needs few digits, and lies within this. Labels may need all of a double's. */
    private static final int SCORE_BITS = 10, LABEL_BITS = 56, LARGEST_SCORE = 8;

    private ConstantModel() {}

    public static Models of(Block rows, Loss loss, int outputs, boolean intercept) {
        if (outputs == 1) {
            return new Models(of(rows, loss, intercept));
        }
        return intercept ? ofClasses(rows, outputs) : Models.zeros(outputs, rows.features);
    }

    /** The logarithms of the classes' shares, around 0. Half a row more keeps that of an absent class finite. */
    private static Models ofClasses(Block rows, int classes) {
        double[] weights = new double[classes], zeros = new double[rows.features];
        rows.forEach(row -> weights[(int) row.label] += row.weight);
        double half = Arrays.stream(weights).sum() / rows.size() / 2;
        double[] logarithms =
                Arrays.stream(weights).map(weight -> Math.log(weight + half)).toArray();
        double mean = Arrays.stream(logarithms).sum() / classes;
        return new Models(classes, c -> new Model(zeros, logarithms[c] - mean));
    }

    /** Bisects on the slope, over some of the rows. */
    private static Model of(Block rows, Loss loss, boolean intercept) {
        int stride = 1 + rows.size() / ROWS;
        double reach = loss.isClassification() ? LARGEST_SCORE : 0, score = 0;
        for (int i = 0; i < rows.size(); i += stride) {
            reach = Math.max(reach, Math.abs(rows.labels[i]));
        }
        for (int bits = loss.isClassification() ? SCORE_BITS : LABEL_BITS; intercept && bits > 0; bits--) {
            double slope = 0;
            for (int i = 0; i < rows.size(); i += stride) {
                slope += rows.weight(i) * loss.derivative(rows.labels[i], score);
            }
            reach /= 2;
            score += slope < 0 ? reach : slope == 0 ? 0 : -reach;
        }
        return new Model(new double[rows.features], score);
    }
}
