package dev.lockstep.internal.io;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** Cuts a stream into runs of whole lines. Each run ends in a line break, so a parser needs no test for its end. */
public final class LineBuffer {
    private static final int RUN_BYTES = 1 << 20;
    private static final int MAX_LINE_BYTES = 1 << 27;

    private final InputStream in;
    public byte[] bytes = new byte[RUN_BYTES];
    public int end;
    private int filled;
    private boolean exhausted;

    public static final class TooLong extends IOException {
        private static final long serialVersionUID = 1;

        TooLong() {
            super("the line is longer than " + (MAX_LINE_BYTES >> 20) + " MiB");
        }
    }

    public LineBuffer(InputStream in) {
        this.in = in;
    }

    /** Puts the next run at the start of {@link #bytes}. Runs depend on the text alone, not on how it arrives. */
    public boolean fill() throws IOException {
        filled -= end;
        System.arraycopy(bytes, end, bytes, 0, filled);
        end = 0;
        while (!exhausted) {
            if (filled < bytes.length) {
                int count = in.read(bytes, filled, bytes.length - filled);
                exhausted = count < 0;
                filled += Math.max(count, 0);
                continue;
            }
            end = afterLastBreak();
            if (end > 0) {
                return true;
            }
            if (bytes.length > MAX_LINE_BYTES) {
                throw new TooLong();
            }
            bytes = Arrays.copyOf(bytes, Math.min(2 * bytes.length, MAX_LINE_BYTES + 2));
        }
        if (filled > 0) {
            bytes[filled++] = '\n';
        }
        end = filled;
        return end > 0;
    }

    /** A carriage return in the last place may be half of a CRLF, so it waits for the next run. */
    private int afterLastBreak() {
        for (int i = filled - 1; i >= 0; i--) {
            if (bytes[i] == '\n' || (bytes[i] == '\r' && i < filled - 1)) {
                return i + 1;
            }
        }
        return 0;
    }

    /** Returns the whole lines read since the last run, which give a failure of the stream its line number. */
    public int pendingLines() {
        int count = 0;
        for (int i = end; i < filled; i++) {
            count += bytes[i] == '\n' ? 1 : 0;
        }
        return count;
    }
}
