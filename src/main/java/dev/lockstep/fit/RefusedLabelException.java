package dev.lockstep.fit;

import dev.lockstep.internal.base.Exceptions;

/** The labels do not make the classes that the loss needs. */
public final class RefusedLabelException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    static {
        Exceptions.REFUSED_LABEL.share(RefusedLabelException::new);
    }

    /** The label at fault. */
    private final double label;

    RefusedLabelException(double label, String cause) {
        super(cause);
        this.label = label;
    }

    /**
     * Returns the label at fault: the only one, the third to appear, a positive label that never appeared, or one that
     * looks like a measurement.
     */
    public double label() {
        return label;
    }
}
