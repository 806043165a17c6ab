package dev.lockstep.internal.simd;

import java.util.Arrays;

/**
 * The scalars of several weight vectors: chains, classes, or a method's sequences. A layout holds each one's v, u and
 * total, with θ = σv and Σpθ = total + Pv − u. Lanes come in groups, and a group's array has a vector for each quantity.
 */
public final class Lanes {
    /** The doubles in a vector; 1 on the scalar back end. */
    public static final int WIDTH = Math.max(1, Platform.current().bits() / Double.SIZE);

    /** The rows in a block. */
    public static final int ROWS = 4;

    /** γ before any decay, which is 0 in a lane that is idle or has diverged; λ; and the lane's part in its iterate, which is a factor on its p. */
    public static final int STEP = 0, L2 = WIDTH, EMPHASIS = 2 * WIDTH;

    /** The state: σ, P, the intercept b, and Σpb. */
    public static final int SIGMA = 3 * WIDTH, MASS = 4 * WIDTH, BIAS = 5 * WIDTH, BIAS_SUM = 6 * WIDTH;

    /** The present row's z, its loss's derivative by z, and for a prediction its ⟨x, u⟩ and ⟨x, total⟩. */
    public static final int SCORE = 7 * WIDTH, SLOPE = 8 * WIDTH, ON_U = 9 * WIDTH, ON_TOTAL = 10 * WIDTH;

    /** P before a slow step. Dual averaging has no P, and keeps its intercept's √n there. */
    public static final int OLD_MASS = 11 * WIDTH, BIAS_ROOT = OLD_MASS;

    /** From here on, single numbers of the first group serve all lanes: the next p, Σp, and the intercept's feature, 1 or 0. */
    public static final int NEXT_WEIGHT = 12 * WIDTH, WEIGHT_SUM = NEXT_WEIGHT + 1, INTERCEPT = NEXT_WEIGHT + 2;

    /** Each p is counted times this, 1 or 0, and the next is p times the growth plus the rise. */
    public static final int COUNTED = INTERCEPT + 1, GROWTH = INTERCEPT + 2, RISE = INTERCEPT + 3;

    /** The sizes between which a row is routine. */
    public static final int CEILING = RISE + 1, FLOOR = RISE + 2;

    /** A lone lane's −γ and 1 − γλ, after any decay, and its loss's δ. */
    public static final int DOWN = FLOOR + 1, SHRINK = FLOOR + 2, DELTA = FLOOR + 3;

    /** A lone lane's intercept before its last step. */
    public static final int OLD_BIAS = DELTA + 1;

    /** A slope past this is shown to the blow-up monitor. It is infinite for a loss whose slope is bounded. */
    public static final int SLOPE_LIMIT = OLD_BIAS + 1;

    /** For adaptive restarts: the w·r² past which a row is not routine, and its sum over the present window. */
    public static final int ERROR_LIMIT = SLOPE_LIMIT + 1, ERROR_SUM = SLOPE_LIMIT + 2;

    /** For each row of a block: its ⟨x, v⟩; and two vectors apart its c, with its e a group's size further. */
    public static final int ON_V = NEXT_WEIGHT + 16, MOVES = ON_V + ROWS * WIDTH;

    /** This far past each c is a copy for the next scores, since a load that spans a packed c's and e's stores stalls. */
    public static final int COPY = 2 * ROWS * WIDTH;

    /** A lone row's coefficients in a lone lane. */
    public static final int C = MOVES, E = MOVES + WIDTH;

    public final int count;

    /** Lanes that need only half a vector are packed: v and u share one, and so a multiply-add and a cache line. */
    public final int groupSize;

    public final double[][] groups;

    /** The first group, which is all that a lone lane has. */
    public final double[] first;

    public Lanes(int count, boolean lone, boolean intercept) {
        this.count = count;
        groupSize = count <= WIDTH / 2 && !lone ? WIDTH / 2 : WIDTH;
        groups = new double[(count + WIDTH - 1) / WIDTH][MOVES + 2 * COPY];
        Arrays.stream(groups).forEach(s -> Arrays.fill(s, EMPHASIS, SIGMA + WIDTH, 1));
        first = groups[0];
        first[INTERCEPT] = intercept ? 1 : 0;
    }

    public double get(int quantity, int lane) {
        return groupOf(lane)[quantity + (lane & (WIDTH - 1))];
    }

    public void set(int quantity, int lane, double value) {
        groupOf(lane)[quantity + (lane & (WIDTH - 1))] = value;
    }

    private double[] groupOf(int lane) {
        return lane == 0 ? first : groups[lane >> Integer.numberOfTrailingZeros(WIDTH)];
    }

    public void setState(int lane, double sigma, double mass, double bias, double biasSum) {
        set(SIGMA, lane, sigma);
        set(MASS, lane, mass);
        set(BIAS, lane, bias);
        set(BIAS_SUM, lane, biasSum);
    }

    /** Returns the weight p of the next iterate in the average, and counts it. */
    public static double takeWeight(double[] first) {
        double next = first[NEXT_WEIGHT], p = next * first[COUNTED];
        first[NEXT_WEIGHT] = Fma.of(next, first[GROWTH], first[RISE]);
        first[WEIGHT_SUM] += p;
        return p;
    }
}
