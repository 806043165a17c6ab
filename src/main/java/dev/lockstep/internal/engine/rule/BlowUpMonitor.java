package dev.lockstep.internal.engine.rule;

import java.util.Arrays;

/**
 * Tells one chain's exponential blow-up from a jump in its errors, long before anything overflows. A wild row or a change in the data
 * raises the peak slope once or twice. A blow-up doubles it again and again, and takes the scores far outside the labels.
 *
 * <p>It sees only the rows whose slope is twice the last that it saw in the present window, which is a few rows in thousands.
 */
final class BlowUpMonitor {
    /** The steps in a window. One in which the peak does not double forgets the doublings so far. */
    static final int WINDOW = 4096;

    /** One jump gives a few records in quick succession, so doublings count only this many steps apart. */
    private static final int SPACING = 4;

    /** Nor do they count in a chain's first steps, which set its first records. */
    private static final int START = 32;

    /** A chain stays suspect for at least so many steps. */
    private static final int LEAST_SUSPICION = 32;

    /** So many doublings make a chain suspect, and so many are a blow-up. */
    private static final int SUSPECT = 4, FATAL = 6;

    /** The same for fourfold rises at scores outside the labels. Those count however fast or slowly they come, within so many steps. */
    private static final int FAR_SUSPECT = 5, FAR_FATAL = 8, FAR_MEMORY = 1 << 20;

    /** A second rise to so many times the labels is suspect at once, as the next few steps could ruin a snapshot. */
    private static final double VERY_FAR = 256;

    /** The window's largest slope; the slope at the last doubling, their count, and the step after which the next counts. */
    private static final int PEAK = 0, RECORD = 1, DOUBLINGS = 2, QUIET_UNTIL = 3;

    /** The same outside the labels; the steps of the last rise of that kind and of the last doubling; and the end of the suspicion. */
    private static final int FAR_RECORD = 4, FAR_RISES = 5, FAR_STEP = 6, LAST_STEP = 7, SUSPECT_UNTIL = 8;

    /** The least and greatest label seen in this window, and in the one before. */
    private static final int LOW = 9, HIGH = 10, OLD_LOW = 11, OLD_HIGH = 12;

    static final int SIZE = 13;

    final double[] state = new double[SIZE];

    void reset(long steps) {
        Arrays.fill(state, 0);
        state[QUIET_UNTIL] = (double) steps + START;
        state[LAST_STEP] = (double) steps;
        state[LOW] = state[OLD_LOW] = Double.POSITIVE_INFINITY;
        state[HIGH] = state[OLD_HIGH] = Double.NEGATIVE_INFINITY;
    }

    /** Takes a row's ℓ′, and returns whether the chain has blown up. */
    boolean observe(long number, double derivative, double score, double label) {
        double[] s = state;
        double step = (double) number, slope = Math.abs(derivative);
        s[PEAK] = Math.max(s[PEAK], slope);
        s[LOW] = Math.min(s[LOW], label);
        s[HIGH] = Math.max(s[HIGH], label);
        if (!(slope > 2 * s[RECORD])) {
            return false;
        }
        s[RECORD] = slope;
        if (step > s[QUIET_UNTIL]) {
            s[DOUBLINGS]++;
            s[QUIET_UNTIL] = step + SPACING;
        }
        double interval = step - s[LAST_STEP];
        s[LAST_STEP] = step;
        double bound = labelBound();
        // A classifier's large score is no fault if the loss asks for a larger one still.
        if (!(Math.abs(score) > bound && derivative * score > 0)) {
            return false;
        }
        if (slope > 4 * s[FAR_RECORD]) {
            s[FAR_RECORD] = slope;
            s[FAR_RISES]++;
            s[FAR_STEP] = step;
        }
        boolean fast = s[DOUBLINGS] > 0 && s[FAR_RISES] > 1 && Math.abs(score) > VERY_FAR * bound;
        if (fast || s[DOUBLINGS] >= SUSPECT || s[FAR_RISES] >= FAR_SUSPECT) {
            // If the growth goes on, the next doubling comes about as soon as this one did.
            s[SUSPECT_UNTIL] = step + LEAST_SUSPICION + 4 * interval;
        }
        return s[DOUBLINGS] >= FATAL || s[FAR_RISES] >= FAR_FATAL;
    }

    /** No useful score is larger than the labels by more than their range. */
    private double labelBound() {
        double low = Math.min(state[LOW], state[OLD_LOW]), high = Math.max(state[HIGH], state[OLD_HIGH]);
        return Math.max(-low, high) + (high - low);
    }

    void endWindow(long steps) {
        double[] s = state;
        if (s[PEAK] < s[RECORD]) {
            s[RECORD] = s[PEAK];
            s[DOUBLINGS] = 0;
        }
        if (s[PEAK] < s[FAR_RECORD] / 2) {
            s[SUSPECT_UNTIL] = 0;
        }
        if ((double) steps > s[FAR_STEP] + FAR_MEMORY) {
            s[FAR_RECORD] = s[FAR_RISES] = 0;
        }
        s[PEAK] = 0;
        s[OLD_LOW] = s[LOW];
        s[OLD_HIGH] = s[HIGH];
        s[LOW] = Double.POSITIVE_INFINITY;
        s[HIGH] = Double.NEGATIVE_INFINITY;
    }

    /** For how many more steps the errors count as growing like those of a blow-up that is not yet sure; 0 if they do not. */
    double suspicion(long steps) {
        return Math.max(0, state[SUSPECT_UNTIL] - (double) steps);
    }

    void setSuspicion(long steps, double remaining) {
        state[SUSPECT_UNTIL] = remaining == 0 ? 0 : (double) steps + remaining;
    }
}
