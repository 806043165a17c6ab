package dev.lockstep.internal.simd;

/** Scalar multiply-add, fused only where that is an instruction. */
public final class Fma {
    private static final boolean NATIVE = Platform.current().fma();

    private Fma() {}

    /** Returns a·b + c. */
    public static double of(double a, double b, double c) {
        return NATIVE ? Math.fma(a, b, c) : a * b + c;
    }

    public static float of(float a, float b, float c) {
        return NATIVE ? Math.fma(a, b, c) : a * b + c;
    }
}
