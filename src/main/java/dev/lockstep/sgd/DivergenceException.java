package dev.lockstep.sgd;

import dev.lockstep.internal.base.Exceptions;

/**
 * The weights blew up: the errors doubled again and again, far past the labels, or a number overflowed. The optimizer
 * refuses to train, predict or give a model until it is reset.
 *
 * <p>While a blow-up is only suspected, the calls that return weights already throw this and change nothing, and a
 * publisher or a checkpoint keeps what it has. If the errors stop growing, they work again.
 */
public final class DivergenceException extends IllegalStateException {
    private static final long serialVersionUID = 1;

    static {
        Exceptions.DIVERGENCE.share(DivergenceException::new);
    }

    /** The step's number. */
    private final long step;

    DivergenceException(long step) {
        super("diverged at step " + step + ": the weights blew up; take a smaller step size, or scale the features");
        this.step = step;
    }

    /** Returns the number of the step, counted from 1, at which the blow-up showed. */
    public long step() {
        return step;
    }
}
