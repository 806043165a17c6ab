package dev.lockstep.theory;

import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/** Plain arithmetic on short vectors, which owes nothing to the kernels. */
public final class Vectors {
    private Vectors() {}

    static double dot(double[] a, double[] b) {
        return IntStream.range(0, a.length).mapToDouble(j -> a[j] * b[j]).sum();
    }

    static double[] minus(double[] a, double[] b) {
        return IntStream.range(0, a.length).mapToDouble(j -> a[j] - b[j]).toArray();
    }

    static double norm(double[] a) {
        return Math.sqrt(dot(a, a));
    }

    public static double distance(double[] a, double[] b) {
        return norm(minus(a, b));
    }

    static double[] map(double[] a, DoubleUnaryOperator function) {
        return Arrays.stream(a).map(function).toArray();
    }
}
