package dev.lockstep.internal.engine.rule;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.rows.Labels;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.Sigmoid;
import dev.lockstep.sgd.Loss;
import java.util.Collections;
import java.util.List;

/** Softmax regression. Each chain has a run of consecutive lanes, one for each class. */
public record SoftmaxRule(int classes, List<StepAndPenalty> chains, boolean isBank) implements Rule {
    public static final int MOST_CLASSES = 10_000;

    public SoftmaxRule {
        checkClasses(classes);
        chains = Rule.checked(chains, isBank);
    }

    public static int checkClasses(int classes) {
        return Require.within("the number of classes", classes, 2, MOST_CLASSES);
    }

    @Override
    public boolean hasBoundedDerivative() {
        return true;
    }

    @Override
    public double setDerivatives(Lanes lanes, long step, double label) {
        for (int first = 0; first < lanes.count; first += classes) {
            setGapsToTheTop(lanes, first, first + classes);
        }
        for (double[] group : lanes.groups) {
            Sigmoid.SWEEPS.exponentials(group);
        }
        for (int first = 0; first < lanes.count; first += classes) {
            normalise(lanes, first, first + classes);
            lanes.set(Lanes.DERIVATIVE, first + (int) label, lanes.get(Lanes.DERIVATIVE, first + (int) label) - 1);
        }
        return 0;
    }

    private static void setGapsToTheTop(Lanes lanes, int from, int to) {
        double top = lanes.get(Lanes.SCORE, from);
        for (int k = from + 1; k < to; k++) {
            top = Math.max(top, lanes.get(Lanes.SCORE, k));
        }
        for (int k = from; k < to; k++) {
            lanes.set(Lanes.DERIVATIVE, k, top - lanes.get(Lanes.SCORE, k));
        }
    }

    private static void normalise(Lanes lanes, int from, int to) {
        double sum = 0;
        for (int k = from; k < to; k++) {
            sum += lanes.get(Lanes.DERIVATIVE, k);
        }
        double factor = 1 / sum;
        for (int k = from; k < to; k++) {
            lanes.set(Lanes.DERIVATIVE, k, factor * lanes.get(Lanes.DERIVATIVE, k));
        }
    }

    @Override
    public List<StepAndPenalty> perLane() {
        return chains.stream()
                .flatMap(chain -> Collections.nCopies(classes, chain).stream())
                .toList();
    }

    @Override
    public int lane(int output, int k) {
        return output + k * classes;
    }

    @Override
    public Loss loss() {
        return SoftmaxLoss.INSTANCE;
    }

    @Override
    public Labels labels() {
        return new Labels(false, classes);
    }

    public SoftmaxRule withClasses(int count) {
        return new SoftmaxRule(count, chains, isBank);
    }

    @Override
    public Rule select(int first, int count) {
        return new SoftmaxRule(classes, chains.subList(first, first + count), false);
    }
}
