package dev.lockstep.internal.engine.rule;

import java.util.Arrays;

/**
 * Keeps the default momentum stable. The theory's α suits only rows of even leverage, which no online method can know in advance. So
 * when the progressive error rises, the momentum restarts from the iterate, as O'Donoghue and Candès restart it, with a smaller α.
 */
final class AdaptiveRestart {
    /** The number of steps over which errors are summed. */
    static final int WINDOW = 256;

    /**
     * A window whose error is this many times the lowest level triggers a restart. Noise alone causes far smaller
     * rises.
     */
    private static final double RISE = 3;

    /** Each restart divides α by 2³. A restart takes O(features), so their number is limited. */
    private static final int CUT = 3, MOST_RESTARTS = 6;

    /**
     * A squared error of this many times the usual one may come from a row that overshoots. Under 1 in 10⁴ normal
     * errors are as large.
     */
    private static final double LARGE_ERROR = 16;

    /**
     * The running mean of the windows' sums since the last restart, its lowest value, the numbers of windows and of
     * restarts, and the step before this window.
     */
    private static final int LEVEL = 0, LOWEST = 1, WINDOWS = 2, RESTARTS = 3, SINCE = 4;

    /**
     * The weighted squared error w·r² past which a row is checked for overshoot, and the sum of w·r² over this window.
     */
    private static final int LIMIT = 5, SUM = 6;

    final double[] state = new double[7];

    void reset(long steps) {
        Arrays.fill(state, 0);
        state[SINCE] = (double) steps;
        state[LIMIT] = Double.POSITIVE_INFINITY;
    }

    boolean isLarge(double error) {
        return error > state[LIMIT];
    }

    void add(double error) {
        state[SUM] += error;
    }

    /** Returns whether to restart. */
    boolean endWindow(long steps) {
        double[] s = state;
        double sum = s[SUM];
        // A late start or a merge leaves a window of another length, whose sum is not comparable.
        boolean whole = (double) steps - s[SINCE] == WINDOW;
        boolean restarts = whole && s[WINDOWS] > 0 && sum > RISE * s[LOWEST] && s[RESTARTS] < MOST_RESTARTS;
        if (restarts) {
            s[RESTARTS]++;
            s[WINDOWS] = 0;
        }
        if (whole) {
            // The mean looks back over a quarter of the windows, which evens out the ripples that momentum makes.
            s[LEVEL] = ++s[WINDOWS] == 1 ? sum : s[LEVEL] + (sum - s[LEVEL]) * 4 / (s[WINDOWS] + 3);
            s[LOWEST] = s[WINDOWS] == 1 ? sum : Math.min(s[LOWEST], s[LEVEL]);
        }
        s[SINCE] = (double) steps;
        s[LIMIT] = s[WINDOWS] == 0 ? Double.POSITIVE_INFINITY : LARGE_ERROR * Math.min(sum, s[LEVEL]) / WINDOW;
        s[SUM] = 0;
        return restarts;
    }

    /** The ratio of the present α to the first. */
    double factor() {
        return Math.scalb(1.0, -CUT * (int) state[RESTARTS]);
    }
}
