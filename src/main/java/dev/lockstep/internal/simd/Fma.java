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

    /**
     * Returns sum + x·w for an accumulator. It is not fused, because an add has a lower latency than a multiply-add.
     */
    static double addProduct(double sum, double x, double w) {
        return sum + x * w;
    }

    /**
     * This one is fused. Widening a float has a false dependency on its target register, which a separate
     * multiplication would prolong.
     */
    static double addProduct(double sum, float x, double w) {
        return of(x, w, sum);
    }
}
