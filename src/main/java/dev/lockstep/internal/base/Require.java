package dev.lockstep.internal.base;

import org.jspecify.annotations.Nullable;

/** Argument checks whose messages name the argument, its value and the rule. */
public final class Require {
    private Require() {}

    public static void that(boolean holds, String name, Object value, String rule) {
        if (!holds) {
            throw new IllegalArgumentException(name + " is " + value + "; it must be " + rule);
        }
    }

    public static <T> T given(String name, @Nullable T value) {
        if (value == null) {
            throw new NullPointerException(name + " is null; it must be given");
        }
        return value;
    }

    public static double positive(String name, double value) {
        that(value > 0 && Double.isFinite(value), name, value, "positive and finite");
        return value;
    }

    public static double notNegative(String name, double value) {
        that(value >= 0 && Double.isFinite(value), name, value, "finite and not negative");
        return value;
    }

    public static int within(String name, int value, int least, int most) {
        that(value >= least && value <= most, name, value, "from " + least + " to " + most);
        return value;
    }

    public static int threads(int threads) {
        return within("threads", threads, 1, 1024);
    }

    public static void same(String name, Object value, Object wanted, String where) {
        that(value.equals(wanted), name, value, wanted + ", as in " + where);
    }

    /** Checks an output buffer's length. Allocates nothing unless it throws. */
    public static double[] buffer(String name, double[] buffer, int length, String ofWhat) {
        if (given(name, buffer).length != length) {
            that(false, "the buffer's length", buffer.length, length + ", the number of " + ofWhat);
        }
        return buffer;
    }

    public static double finite(String name, double value) {
        if (!Double.isFinite(value)) {
            that(false, name, value, "finite");
        }
        return value;
    }

    public static double[] finite(String name, double[] values) {
        for (int i = 0; i < values.length; i++) {
            if (!Double.isFinite(values[i])) {
                that(false, name + "[" + i + "]", values[i], "finite");
            }
        }
        return values;
    }
}
