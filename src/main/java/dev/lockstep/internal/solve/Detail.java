package dev.lockstep.internal.solve;

import java.io.Serializable;

/**
 * What a pass over the rows sums besides the loss.
 *
 * @param hessianShare the approximate fraction of the rows to sample for the Hessian, or 0 for no Hessian
 * @param exact whether to sum the true Hessian and the gradients' outer products. Otherwise the curvature has a floor,
 *     which keeps Newton steps bounded.
 * @param small whether the Hessian is too little work to be worth vector code
 */
public record Detail(boolean gradient, double hessianShare, boolean exact, boolean small) implements Serializable {
    public static final Detail LOSS = new Detail(false, 0, false, true);
    static final Detail GRADIENT = new Detail(true, 0, false, true);
}
