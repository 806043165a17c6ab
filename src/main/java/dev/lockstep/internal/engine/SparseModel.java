package dev.lockstep.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.lockstep.internal.base.Require;
import dev.lockstep.sgd.Hashing;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Only the weights that are not 0, in 28 to 44 bytes each, with a hash table to find a feature's. */
public final class SparseModel extends Predictor {
    private static final long serialVersionUID = 1;

    private final int[] columns;
    private final double[] weights;

    /** One more than a place in the two arrays, or 0. At most a quarter full, as most lookups miss and should end at once. */
    private final int[] slots;

    private final int shift;

    /** Takes the arrays over, once they have proved sound. */
    public SparseModel(int features, int[] columns, double[] weights, double intercept, @Nullable Hashing hashing) {
        super(features, intercept, hashing);
        Require.that(features >= 0, "the number of features", features, "0 or more");
        Require.that(Double.isFinite(intercept), "the intercept", intercept, "finite");
        this.columns = columns;
        this.weights = Require.finite("weights", weights);
        shift = Math.max(2, Integer.numberOfLeadingZeros(columns.length) - 2);
        slots = new int[1 << (Integer.SIZE - shift)];
        for (int at = 0; at < columns.length; at++) {
            if (columns[at] >= features || columns[at] <= (at == 0 ? -1 : columns[at - 1])) {
                Require.that(false, "a weight's feature", columns[at], "above the last, and below " + features);
            }
            slots[slotOf(columns[at])] = at + 1;
        }
    }

    /** The feature's slot, or the empty one where it would be. Fibonacci hashing spreads runs of features. */
    private int slotOf(int feature) {
        int slot = (feature * 0x9E3779B9) >>> shift;
        while (slots[slot] != 0 && columns[slots[slot] - 1] != feature) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }

    @Override
    public double weight(int feature) {
        int place = slots[slotOf(feature)];
        return place == 0 ? 0 : weights[place - 1];
    }

    @Override
    public IntStream held() {
        return Arrays.stream(columns);
    }

    @Override
    double dot(int @Nullable [] indices, double @Nullable [] doubles, float @Nullable [] floats, int from, int to) {
        double sum = 0;
        if (indices != null) {
            for (int i = from; i < to; i++) {
                double x = doubles != null ? doubles[i] : floats != null ? floats[i] : 1;
                sum += x * (indices[i] < 0 ? Double.NaN : weight(indices[i]));
            }
            return sum;
        }
        for (int i = from; i < to; i++) {
            if (!Double.isFinite(value(doubles, floats, i))) {
                return Double.NaN;
            }
        }
        for (int at = 0; at < columns.length; at++) {
            sum += value(doubles, floats, from + columns[at]) * weights[at];
        }
        return sum;
    }

    @Override
    Predictor withoutColumnZero() {
        int[] kept = held().filter(j -> j > 0).toArray();
        return new SparseModel(
                features - 1,
                Arrays.stream(kept).map(j -> j - 1).toArray(),
                Arrays.stream(kept).mapToDouble(this::weight).toArray(),
                intercept,
                null);
    }

    private static double value(double @Nullable [] doubles, float @Nullable [] floats, int i) {
        return doubles != null ? doubles[i] : requireNonNull(floats)[i];
    }
}
