import dev.lockstep.data.Precision;
import dev.lockstep.data.Rows;
import dev.lockstep.fit.Trainer;
import dev.lockstep.kernel.Backend;
import dev.lockstep.sgd.RbfMap;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.Softmax;
import dev.lockstep.sgd.StepSize;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Learns the sign of the first feature in each kind of sweep, and prints the back end. */
public final class Program {
    private static final int ROWS = 200, FEATURES = 20;

    public static void main(String[] arguments) {
        double[] x = new Random(1).doubles(ROWS * FEATURES, -0.1, 0.1).toArray(), labels = new double[ROWS];
        float[] floats = new float[x.length];
        for (int i = 0; i < ROWS; i++) {
            labels[i] = 2 * (i % 2) - 1;
            x[i * FEATURES] = labels[i];
        }
        IntStream.range(0, x.length).forEach(i -> floats[i] = (float) x[i]);
        int[] offsets = IntStream.rangeClosed(0, ROWS).map(i -> i * FEATURES).toArray();
        int[] indices = IntStream.range(0, x.length).map(i -> i % FEATURES).toArray();
        double[] classes = IntStream.range(0, ROWS).mapToDouble(i -> i % 2).toArray();
        Rows dense = Rows.dense(x, FEATURES, labels);
        Row positive = new Row().dense(x, FEATURES, FEATURES);

        for (Rows rows : List.of(
                dense,
                Rows.dense(floats, FEATURES, labels),
                Rows.sparse(offsets, indices, x, FEATURES, labels),
                Rows.sparse(offsets, indices, floats, FEATURES, labels))) {
            for (Sgd.Builder builder : List.of(
                    builder(), builder().precision(Precision.FLOAT), builder().richardson(3), builder().adaptive(true))) {
                Sgd sgd = builder.build();
                sgd.train(rows);
                double[] scores = new double[ROWS];
                sgd.model().predictInto(rows, scores);
                check("a linear model", scores[0] < 0 && scores[1] > 0 && sgd.predict(positive) > 0);
            }
            Softmax softmax = builder().buildSoftmax(20);
            softmax.train(rows.withLabels(classes));
            check("softmax", softmax.predictClass(positive) == 1);
        }

        double[] mapped = RbfMap.of(FEATURES, 256, 1, 0).mapInto(positive, new double[256]);
        check("the RBF map", IntStream.range(0, 256).anyMatch(j -> mapped[j] > 0));
        check("the trainer", Trainer.logistic().train(dense).evaluate(dense).accuracy() == 1);
        if (Boolean.getBoolean("warmUp")) {
            check("the warm-up", builder().build().warmUp());
        }
        System.out.println(Backend.current());
    }

    private static Sgd.Builder builder() {
        return Sgd.builder(FEATURES).stepSize(StepSize.constant(0.1));
    }

    private static void check(String what, boolean works) {
        if (!works) {
            throw new AssertionError(what + " does not work");
        }
    }
}
