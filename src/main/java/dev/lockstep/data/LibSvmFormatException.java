package dev.lockstep.data;

import java.io.IOException;

/** LIBSVM text that cannot be read. The message gives the source, the line and the cause. */
public final class LibSvmFormatException extends IOException {
    private static final long serialVersionUID = 1;

    /** The line's number. */
    private final long line;

    LibSvmFormatException(String source, long line, String cause) {
        super(source + ", line " + line + ": " + cause);
        this.line = line;
    }

    /** Returns the number of the line, counted from 1. */
    public long line() {
        return line;
    }
}
