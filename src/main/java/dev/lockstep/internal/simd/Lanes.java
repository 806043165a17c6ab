package dev.lockstep.internal.simd;

import java.util.Arrays;

/**
 * The scalars of several weight vectors: chains, classes, or a method's sequences. A layout holds each one's v, u and
 * total, with θ = σv and Σpθ = total + Pv − u. Lanes come in groups of one vector's width, and a group's array has one
 * vector for each quantity.
 */
public final class Lanes {
    /** The doubles in a vector; 1 on the scalar back end. */
    public static final int WIDTH = Math.max(1, Platform.current().bits() / Double.SIZE);

    /** The rows in a block. */
    public static final int ROWS = 4;

    /**
     * G1 starts a large array at a region boundary. The array's header and this many doubles then fill a cache line, so
     * what follows is aligned.
     */
    public static final int PAD = 6;

    /** The state: σ, P, the intercept b, and Σpb. */
    public static final int SIGMA = 0, MASS = WIDTH, BIAS = 2 * WIDTH, BIAS_SUM = 3 * WIDTH;

    /**
     * The offset in the first group of the {@link Scalars} that all lanes share. They are stored in the gap after the
     * state.
     */
    public static final int CLOCK = 4 * WIDTH - Scalars.WEIGHT_SUM;

    /**
     * γ before any decay, which is 0 in a lane that is idle or has diverged; λ; and the lane's factor in its iterate,
     * which also multiplies its p.
     */
    public static final int STEP = Scalars.LENGTH * WIDTH, L2 = STEP + WIDTH, MIX_WEIGHT = STEP + 2 * WIDTH;

    /** P before a slow-path step. Dual averaging has no P, and keeps its intercept's √n there. */
    public static final int OLD_MASS = STEP + 3 * WIDTH, BIAS_ROOT = OLD_MASS;

    /** The present row's z, its loss's derivative by z, and for a prediction its ⟨x, u⟩ and ⟨x, total⟩. */
    public static final int SCORE = STEP + 4 * WIDTH,
            DERIVATIVE = SCORE + WIDTH,
            ON_U = SCORE + 2 * WIDTH,
            ON_TOTAL = SCORE + 3 * WIDTH;

    /**
     * For each row of a block: its ⟨x, v⟩, and its update's coefficients. The rows' c are two vectors apart, and each e
     * follows its c by the group's size.
     */
    public static final int ON_V = ON_TOTAL + WIDTH, COEFFS = ON_V + ROWS * WIDTH;

    /**
     * A copy of each c is stored this far past it, for the next scores. In a packed group the store of e overlaps c,
     * and a load that spans two stores stalls.
     */
    public static final int COPY = 2 * ROWS * WIDTH;

    /** The number of doubles that a kernel's single lane takes, counted from its scalars. */
    public static final int SINGLE_LENGTH = ON_V / WIDTH + 1;

    public final int count;

    /** Lanes that need only half a vector are packed: v and u share one, and so a multiply-add and a cache line. */
    public final int groupSize;

    public final double[][] groups;

    /** The first group, and the offset of its shared {@link Scalars}. */
    public final double[] first;

    public final int clock;

    /** A quantity's index in its group is {@code offset + (quantity >> shift)}. */
    private final int offset, shift;

    private final int length;

    public Lanes(int count, boolean single) {
        this.count = count;
        groupSize = count <= WIDTH / 2 && !single ? WIDTH / 2 : WIDTH;
        groups = new double[(count + WIDTH - 1) / WIDTH][COEFFS + 2 * COPY];
        for (double[] s : groups) {
            Arrays.fill(s, SIGMA, SIGMA + WIDTH, 1);
            Arrays.fill(s, MIX_WEIGHT, MIX_WEIGHT + WIDTH, 1);
        }
        first = groups[0];
        clock = CLOCK;
        offset = shift = 0;
        length = first.length;
    }

    /** Views a kernel's scalars as a single lane, whose quantities are adjacent. */
    public Lanes(double[] state, int at) {
        count = groupSize = 1;
        groups = new double[][] {state};
        first = state;
        clock = offset = at;
        length = SINGLE_LENGTH;
        shift = Integer.numberOfTrailingZeros(WIDTH);
        set(MIX_WEIGHT, 0, 1);
    }

    public double get(int quantity, int lane) {
        return groupOf(lane)[indexOf(quantity, lane)];
    }

    public void set(int quantity, int lane, double value) {
        groupOf(lane)[indexOf(quantity, lane)] = value;
    }

    public int indexOf(int quantity, int lane) {
        return offset + (quantity >> shift) + (lane & (WIDTH - 1));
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

    public long steps() {
        return Scalars.count(first, clock + Scalars.STEPS);
    }

    /** Σp so far. */
    public double weightSum() {
        return first[clock + Scalars.WEIGHT_SUM];
    }

    /** Copies all the state of other lanes of the same shape. */
    public void copy(Lanes other) {
        for (int g = 0; g < groups.length; g++) {
            System.arraycopy(other.groups[g], other.offset, groups[g], offset, length);
        }
    }
}
