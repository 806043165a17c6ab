package dev.lockstep.internal.solve;

import java.io.Serializable;

/**
 * What a pass over the rows sums besides the loss.
 *
 * @param hessianShare about what share of the rows the Hessian takes, or 0 for none
 * @param exact whether it is the loss's own Hessian, with the gradients' scatter, or else one that is safe to step by
 * @param small whether it is too little work for vector code
 */
public record Detail(boolean gradient, double hessianShare, boolean exact, boolean small) implements Serializable {
    public static final Detail LOSS = new Detail(false, 0, false, true);
    static final Detail GRADIENT = new Detail(true, 0, false, true);
}
