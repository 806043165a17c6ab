package dev.lockstep.internal.engine;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.sgd.Hashing;
import dev.lockstep.sgd.RefusedRowException;
import java.io.Serializable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Weights and an intercept that score rows, however the weights are held. */
public abstract class Predictor implements Serializable {
    private static final long serialVersionUID = 1;

    public final int features;
    public final double intercept;
    public final transient @Nullable Hashing hashing;

    /** Whether it was trained on sparse rows that never used column 0. Set before the model is shared. */
    private boolean countsFromOne;

    /** The same weights without that column. Threads may race to make it, as each would make the same. */
    private transient volatile @Nullable Predictor shifted;

    Predictor(int features, double intercept, @Nullable Hashing hashing) {
        this.features = features;
        this.intercept = intercept;
        this.hashing = hashing;
    }

    /** Takes a feature that is in range. */
    public abstract double weight(int feature);

    /** The features whose weights are held, ascending. All others are 0. */
    public abstract IntStream held();

    /** ⟨x, θ⟩ for a row of sound shape. It is not finite if an entry is unsound. */
    abstract double dot(
            int @Nullable [] indices, double @Nullable [] doubles, float @Nullable [] floats, int from, int to);

    abstract Predictor withoutColumnZero();

    public final Predictor countingFromOne(boolean does) {
        countsFromOne = does;
        return this;
    }

    public final boolean countsFromOne() {
        return countsFromOne;
    }

    /** Returns the model that takes these rows: this one, unless they are dense and leave out its unused column 0. */
    public final Predictor fitting(Block rows) {
        return !rows.isSparse() && lacksColumnZero(rows.features) ? shifted() : this;
    }

    private boolean lacksColumnZero(int length) {
        return countsFromOne && length == features - 1;
    }

    private Predictor shifted() {
        Predictor made = shifted;
        if (made == null) {
            shifted = made = withoutColumnZero();
        }
        return made;
    }

    public final double[] toArray() {
        double[] all = new double[features];
        held().forEach(j -> all[j] = weight(j));
        return all;
    }

    public final double score(RowView row) {
        return score(row.number, row.indices, row.doubles, row.floats, row.from, row.to);
    }

    /** Takes the parts of a {@link RowView}, as a model that threads share has none of its own to fill. */
    public final double score(
            int number,
            int @Nullable [] indices,
            double @Nullable [] doubles,
            float @Nullable [] floats,
            int from,
            int to) {
        double dot =
                RowCheck.hasShape(indices, from, to, features) ? dot(indices, doubles, floats, from, to) : Double.NaN;
        if (!Double.isFinite(dot)) {
            if (indices == null && lacksColumnZero(to - from)) {
                return shifted().score(number, null, doubles, floats, from, to);
            }
            RowView row = new RowView().point(indices, doubles, floats, from, to);
            row.number = number;
            RowCheck.shape(row, features);
            RowCheck.entries(row, Integer.MAX_VALUE, Precision.DOUBLE);
            if (Double.isNaN(dot)) {
                throw new RefusedRowException(number, "its values are so large that the score overflows");
            }
        }
        return dot + intercept;
    }
}
