package dev.lockstep.spark;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.ml.linalg.SparseVector;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.jspecify.annotations.Nullable;

/** Holds a model's coefficients, with one output for each class under softmax and otherwise just one. */
@DefaultSerializer(JavaSerializer.class) // Kryo cannot write a record, and users broadcast stages.
record ModelData(List<Output> outputs, String backend) implements Serializable {
    /** A model holds this after its params are loaded and before its coefficients are. */
    static final ModelData EMPTY = new ModelData(List.of(new Output(Vectors.zeros(0), 0)), "");

    /** Computes one score. The intercept is infinite if the training rows had a single class. */
    record Output(Vector coefficients, double intercept) implements Serializable {

        double score(@Nullable Vector features) {
            if (features == null) {
                throw new IllegalArgumentException("the feature vector is null");
            }
            if (features.size() != coefficients.size()) {
                throw new IllegalArgumentException(
                        "the feature vector has size " + features.size() + "; the model's is " + coefficients.size());
            }
            double product =
                    coefficients instanceof SparseVector ? byLookUp(features.toSparse()) : features.dot(coefficients);
            if (!Double.isFinite(product)) {
                throw new IllegalArgumentException(
                        "the feature vector has a NaN, an infinity or a huge value: its score is " + product);
            }
            return product + intercept;
        }

        /** Spark's own product walks all of a sparse model for each row, and ignores a NaN whose coefficient is 0. */
        private double byLookUp(SparseVector features) {
            double sum = 0;
            for (int i = 0; i < features.indices().length; i++) {
                sum += features.values()[i] * coefficients.apply(features.indices()[i]);
            }
            return sum;
        }
    }

    Output only() {
        if (outputs.size() > 1) {
            throw new IllegalStateException(
                    "a model of " + outputs.size() + " classes has a coefficientMatrix and an interceptVector");
        }
        return outputs.get(0);
    }
}
