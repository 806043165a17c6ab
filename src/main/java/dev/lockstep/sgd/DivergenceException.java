package dev.lockstep.sgd;

/** The weights overflowed. The optimizer refuses to go on, predict or give a model until it is reset. */
public final class DivergenceException extends IllegalStateException {
    private static final long serialVersionUID = 1;

    /** The step's number. */
    private final long step;

    DivergenceException(long step) {
        super("diverged at step " + step + ": the weights overflowed; take a smaller step size, or scale the features");
        this.step = step;
    }

    /** Returns the number of the step, counted from 1, at which the overflow showed. */
    public long step() {
        return step;
    }
}
