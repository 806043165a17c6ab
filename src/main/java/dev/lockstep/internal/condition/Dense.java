package dev.lockstep.internal.condition;

/** Plain loops over arrays. C2 vectorizes what it can, and a short run need not wait for vector code to be compiled. */
public final class Dense {
    private Dense() {}

    /** Does y += a·x. */
    public static void add(double a, double[] x, double[] y) {
        add(a, x, y, 0);
    }

    /** The same from an index on. */
    public static void add(double a, double[] x, double[] y, int from) {
        for (int j = from; j < y.length; j++) {
            y[j] += a * x[j];
        }
    }

    public static double[] times(double a, double[] x) {
        double[] y = new double[x.length];
        add(a, x, y);
        return y;
    }

    /** Returns y + a·x. */
    public static double[] plus(double[] y, double a, double[] x) {
        double[] sum = y.clone();
        add(a, x, sum);
        return sum;
    }

    public static double dot(double[] x, double[] y) {
        double sum = 0;
        for (int j = 0; j < y.length; j++) {
            sum += x[j] * y[j];
        }
        return sum;
    }

    static double norm(double[] x) {
        return Math.sqrt(dot(x, x));
    }
}
