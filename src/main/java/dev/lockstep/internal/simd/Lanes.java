package dev.lockstep.internal.simd;

import java.util.Arrays;
import java.util.List;

/**
 * The scalars of several weight vectors: chains, classes, or a method's sequences. A layout holds each one's v, u and
 * total, with θ = σv and Σpθ = total + Pv − u. Lanes come in groups, and a group's array has a vector for each quantity.
 */
public final class Lanes {
    /** The doubles in a vector; 1 on the scalar back end. */
    public static final int WIDTH = Math.max(1, Platform.current().bits() / Double.SIZE);

    /** The rows in a block. */
    public static final int ROWS = 4;

    /** γ before any decay, which is 0 in a lane that is idle or has diverged; λ; and a factor on the lane's p. */
    public static final int STEP = 0, L2 = WIDTH, EMPHASIS = 2 * WIDTH;

    /** The state: σ, P, the intercept b, and Σpb. */
    public static final int SIGMA = 3 * WIDTH, MASS = 4 * WIDTH, BIAS = 5 * WIDTH, BIAS_SUM = 6 * WIDTH;

    public static final List<Integer> STATE = List.of(SIGMA, MASS, BIAS, BIAS_SUM);

    /** The present row's z, its loss's derivative by z, and for a prediction its ⟨x, u⟩ and ⟨x, total⟩. */
    public static final int SCORE = 7 * WIDTH, SLOPE = 8 * WIDTH, ON_U = 9 * WIDTH, ON_TOTAL = 10 * WIDTH;

    /** A lone lane's last −γw, and the intercept before it; and P before a slow step. */
    public static final int GAIN = 11 * WIDTH, OLD_BIAS = 12 * WIDTH, OLD_MASS = 13 * WIDTH;

    /** For each row of a block: its ⟨x, v⟩; and two vectors apart its c, with its e a group's size further. */
    public static final int ON_V = 14 * WIDTH, MOVES = ON_V + ROWS * WIDTH;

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

    public final double interceptFeature;

    public Lanes(int count, boolean lone, boolean intercept) {
        this.count = count;
        groupSize = count <= WIDTH / 2 && !lone ? WIDTH / 2 : WIDTH;
        groups = new double[(count + WIDTH - 1) / WIDTH][MOVES + 2 * COPY];
        Arrays.stream(groups).forEach(s -> Arrays.fill(s, EMPHASIS, SIGMA + WIDTH, 1));
        first = groups[0];
        interceptFeature = intercept ? 1 : 0;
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

    /** A lone lane's score, from a row's product with v. */
    public static double score(double[] s, double dot) {
        return Fma.of(s[SIGMA], dot, s[BIAS]);
    }

    /** The same from its products with v before the last step and with that step's row. One multiply-add waits for the loss. */
    public double scoreAfterStep(double[] s, double dotBefore, double productOfRows) {
        return Fma.of(s[SLOPE], s[GAIN] * (productOfRows + interceptFeature), Fma.of(s[SIGMA], dotBefore, s[OLD_BIAS]));
    }
}
