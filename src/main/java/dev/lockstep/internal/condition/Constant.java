package dev.lockstep.internal.condition;

import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.sgd.Loss;

/** The best model without features. A clipped gradient would take very long to get there from 0. */
public final class Constant {
    private static final int ROWS = 1024;

    /** A classifier's score needs few digits, and lies within this. Labels may need all of a double's. */
    private static final int SCORE_BITS = 10, LABEL_BITS = 56, LARGEST_SCORE = 8;

    private Constant() {}

    /** Bisects on the slope, over some of the rows. */
    public static Model of(Block rows, Loss loss, boolean intercept) {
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
