package dev.lockstep.internal.rows;

import dev.lockstep.sgd.Loss;

/** The labels that a rule takes: any finite number, ±1, or else the whole numbers below a count of classes. */
public record Labels(boolean signs, int classes) {
    public static final Labels NUMBERS = new Labels(false, 0), SIGNS = new Labels(true, 2);

    public static Labels of(Loss loss) {
        return loss.isClassification() ? SIGNS : NUMBERS;
    }

    public boolean include(double label) {
        if (signs) {
            return Math.abs(label) == 1;
        }
        return classes == 0 ? Double.isFinite(label) : label >= 0 && label < classes && label == (int) label;
    }

    @Override
    public String toString() {
        return signs
                ? "-1 or +1"
                : classes == 0 ? "finite" : classes == 2 ? "0 or 1" : "a whole number from 0 to " + (classes - 1);
    }
}
