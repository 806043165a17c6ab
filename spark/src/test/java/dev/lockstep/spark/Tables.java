package dev.lockstep.spark;

import java.util.Random;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;

/** Makes small tables with every kind of column that a scaling could treat differently. */
final class Tables {
    /** The columns are normal, off-centre, an indicator, mostly zero, constant, unused, small, and pure noise. */
    static final double[] SIZES = {1, 2, 0.5, 1.5, 1, 1, 0.4, 1};

    private Tables() {}

    /** The rows are few, so that a sample deviation differs visibly from a population's. Half of the vectors are sparse. */
    static Dataset<Row> of(ToDoubleBiFunction<Vector, Random> label) {
        Random random = new Random(5);
        return Local.frame(
                IntStream.range(0, 200)
                        .mapToObj(i -> {
                            Vector x = Vectors.dense(
                                    random.nextGaussian(),
                                    3 + 2 * random.nextGaussian(),
                                    random.nextInt(4) == 0 ? 1 : 0,
                                    random.nextInt(5) == 0 ? 6 * random.nextDouble() : 0,
                                    3,
                                    0,
                                    0.4 * random.nextGaussian(),
                                    random.nextGaussian());
                            // The weights depend on the columns, so that they move the deviations.
                            double weight = i % 10 == 9 ? 0 : 5 + 20 * x.apply(2) + 10 * Math.abs(x.apply(0));
                            return RowFactory.create(
                                    label.applyAsDouble(x, random), weight, i % 2 == 0 ? x : x.toSparse());
                        })
                        .toList(),
                1);
    }

    static double score(Vector x) {
        return x.dot(Vectors.dense(1, -0.3, 1.5, 0.4, 0, 0, 1, 0)) + 0.7;
    }

    static Dataset<Row> values() {
        return of((x, random) -> 50 * (score(x) + random.nextGaussian()));
    }

    static Dataset<Row> classes(int count) {
        return of((x, random) ->
                Math.max(0, Math.min(count - 1, Math.floor(score(x) + 2 * random.nextGaussian() + count / 2.0))));
    }
}
