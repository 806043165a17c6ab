package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.Scalars.BIAS;
import static dev.lockstep.internal.simd.Scalars.BIAS_SUM;
import static dev.lockstep.internal.simd.Scalars.MASS;
import static dev.lockstep.internal.simd.Scalars.SIGMA;

/**
 * The scalar arithmetic of one chain's step, between the dot product and the update. It works on the chain's
 * {@link Scalars}. Immutable.
 */
public class ChainStep {
    /** −γ before any decay; λ; the intercept's feature, 1 or 0; and the loss's δ. */
    protected final double minusStep, l2, intercept, delta;

    private final double ceiling, growth, rise;

    /** Whether the weights are float. If so, the two bounds keep a step's products within the range of a float. */
    private final boolean floatWeights;

    private final double floatFloor, floatCeiling;

    /**
     * For growth and rise, see {@link Scalars#advance}. {@code leastStep} is the smallest step size that a decay can
     * reach.
     */
    protected ChainStep(
            double step,
            double l2,
            boolean intercept,
            double delta,
            double growth,
            double rise,
            boolean floatWeights,
            double leastStep) {
        minusStep = -step;
        ceiling = Scalars.ceiling(step);
        this.l2 = l2;
        this.intercept = intercept ? 1 : 0;
        this.delta = delta;
        this.growth = growth;
        this.rise = rise;
        this.floatWeights = floatWeights;
        floatFloor = 0x1p-100 / Math.min(1, leastStep);
        floatCeiling = 0x1p100 / Math.max(1, step);
    }

    /**
     * Called when the derivative's magnitude exceeds {@link Scalars#DERIVATIVE_LIMIT}, so that a subclass can check for
     * a blow-up.
     */
    protected void observe(double[] s, int at, double derivative, double score, double label) {}

    /** Returns a row's score σ⟨x, v⟩ + b, given its dot product with v. */
    public static double score(double[] s, int at, double dot) {
        return Fma.of(s[at + SIGMA], dot, s[at + BIAS]);
    }

    /**
     * Whether a row can take the fast path: its weight is positive, its step is in the range of the weights' type, and
     * no maintenance is due.
     */
    public final boolean fitsFastPath(double[] s, int at, double score, double label, double weight) {
        double size = Math.abs(score) + Math.abs(label);
        return Scalars.fitsFastPath(s, at, size, weight, ceiling) && (!floatWeights || fitsFloats(s, at, size, weight));
    }

    private boolean fitsFloats(double[] s, int at, double size, double weight) {
        double largest = (size + 1) * ((1 + weight) * (1 + s[at + MASS] + s[at + Scalars.NEXT_WEIGHT]));
        return largest <= floatCeiling && (size * weight >= floatFloor || size == 0);
    }

    /**
     * Takes the step θ ← (1 − γλ)θ − γ·weight·ℓ′·x on the scalars, adds the new iterate to the average, and returns c.
     * The caller must then do v += c·x and u += c·P·x, with the P from before this call. A loop that knows that σ stays
     * 1 may pass {@code shrinks = false}, and gets the same bits.
     */
    protected final double move(
            double[] s, int at, double derivative, double weight, double minusStep, boolean shrinks) {
        double gain = minusStep * weight, sigma = shrinks ? s[at + SIGMA] * (1 + minusStep * l2) : 1;
        double bias = Fma.of(derivative, gain * intercept, s[at + BIAS]), p = Scalars.advance(s, at, growth, rise);
        s[at + SIGMA] = sigma;
        s[at + MASS] = Fma.of(p, sigma, s[at + MASS]);
        s[at + BIAS] = bias;
        s[at + BIAS_SUM] = Fma.of(p, bias, s[at + BIAS_SUM]);
        // The division is off the critical path, as it does not depend on the derivative.
        return derivative * (gain / sigma);
    }
}
