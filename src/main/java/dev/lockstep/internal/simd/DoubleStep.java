package dev.lockstep.internal.simd;

import org.jspecify.annotations.Nullable;

/**
 * The fused step on a short dense row, at a constant step size and a standard loss. It is some 200 instructions, so those that find its
 * operands would count: each length and loss has a vector form of its own, in which all offsets are constants. This form takes no row.
 */
public class DoubleStep {
    /** The row's length; where v and the scalars lie in a state; and the loss. */
    record Shape(int features, int vAt, int scalarsAt, Slope slope) {}

    public static DoubleStep of(int features, int vAt, int scalarsAt, @Nullable Slope slope) {
        boolean isShort =
                DoubleDenseRow.isInVectors(features) && features <= DoubleDenseRow.MOST_UNROLLED * DoubleDenseRow.L;
        return isShort && slope != null
                ? Clones.of(DoubleStep.class, new Shape(features, vAt, scalarsAt, slope))
                : new DoubleStep();
    }

    /** Returns the score before the step; or NaN, having moved nothing, unless the row is routine. */
    public double tryStep(double[] state, int at, double[] x, int from, double label, double weight, ChainStep step) {
        return Double.NaN;
    }
}
