package dev.lockstep.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.simd.DoubleSparse;
import dev.lockstep.internal.simd.DoubleTiles;
import dev.lockstep.internal.simd.FloatSparse;
import dev.lockstep.internal.simd.MixedTiles;
import dev.lockstep.internal.simd.OnesSparse;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A model with a weight for every feature. The weights never change, except in a snapshot under that snapshot's lock.
 */
public final class Model extends Predictor {
    private static final long serialVersionUID = 1;

    public static final Model ZERO = new Model(new double[0], 0);

    public final double[] weights;

    public Model(double[] weights, double intercept) {
        this(weights, intercept, Schema.NONE, null);
    }

    Model(double[] weights, double intercept, Schema schema, @Nullable Predictor shifted) {
        super(weights.length, intercept, schema, shifted);
        this.weights = weights;
    }

    /** Checks that the numbers are finite, and takes ownership of the array. */
    public static Model checked(double[] weights, double intercept) {
        Require.that(Double.isFinite(intercept), "the intercept", intercept, "finite");
        return new Model(Require.finite("weights", weights), intercept);
    }

    @Override
    public double weight(int feature) {
        return weights[feature];
    }

    @Override
    public IntStream held() {
        return IntStream.range(0, features);
    }

    @Override
    double dot(int @Nullable [] indices, double @Nullable [] doubles, float @Nullable [] floats, int from, int to) {
        if (indices != null) {
            return doubles != null
                    ? DoubleSparse.score(indices, doubles, from, to, weights)
                    : floats != null
                            ? FloatSparse.score(indices, floats, from, to, weights)
                            : OnesSparse.score(indices, from, to, weights);
        }
        return doubles != null
                ? DoubleTiles.dot(doubles, from, weights, 0, features)
                : MixedTiles.dot(requireNonNull(floats), from, weights, 0, features);
    }

    public Model times(double factor) {
        return new Model(Arrays.stream(weights).map(weight -> factor * weight).toArray(), factor * intercept);
    }

    @Override
    Predictor with(Schema otherSchema, @Nullable Predictor otherShifted) {
        return new Model(weights, intercept, otherSchema, otherShifted);
    }
}
