package dev.lockstep.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.DenseRange;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.sgd.RefusedRowException;
import java.io.Serializable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Weights and an intercept that score rows, however the weights are held. */
public abstract class Predictor implements Serializable {
    private static final long serialVersionUID = 1;

    public final int features;
    public final double intercept;
    public final Schema schema;

    /** The length that a dense row must have. */
    private final int denseLength;

    /** The same weights, indexed like the entries of a dense row; null if they already are. */
    private final @Nullable Predictor shifted;

    /** The dot product with an empty sparse row. It is not 0 if some feature's bounds exclude 0. */
    double onZeros;

    Predictor(int features, double intercept, Schema schema, @Nullable Predictor shifted) {
        this.features = features;
        this.intercept = intercept;
        this.schema = schema;
        this.shifted = shifted;
        denseLength = schema.dense() == null ? features : schema.dense().length();
    }

    /** Computes {@link #onZeros}, and returns this. Call it once the weights are set. */
    final Predictor initialised() {
        Bounds bounds = schema.bounds();
        onZeros = bounds == null
                ? 0
                : held().mapToDouble(j -> weight(j) * bounds.clamp(j, 0, false)).reduce(0, Double::sum);
        return this;
    }

    /** The feature must be in range. */
    public abstract double weight(int feature);

    /** The features whose weights are held, ascending. All others are 0. */
    public abstract IntStream held();

    /** Returns ⟨x, θ⟩ for a row of valid shape. It is not finite if an entry is invalid. */
    abstract double dot(
            int @Nullable [] indices, double @Nullable [] doubles, float @Nullable [] floats, int from, int to);

    /** Returns a model that shares these weights. */
    abstract Predictor with(Schema otherSchema, @Nullable Predictor otherShifted);

    public final DenseRange denseRange() {
        return schema.dense() == null ? new DenseRange(0, features) : schema.dense();
    }

    /** Returns the weights for a block of dense rows, whose entry j is their feature j. */
    final Predictor forDense(Block rows, int firstRow) {
        RowCheck.width(rows, firstRow, denseLength);
        return shifted == null ? this : shifted;
    }

    public final double[] toArray() {
        double[] all = new double[features];
        held().forEach(j -> all[j] = weight(j));
        return all;
    }

    public final double score(RowView row) {
        return score(row.number, row.indices, row.doubles, row.floats, row.from, row.to);
    }

    /** Takes the fields of a {@link RowView}, since a model that threads share cannot own a view. */
    public final double score(
            int number,
            int @Nullable [] indices,
            double @Nullable [] doubles,
            float @Nullable [] floats,
            int from,
            int to) {
        return product(number, indices, doubles, floats, from, to)
                + (indices == null ? intercept : onZeros + intercept);
    }

    /** Returns a row's score without the intercept and, for a sparse row, without {@link #onZeros}. */
    final double product(
            int number,
            int @Nullable [] indices,
            double @Nullable [] doubles,
            float @Nullable [] floats,
            int from,
            int to) {
        boolean fits = RowCheck.hasShape(indices, from, to, denseLength) && (indices == null || !schema.mapped());
        double dot = fits ? dotAsTrained(indices, doubles, floats, from, to) : Double.NaN;
        if (!Double.isFinite(dot)) {
            RowView row = new RowView().point(indices, doubles, floats, from, to);
            row.number = number;
            check(row);
            if (Double.isNaN(dot)) {
                throw new RefusedRowException(number, "its values are so large that the score overflows");
            }
        }
        return dot;
    }

    private double dotAsTrained(
            int @Nullable [] indices, double @Nullable [] doubles, float @Nullable [] floats, int from, int to) {
        Bounds bounds = schema.bounds();
        if (bounds == null) {
            return (indices == null && shifted != null ? shifted : this).dot(indices, doubles, floats, from, to);
        }
        return indices == null
                ? clampedDense(bounds, doubles, floats, from)
                : clampedSparse(bounds, indices, doubles, floats, from, to);
    }

    private double clampedDense(Bounds bounds, double @Nullable [] doubles, float @Nullable [] floats, int from) {
        double sum = 0;
        for (int i = 0, j = schema.dense() == null ? 0 : schema.dense().first(); i < denseLength; i++, j++) {
            double value = doubles != null ? doubles[from + i] : requireNonNull(floats)[from + i];
            sum += bounds.clamp(j, value, true) * (j < features ? weight(j) : 0);
        }
        return sum;
    }

    private double clampedSparse(
            Bounds bounds, int[] indices, double @Nullable [] doubles, float @Nullable [] floats, int from, int to) {
        double sum = 0;
        for (int i = from; i < to; i++) {
            int j = indices[i];
            double value = doubles != null ? doubles[i] : floats != null ? floats[i] : 1;
            sum += (bounds.clamp(j, value, false) - bounds.clamp(j, 0, false))
                    * (j < 0 ? Double.NaN : j < features ? weight(j) : 0);
        }
        return sum;
    }

    /** Refuses a row that it cannot score. */
    public final void check(RowView row) {
        if (row.isSparse() && schema.mapped()) {
            throw new RefusedRowException(
                    row.number,
                    "the row is sparse, and this model takes only the dense rows that its featureMap makes");
        }
        RowCheck.shape(row, denseLength);
        RowCheck.entries(
                row, Integer.MAX_VALUE, Precision.DOUBLE, schema.bounds() != null && schema.bounds().takesMissing);
    }
}
