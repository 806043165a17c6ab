package dev.lockstep.internal.engine;

import dev.lockstep.internal.rows.DenseRange;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** Chooses how a model holds its weights. */
public final class Predictors {
    /** Up to this many weights take little memory, and score dense rows faster if all are stored. */
    private static final int ALWAYS_DENSE = 4096;

    /** A model is stored sparse if at most one weight in this many is non-zero. */
    private static final int SPARSITY = 8;

    private Predictors() {}

    /** Copies finite weights, reading each at most twice. It allocates no more than the model takes. */
    public static Predictor of(int features, IntToDoubleFunction weight, double intercept, Schema schema) {
        int count = countIfSparse(features, weight);
        if (count < 0) {
            double[] weights = new double[features];
            Arrays.setAll(weights, weight);
            return withSchema(new Model(weights, intercept), schema);
        }
        int[] columns = new int[count];
        double[] weights = new double[count];
        for (int j = 0, at = 0; at < count; j++) {
            columns[at] = j;
            weights[at] = weight.applyAsDouble(j);
            at += isHeld(weights[at]) ? 1 : 0;
        }
        Bounds bounds = schema.bounds() == null ? null : schema.bounds().of(columns);
        return withSchema(new SparseModel(features, columns, weights, intercept), schema.withBounds(bounds));
    }

    public static Predictor of(Model model, Schema schema) {
        return of(model.features, model::weight, model.intercept, schema);
    }

    /** Shares the weights, and copies them too if the schema's dense rows are not simply all the features. */
    public static Predictor withSchema(Predictor model, Schema schema) {
        DenseRange range = schema.dense();
        if (range == null || !range.isKnown() || range.equals(new DenseRange(0, model.features))) {
            return model.with(schema, null).initialised();
        }
        int[] used = model.held().filter(j -> model.weight(j) != 0).toArray();
        Predictor shifted = new SparseModel(
                range.covering(used).length(),
                Arrays.stream(used).map(j -> j - range.first()).toArray(),
                Arrays.stream(used).mapToDouble(model::weight).toArray(),
                model.intercept);
        boolean sparse = range.length() > ALWAYS_DENSE && used.length <= range.length() / SPARSITY;
        return model.with(schema, sparse ? shifted : new Model(shifted.toArray(), model.intercept))
                .initialised();
    }

    public static Predictor withDenseRows(Predictor model, int first, int length) {
        return withSchema(model, model.schema.with(DenseRange.stated(first, length)));
    }

    /** Returns how many weights a sparse model would hold, or −1 if they are too many for one. */
    public static int countIfSparse(int features, IntToDoubleFunction weight) {
        int count = features > ALWAYS_DENSE ? 0 : -1;
        for (int j = 0; j < features && count >= 0; j++) {
            count += isHeld(weight.applyAsDouble(j)) ? 1 : 0;
            count = count > features / SPARSITY ? -1 : count;
        }
        return count;
    }

    /** Whether a sparse model stores this weight. It stores −0, so that a model keeps its exact bits. */
    public static boolean isHeld(double weight) {
        return Double.doubleToRawLongBits(weight) != 0;
    }

    public static boolean haveSameBits(Predictor one, Predictor other) {
        IntStream either = IntStream.concat(one.held(), other.held());
        return one.features == other.features
                && one.denseRange().first() == other.denseRange().first()
                && Bounds.agree(
                        one.schema.bounds(), other.schema.bounds(), one.held().filter(j -> one.weight(j) != 0))
                && Double.compare(one.intercept, other.intercept) == 0
                && either.allMatch(j -> Double.compare(one.weight(j), other.weight(j)) == 0);
    }
}
