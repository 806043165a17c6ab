package dev.lockstep.examples;

import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.LinearModel;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Row;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** One thread predicts and learns on each sparse event, while another serves from snapshots. */
public final class ClickModel {
    private static final int FEATURES = 1 << 12;
    private static final int FIELDS = 8;
    private static final int EVENTS = 1_000_000;
    private static final int EVENTS_A_SNAPSHOT = 10_000;

    private final Sgd sgd = Sgd.builder(FEATURES)
            .stepSize(StepSize.constant(0.05))
            .l2(1e-6)
            .average(Average.exponential(0.99999)) // tastes drift
            .build();
    private final Row row = new Row();
    private volatile LinearModel published = sgd.model();

    /** Returns the score that the event had before it was learnt from. For the learning thread only. */
    double learn(int[] indices, float[] values, int count, boolean clicked) {
        double score = sgd.predictThenStep(row.sparse(indices, values, 0, count).label(clicked ? 1 : -1));
        if (sgd.steps() % EVENTS_A_SNAPSHOT == 0) {
            published = sgd.model(); // the only allocation
        }
        return score;
    }

    /** Returns the chance of a click. For any thread. */
    double serve(int[] indices, double[] values) {
        return 1 / (1 + Math.exp(-published.predict(indices, values)));
    }

    /** Learns from made-up events, in which even features attract clicks, and returns the mean loss of its predictions. */
    double replay() {
        Random random = new Random(1);
        int[] indices = new int[FIELDS];
        float[] ones = new float[FIELDS];
        Arrays.fill(ones, 1);
        Loss logistic = Loss.logistic();
        double loss = 0;
        for (int event = 0; event < EVENTS; event++) {
            double appeal = -1;
            for (int i = 0; i < FIELDS; i++) {
                indices[i] = random.nextInt(FEATURES);
                appeal += indices[i] % 2 == 0 ? 0.5 : -0.5;
            }
            boolean clicked = random.nextDouble() < 1 / (1 + Math.exp(-appeal));
            loss += logistic.value(clicked ? 1 : -1, learn(indices, ones, FIELDS, clicked));
        }
        return loss / EVENTS;
    }

    /** Prints the chance of a click on two even features as the model learns, and then its loss. */
    public static void main(String[] arguments) {
        ClickModel clicks = new ClickModel();
        CompletableFuture<Double> learning = CompletableFuture.supplyAsync(clicks::replay);
        do {
            System.out.println("chance " + clicks.serve(new int[] {2, 4}, new double[] {1, 1}));
            LockSupport.parkNanos(100_000_000);
        } while (!learning.isDone());
        System.out.println("loss " + learning.join());
    }
}
