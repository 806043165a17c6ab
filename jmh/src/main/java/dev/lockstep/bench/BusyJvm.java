package dev.lockstep.bench;

import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.StepSize;
import java.util.ArrayList;
import java.util.List;

/** Gives the JIT the profiles of an application that uses every loss and average, on dense and sparse rows, by each call. */
final class BusyJvm {
    private static final List<Loss> LOSSES = List.of(Loss.logistic(), Loss.squared(), Loss.hinge(), Loss.huber(1));
    private static final List<Average> AVERAGES =
            List.of(Average.uniform(), Average.linear(), Average.exponential(0.999), Average.none());
    private static final int SPARSE_FEATURES = 123, DENSE_FEATURES = 54;

    private BusyJvm() {}

    /** Returns one round of that work, in part at the cell's own width. */
    static Runnable work(Cell cell) {
        List<Contender> all = new ArrayList<>();
        for (Use use : List.of(Use.TRAIN, Use.STEP, Use.PREDICT_THEN_STEP)) {
            for (boolean sparse : new boolean[] {false, true}) {
                int features = sparse == cell.sparse() ? cell.features() : sparse ? SPARSE_FEATURES : DENSE_FEATURES;
                Workload work = new Workload(new Cell(sparse, false, false, true, features, use));
                for (Loss loss : LOSSES) {
                    for (Average average : AVERAGES) {
                        StepSize step = StepSize.constant(work.step / 2);
                        all.add(new LockstepContender(
                                work,
                                work.optimizer()
                                        .loss(loss)
                                        .average(average)
                                        .stepSize(step)
                                        .build()));
                    }
                }
            }
        }
        Contender[] round = all.toArray(Contender[]::new);
        return () -> {
            for (Contender contender : round) {
                contender.pass();
            }
        };
    }
}
