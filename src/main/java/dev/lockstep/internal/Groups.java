package dev.lockstep.internal;

/**
 * How a bank lays out its weights. Chains come in groups, and a group's array has, for each feature, its chains' v and
 * then their u. A group's v fills a vector. A bank that needs only half of one is packed: v and u share a vector, and so
 * a multiply-add and a cache line.
 *
 * @param size the chains in a group
 */
public record Groups(int size) {
    /** The doubles in a vector; 1 on the scalar back end. */
    public static final int LANES = Math.max(1, Platform.current().bits() / Double.SIZE);

    /** JDK 17 boxes a mask of two lanes. */
    static final boolean HAS_MASKS = LANES > 2;

    /** Where feature 0 lies. G1 starts a large array on a region's edge, and its header and this pad fill a line. */
    static final int PAD = 6;

    public static Groups of(int chains) {
        return new Groups(HAS_MASKS && chains <= LANES / 2 ? LANES / 2 : LANES);
    }

    /** Returns zero weights, with room at the end for a vector that starts at the last u. */
    public double[][] allocate(int chains, int features) {
        return new double[(chains + size - 1) / size][PAD + features * 2 * size + LANES];
    }

    /** Returns where a chain's v lies in its group's array; its u is {@link #size} further. */
    public int at(int feature, int chain) {
        return PAD + feature * 2 * size + (chain & (size - 1));
    }

    /** The constant lets C2 drop the packed branches, whose masks would box the vectors that they share with others. */
    boolean isPacked() {
        return HAS_MASKS && size < LANES;
    }

    int features(double[] group) {
        return (group.length - PAD - LANES) >> Integer.numberOfTrailingZeros(2 * size);
    }
}
