package dev.lockstep.internal;

/** Argument checks whose messages name the argument, its value and the rule. */
public final class Require {
    private Require() {}

    public static void that(boolean holds, String name, Object value, String rule) {
        if (!holds) {
            throw new IllegalArgumentException(name + " is " + value + "; it must be " + rule);
        }
    }

    public static double positive(String name, double value) {
        that(value > 0 && Double.isFinite(value), name, value, "positive and finite");
        return value;
    }

    public static double notNegative(String name, double value) {
        that(value >= 0 && Double.isFinite(value), name, value, "finite and not negative");
        return value;
    }

    public static int threads(int threads) {
        that(threads >= 1 && threads <= 1024, "threads", threads, "from 1 to 1024");
        return threads;
    }

    public static double[] finiteCopy(String name, double[] values) {
        double[] copy = values.clone();
        for (int i = 0; i < copy.length; i++) {
            if (!Double.isFinite(copy[i])) {
                that(false, name + "[" + i + "]", copy[i], "finite");
            }
        }
        return copy;
    }
}
