package dev.lockstep.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.DoubleScore;
import dev.lockstep.internal.simd.DoubleSparse;
import dev.lockstep.internal.simd.FloatScore;
import dev.lockstep.internal.simd.FloatSparse;
import dev.lockstep.internal.simd.OnesSparse;
import dev.lockstep.sgd.RefusedRowException;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Weights and an intercept, which no one changes once they are here. */
public final class Model implements Serializable {
    private static final long serialVersionUID = 1;

    public static final Model ZERO = new Model(new double[0], 0);

    public final double[] weights;
    public final double intercept;

    public Model(double[] weights, double intercept) {
        this.weights = weights;
        this.intercept = intercept;
    }

    /** Takes the array over, once its numbers have proved finite. */
    public static Model checked(double[] weights, double intercept) {
        Require.that(Double.isFinite(intercept), "the intercept", intercept, "finite");
        return new Model(Require.finite("weights", weights), intercept);
    }

    public double score(RowView row) {
        return score(row.number, row.indices, row.doubles, row.floats, row.from, row.to);
    }

    /** Takes the parts of a {@link RowView}, as a model that threads share has none of its own to fill. */
    public double score(
            int number,
            int @Nullable [] indices,
            double @Nullable [] doubles,
            float @Nullable [] floats,
            int from,
            int to) {
        double dot;
        if (!RowCheck.hasShape(indices, from, to, weights.length)) {
            dot = Double.NaN;
        } else if (indices != null) {
            dot = doubles != null
                    ? DoubleSparse.score(indices, doubles, from, to, weights)
                    : floats != null
                            ? FloatSparse.score(indices, floats, from, to, weights)
                            : OnesSparse.score(indices, from, to, weights);
        } else {
            dot = doubles != null
                    ? DoubleScore.of(weights.length).dot(doubles, from, weights)
                    : FloatScore.of(weights.length).dot(requireNonNull(floats), from, weights);
        }
        if (!Double.isFinite(dot)) {
            RowView row = new RowView().point(indices, doubles, floats, from, to);
            row.number = number;
            RowCheck.shape(row, weights.length);
            RowCheck.entries(row, Integer.MAX_VALUE, Precision.DOUBLE);
            if (Double.isNaN(dot)) {
                throw new RefusedRowException(number, "its values are so large that the score overflows");
            }
        }
        return dot + intercept;
    }
}
