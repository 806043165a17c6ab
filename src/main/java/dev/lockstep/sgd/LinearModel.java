package dev.lockstep.sgd;

import dev.lockstep.data.ModelFormatException;
import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.format.AtomicFile;
import dev.lockstep.format.ModelFile;
import dev.lockstep.format.SectionWriter;
import dev.lockstep.internal.Require;
import dev.lockstep.kernel.DoubleKernels;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Weights θ and an intercept b, which score a row as ⟨θ, x⟩ + b. Immutable, so any thread may use it.
 *
 * <p>Predictions take O(values in the row) and do not allocate. A sparse index past the model's features counts as a
 * zero weight. A negative index, a value that is not finite or a dense row of the wrong length throws
 * {@link RefusedRowException}.
 */
public final class LinearModel {
    private final double[] weights;
    private final double intercept;

    /** Takes the array over. */
    LinearModel(double[] weights, double intercept) {
        this.weights = weights;
        this.intercept = intercept;
    }

    /**
     * Returns a model with a copy of the weights.
     *
     * @throws IllegalArgumentException if a number is not finite
     */
    public static LinearModel of(double[] weights, double intercept) {
        Require.that(Double.isFinite(intercept), "the intercept", intercept, "finite");
        return new LinearModel(Require.finiteCopy("weights", weights), intercept);
    }

    /**
     * Reads the model of any file that a {@code LinearModel}, an {@link Sgd} or a {@code Fit} has saved.
     *
     * @throws ModelFormatException if the file is no model, is damaged, or has a newer format
     */
    public static LinearModel load(Path path) throws IOException {
        return ModelFile.read(path).parse(ModelFile.MODEL, "single model", LinearModel::read);
    }

    /** Writes the model, of up to 2 GiB. A crash leaves the file as it was, or else whole. */
    public void save(Path path) throws IOException {
        SectionWriter out = new SectionWriter();
        write(out.section(ModelFile.MODEL));
        AtomicFile.write(path, out.finish());
    }

    static LinearModel read(ByteBuffer in) {
        return of(ModelFile.getDoubles(in), in.getDouble());
    }

    void write(SectionWriter out) {
        out.putDoubles(weights).putDouble(intercept);
    }

    /** Returns the number of weights. */
    public int features() {
        return weights.length;
    }

    /** Returns one feature's weight. */
    public double weight(int feature) {
        return weights[feature];
    }

    /** Returns a new copy of the weights. */
    public double[] weights() {
        return weights.clone();
    }

    /** Returns the intercept, which is 0 if none was fitted. */
    public double intercept() {
        return intercept;
    }

    /** Returns the score of a dense row. */
    public double predict(double[] x) {
        return score(RowRules.ALONE, null, x, 0, x.length);
    }

    /** Returns the score of a sparse row. */
    public double predict(int[] indices, double[] values) {
        RowRules.checkSameLength(indices, values);
        return score(RowRules.ALONE, indices, values, 0, values.length);
    }

    /** Returns the score of the row in view. */
    public double predict(Row row) {
        return score(RowRules.ALONE, row.indices, row.values, row.from, row.to);
    }

    /** Returns the score of one row of a block. */
    public double predict(Rows rows, int row) {
        return score(row, RowRules.indices(rows), RowRules.values(rows), rows.offset(row), rows.offset(row + 1));
    }

    private double score(int row, int @Nullable [] indices, Object values, int from, int to) {
        RowRules.checkExtent(row, indices, from, to, weights.length);
        double dot = 0;
        if (indices == null && values instanceof double[] x) {
            dot = DoubleKernels.dot(x, from, weights, 0, weights.length);
        } else {
            for (int i = from; i < to; i++) {
                int j = indices == null ? i - from : indices[i];
                dot += RowRules.value(values, i) * (j < 0 ? Double.NaN : j < weights.length ? weights[j] : 0);
            }
        }
        if (!Double.isFinite(dot)) {
            RowRules.checkEntries(row, indices, values, from, to, Integer.MAX_VALUE, Precision.DOUBLE);
            if (Double.isNaN(dot)) {
                throw new RefusedRowException(row, "its values are so large that the score overflows");
            }
        }
        return dot + intercept;
    }

    /** Returns whether the other is a model with the same bits in its weights and intercept. */
    @Override
    public boolean equals(Object other) {
        return other instanceof LinearModel model
                && Double.compare(intercept, model.intercept) == 0
                && Arrays.equals(weights, model.weights);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(weights) + Double.hashCode(intercept);
    }

    @Override
    public String toString() {
        return "LinearModel[" + weights.length + " features, intercept " + intercept + "]";
    }
}
