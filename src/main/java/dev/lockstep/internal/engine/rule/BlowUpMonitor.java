package dev.lockstep.internal.engine.rule;

import java.util.Arrays;

/**
 * Tells one chain's exponential blow-up from a jump in its errors, long before anything overflows. An outlier or a
 * change in the data raises the peak loss derivative once or twice. A blow-up doubles it again and again, and takes the
 * scores far outside the labels' range.
 *
 * <p>The monitor sees only the rows whose derivative is twice the last that it saw in the present window, which is a
 * few rows in thousands. Its state is {@link #SIZE} doubles at an offset. To fit a kernel's state, each holds two
 * numbers, cut to 21 significant bits.
 */
public final class BlowUpMonitor {
    /** The steps in a window. A window in which the peak does not double resets the count of doublings. */
    public static final int WINDOW = 4096;

    /**
     * One jump sets a few records in quick succession, so doublings count only if they are over this many steps apart.
     */
    private static final int SPACING = 4;

    /** Doublings do not count in a chain's first steps either, which set its first records. */
    private static final int START = 32;

    /** A chain stays suspect for at least this many steps. */
    private static final int LEAST_SUSPICION = 32;

    /** The numbers of doublings that make a chain suspect, and that count as a blow-up. */
    private static final int SUSPECT = 4, FATAL = 6;

    /**
     * The same for <i>far rises</i>: fourfold rises at scores outside the labels' range. They count at any spacing, and
     * are forgotten {@code FAR_MEMORY} steps after the last.
     */
    private static final int FAR_SUSPECT = 5, FAR_FATAL = 8, FAR_MEMORY = 1 << 20;

    /**
     * A second far rise, to this many times the bound on a useful score, is suspect at once, as the next few steps
     * could ruin a snapshot.
     */
    private static final double VERY_FAR = 256;

    /**
     * The window's largest |ℓ′|; |ℓ′| at the last doubling, and the number of doublings; and the same two for far
     * rises.
     */
    private static final int PEAK = 0, RECORD = 1, DOUBLINGS = 2, FAR_RECORD = 3, FAR_RISES = 4;

    /** The least and greatest label seen in this window, and the last window's bound on a useful score. */
    private static final int LOW = 5, HIGH = 6, OLD_BOUND = 7;

    /** In steps from the window's start: when the next doubling counts, the last far rise, the last doubling, and the end of the suspicion. */
    private static final int QUIET_UNTIL = 8, FAR_STEP = 9, LAST_STEP = 10, SUSPECT_UNTIL = 11;

    public static final int SIZE = 6;

    private BlowUpMonitor() {}

    private static double get(double[] s, int at, int field) {
        return Double.longBitsToDouble(Double.doubleToRawLongBits(s[at + field / 2]) >>> (field % 2 * 32) << 32);
    }

    /** An infinity in the upper half would make the double a NaN, whose bits not every copy keeps. */
    private static void set(double[] s, int at, int field, double value) {
        long half = Double.doubleToRawLongBits(Math.min(value, Double.MAX_VALUE)) >>> 32, shift = field % 2 * 32L;
        long other = Double.doubleToRawLongBits(s[at + field / 2]) & ~(0xFFFFFFFFL << shift);
        s[at + field / 2] = Double.longBitsToDouble(other | (half << shift));
    }

    public static void reset(double[] s, int at, long steps) {
        Arrays.fill(s, at, at + SIZE, 0);
        set(s, at, QUIET_UNTIL, (double) (steps % WINDOW + START));
        set(s, at, LAST_STEP, (double) (steps % WINDOW));
        set(s, at, LOW, Double.MAX_VALUE);
        set(s, at, HIGH, -Double.MAX_VALUE);
    }

    /** Takes the ℓ′ of the row that follows {@code steps} steps, and returns whether the chain has blown up. */
    static boolean observe(double[] s, int at, long steps, double derivative, double score, double label) {
        double step = (double) (steps % WINDOW + 1), magnitude = Math.abs(derivative);
        set(s, at, PEAK, Math.max(get(s, at, PEAK), magnitude));
        set(s, at, LOW, Math.min(get(s, at, LOW), label));
        set(s, at, HIGH, Math.max(get(s, at, HIGH), label));
        if (!(magnitude > 2 * get(s, at, RECORD))) {
            return false;
        }
        double doublings = get(s, at, DOUBLINGS),
                rises = get(s, at, FAR_RISES),
                interval = step - get(s, at, LAST_STEP);
        set(s, at, RECORD, magnitude);
        set(s, at, LAST_STEP, step);
        if (step > get(s, at, QUIET_UNTIL)) {
            set(s, at, DOUBLINGS, ++doublings);
            set(s, at, QUIET_UNTIL, step + SPACING);
        }
        double bound = Math.max(labelBound(s, at), get(s, at, OLD_BOUND));
        // A classifier's large score is harmless if the loss asks for a larger one still.
        if (!(Math.abs(score) > bound && derivative * score > 0)) {
            return false;
        }
        if (magnitude > 4 * get(s, at, FAR_RECORD)) {
            set(s, at, FAR_RECORD, magnitude);
            set(s, at, FAR_STEP, step);
            rises++;
        }
        boolean fast = doublings > 0 && rises > 1 && Math.abs(score) > VERY_FAR * bound;
        if (fast || doublings >= SUSPECT || rises >= FAR_SUSPECT) {
            // If the growth goes on, the next doubling comes about as soon as this one did.
            set(s, at, SUSPECT_UNTIL, step + LEAST_SUSPICION + 4 * interval);
        }
        set(s, at, FAR_RISES, doublings >= FATAL ? FAR_FATAL : rises);
        return hasBlownUp(s, at);
    }

    public static boolean hasBlownUp(double[] s, int at) {
        return get(s, at, FAR_RISES) >= FAR_FATAL;
    }

    /**
     * No useful score exceeds the labels by more than their range. The factor makes up for the bits that storing them
     * cuts off.
     */
    private static double labelBound(double[] s, int at) {
        double low = get(s, at, LOW), high = get(s, at, HIGH);
        return Math.max(0, (1 + 0x1p-18) * Math.max(-low, high) + (high - low));
    }

    public static void endWindow(double[] s, int at) {
        double peak = get(s, at, PEAK);
        if (peak < get(s, at, RECORD)) {
            set(s, at, RECORD, peak);
            set(s, at, DOUBLINGS, 0);
        }
        if (peak < get(s, at, FAR_RECORD) / 2) {
            set(s, at, SUSPECT_UNTIL, 0);
        }
        for (int time = QUIET_UNTIL; time <= SUSPECT_UNTIL; time++) {
            set(s, at, time, Math.max(get(s, at, time) - WINDOW, -2.0 * FAR_MEMORY));
        }
        if (get(s, at, FAR_STEP) < -FAR_MEMORY) {
            set(s, at, FAR_RECORD, 0);
            set(s, at, FAR_RISES, 0);
        }
        set(s, at, OLD_BOUND, labelBound(s, at));
        set(s, at, PEAK, 0);
        set(s, at, LOW, Double.MAX_VALUE);
        set(s, at, HIGH, -Double.MAX_VALUE);
    }

    /** Returns for how many more steps the chain is suspected of a blow-up, or 0 if it is not. */
    public static double suspicion(double[] s, int at, long steps) {
        return Math.max(0, get(s, at, SUSPECT_UNTIL) - (double) (steps % WINDOW));
    }

    static void setSuspicion(double[] s, int at, long steps, double remaining) {
        set(s, at, SUSPECT_UNTIL, remaining == 0 ? 0 : (double) (steps % WINDOW) + remaining);
    }
}
