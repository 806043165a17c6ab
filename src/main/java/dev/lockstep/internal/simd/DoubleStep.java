package dev.lockstep.internal.simd;

import org.jspecify.annotations.Nullable;

/**
 * The fused step on a short dense row, at a constant step size and with a standard loss. It is only some 200
 * instructions, so address arithmetic would be a noticeable share. Each length and loss therefore has its own clone, in
 * which all offsets are constants. This base class declines every row.
 */
public class DoubleStep {
    /** The row's length, the offsets of v and of the scalars in a state, and the loss. */
    record Shape(int features, int vAt, int scalarsAt, LossKind loss) {}

    public static DoubleStep of(int features, int vAt, int scalarsAt, @Nullable LossKind loss) {
        boolean isShort =
                DoubleDenseRow.isInVectors(features) && features <= DoubleDenseRow.MOST_UNROLLED * DoubleDenseRow.L;
        return isShort && loss != null
                ? Clones.of(DoubleStep.class, new Shape(features, vAt, scalarsAt, loss))
                : new DoubleStep();
    }

    /**
     * Takes the step, and returns the score before it. Returns NaN, and changes nothing, if the row needs the slow
     * path.
     */
    public double tryStep(double[] state, int at, double[] x, int from, double label, double weight, ChainStep step) {
        return Double.NaN;
    }
}
