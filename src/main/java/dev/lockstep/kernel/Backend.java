package dev.lockstep.kernel;

import dev.lockstep.internal.simd.Platform;

/**
 * Which kernels run in this JVM, and why. The choice is made once, at first use. The system property
 * {@code lockstep.backend}, {@code scalar} or {@code vector}, forces it. Immutable.
 */
public final class Backend {
    private final Platform platform;

    private Backend(Platform platform) {
        this.platform = platform;
    }

    /**
     * Returns the back end of this JVM.
     *
     * @throws IllegalStateException if {@code lockstep.backend} is misspelt, or forces what this JVM cannot run
     */
    public static Backend current() {
        return new Backend(Platform.current());
    }

    /** Returns {@code "vector"} or {@code "scalar"}. */
    public String name() {
        return isVector() ? "vector" : "scalar";
    }

    /** Returns whether the SIMD kernels run. */
    public boolean isVector() {
        return platform.isVector();
    }

    /** Returns the vector width in bits, or 0 on the scalar back end. */
    public int bits() {
        return platform.bits();
    }

    /** Returns whether the kernels may use fused multiply-add. */
    public boolean fma() {
        return platform.fma();
    }

    /** Returns why this back end was chosen. */
    public String reason() {
        return platform.reason();
    }

    /** Returns how to get the vector back end, or an empty string when it runs. */
    public String cure() {
        return platform.cure();
    }

    /** Returns a short description, such as {@code vector, 256 bits, FMA}. */
    @Override
    public String toString() {
        return isVector() ? "vector, " + bits() + " bits, " + (fma() ? "FMA" : "no FMA") : "scalar";
    }
}
