package dev.lockstep.internal.base;

import java.util.Locale;

/** Refuses an allocation up front if it would otherwise end, much later, in an {@link OutOfMemoryError}. */
public final class Heap {
    private Heap() {}

    public static void require(String what, double bytes) {
        long most = Runtime.getRuntime().maxMemory();
        if (bytes > most) {
            throw new IllegalArgumentException(String.format(
                    Locale.ROOT,
                    "%s needs %,.0f MiB, and the heap has %,d MiB; raise -Xmx, or use fewer classes or features",
                    what,
                    Math.ceil(bytes / 0x1p20),
                    most >> 20));
        }
    }
}
