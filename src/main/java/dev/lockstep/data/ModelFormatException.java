package dev.lockstep.data;

import java.io.IOException;

/** A model or checkpoint that cannot be opened: not a Lockstep file, damaged, or of a newer format. */
public final class ModelFormatException extends IOException {
    private static final long serialVersionUID = 1;

    /** Creates an exception whose message names the source and the cause. */
    public ModelFormatException(String source, String cause) {
        super(source + ": " + cause);
    }
}
