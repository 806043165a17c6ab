package dev.lockstep.internal;

import static dev.lockstep.internal.Scalars.BIAS;
import static dev.lockstep.internal.Scalars.BIAS_SUM;
import static dev.lockstep.internal.Scalars.C;
import static dev.lockstep.internal.Scalars.DOTS;
import static dev.lockstep.internal.Scalars.E;
import static dev.lockstep.internal.Scalars.L2;
import static dev.lockstep.internal.Scalars.MASS;
import static dev.lockstep.internal.Scalars.ROOM;
import static dev.lockstep.internal.Scalars.SCORE;
import static dev.lockstep.internal.Scalars.SIGMA;
import static dev.lockstep.internal.Scalars.SLOPE;
import static dev.lockstep.internal.Scalars.STEP;

/** The part of a bank's step that lies between its sweeps, on the {@link Scalars} {@code s}, in scalar code. */
public class ChainSteps {
    /** The fastest form that this JVM can run. */
    public static final ChainSteps STEPS = Twins.choose(ChainSteps.class, ChainSteps::new);

    ChainSteps() {}

    /** Sets {@code SCORE} from the first {@code DOTS}. Returns whether all are finite. */
    public boolean score(double[] s, int chains) {
        boolean finite = true;
        for (int k = 0; k < chains; k++) {
            s[SCORE + k] = s[SIGMA + k] * s[DOTS + k] + s[BIAS + k];
            finite &= Double.isFinite(s[SCORE + k]);
        }
        return finite;
    }

    /**
     * Steps from the first {@code DOTS}, and sets one row of {@code C} and {@code E}. The waiting rows' {@code DOTS} move
     * up one place, past this update.
     *
     * @param sign the label where the loss is logistic, and otherwise 0, for which {@code SLOPE} must be set
     * @param decay γₖ/γ
     * @param intercept 1 with an intercept, and otherwise 0
     * @param p the new iterate's weight in the average
     * @param products holds, from {@code at} on, this row's products with the three that wait
     */
    public void advance(
            double[] s,
            int chains,
            int row,
            double sign,
            double decay,
            double weight,
            double intercept,
            double p,
            double[] products,
            int at) {
        for (int k = 0; k < chains; k++) {
            double slope = sign == 0 ? s[SLOPE + k] : -sign * Sigmoid.of(-sign, s[SCORE + k]);
            double step = s[STEP + k] * decay;
            double move = -step * weight * slope;
            s[SIGMA + k] *= 1 - step * s[L2 + k];
            double c = move / s[SIGMA + k];
            s[C + row * ROOM + k] = c;
            s[E + row * ROOM + k] = c * s[MASS + k];
            s[MASS + k] += p * s[SIGMA + k];
            s[BIAS + k] += move * intercept;
            s[BIAS_SUM + k] += p * s[BIAS + k];
            for (int later = 0; later < 3; later++) {
                s[DOTS + later * ROOM + k] = s[DOTS + (later + 1) * ROOM + k] + c * products[at + later];
            }
        }
    }
}
