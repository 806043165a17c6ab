package dev.lockstep.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.rows.ColumnIndex;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Only the weights that are not 0, in 28 to 44 bytes each, with a hash table to find a feature's. */
public final class SparseModel extends Predictor {
    private static final long serialVersionUID = 1;

    private final int[] columns;
    private final double[] weights;
    private final ColumnIndex index;

    /** Checks the arrays, and takes ownership of them. */
    public SparseModel(int features, int[] columns, double[] weights, double intercept) {
        super(features, intercept, Schema.NONE, null);
        Require.that(features >= 0, "the number of features", features, "0 or more");
        Require.that(Double.isFinite(intercept), "the intercept", intercept, "finite");
        this.columns = columns;
        this.weights = Require.finite("weights", weights);
        for (int at = 0; at < columns.length; at++) {
            if (columns[at] >= features || columns[at] <= (at == 0 ? -1 : columns[at - 1])) {
                Require.that(false, "a weight's feature", columns[at], "above the last, and below " + features);
            }
        }
        index = new ColumnIndex(columns);
    }

    private SparseModel(SparseModel model, Schema schema, @Nullable Predictor shifted) {
        super(model.features, model.intercept, schema, shifted);
        columns = model.columns;
        weights = model.weights;
        index = model.index;
    }

    @Override
    public double weight(int feature) {
        int place = index.placeOf(feature);
        return place < 0 ? 0 : weights[place];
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
    Predictor with(Schema otherSchema, @Nullable Predictor otherShifted) {
        return new SparseModel(this, otherSchema, otherShifted);
    }

    private static double value(double @Nullable [] doubles, float @Nullable [] floats, int i) {
        return doubles != null ? doubles[i] : requireNonNull(floats)[i];
    }
}
