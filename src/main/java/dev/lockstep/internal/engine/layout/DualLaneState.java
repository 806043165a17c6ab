package dev.lockstep.internal.engine.layout;

import dev.lockstep.internal.engine.rule.Stepper;
import dev.lockstep.internal.simd.Lanes;
import dev.lockstep.internal.simd.Scalars;
import java.util.function.DoubleConsumer;
import java.util.function.DoubleSupplier;

/**
 * A lane under dual averaging. Each feature has γs, √n, the average's total, and a mark, which is Σp when a row last
 * read the feature. The total is updated lazily: what Σp has gained since the mark is credited to the weight that is
 * read next. σ stays 1 and P stays 0.
 */
final class DualLaneState extends LaneState {
    static final int SUM = 0, ROOT = 1, TOTAL = 2, MARK = 3, NUMBERS = 4;

    private final Stepper stepper;
    private final double[] state;
    private final int first, gap, lane;
    private final double l1;

    /** A feature's four numbers are {@code gap} apart, and the features follow one another. */
    DualLaneState(Stepper stepper, int lane, double l1, double[] state, int first, int gap) {
        this.stepper = stepper;
        this.lane = lane;
        this.l1 = l1;
        this.state = state;
        this.first = first;
        this.gap = gap;
    }

    private int at(int j, int number) {
        return first + (NUMBERS * j + number) * gap;
    }

    private double get(int j, int number) {
        return state[at(j, number)];
    }

    private double theta(int j, double steps) {
        return thetaAt(j, stepper.lanes.get(Lanes.STEP, lane) * steps);
    }

    /** Returns feature j's weight, given the step size times the step count. */
    private double thetaAt(int j, double gammaK) {
        double sum = get(j, SUM);
        double over = Math.abs(sum) - gammaK * l1;
        return over <= 0
                ? 0
                : Math.copySign(over, sum) / (get(j, ROOT) + (1 + gammaK * stepper.lanes.get(Lanes.L2, lane)));
    }

    /**
     * Solves for the γs that gives the same weight at the new step size. For a weight of 0, γs keeps its ratio to the
     * threshold.
     */
    void stepChanged(int j, double before) {
        double step = stepper.lanes.get(Lanes.STEP, lane),
                gammaK = step * stepper.steps(),
                theta = thetaAt(j, before * stepper.steps());
        double h = get(j, ROOT) + (1 + gammaK * stepper.lanes.get(Lanes.L2, lane));
        state[at(j, SUM)] = theta == 0 ? get(j, SUM) * (step / before) : theta * h + Math.copySign(gammaK * l1, theta);
    }

    private double total(int j, double theta, double weightSum) {
        return theta == 0 ? 0 : get(j, TOTAL) + (weightSum - get(j, MARK)) * theta;
    }

    @Override
    public double v(int j) {
        return theta(j, stepper.steps());
    }

    @Override
    public double u(int j) {
        return 0;
    }

    @Override
    public double total(int j) {
        return total(j, v(j), stepper.lanes.weightSum());
    }

    @Override
    public boolean addEstimates(int from, int to, ScalarSnapshot then, double share, double[] out, int shift) {
        double threshold = stepper.lanes.get(Lanes.STEP, lane) * then.steps * l1;
        boolean finite = true;
        for (int j = from; j < to; j++) {
            // Under L1 nearly all weights are 0, and need no division.
            if (!(Math.abs(get(j, SUM)) <= threshold)) {
                double theta = theta(j, then.steps);
                out[j + shift] += share * then.average(theta, 0, total(j, theta, then.weightSum));
                finite &= Double.isFinite(out[j + shift]);
            }
        }
        return finite;
    }

    /** Before the first step nothing is thresholded, and γs is the weight itself. */
    @Override
    public void start(int j, double weight) {
        for (int number = 0; number < NUMBERS; number++) {
            state[at(j, number)] = number == SUM ? weight : 0;
        }
    }

    @Override
    public void weigh(int j, double factor) {
        state[at(j, TOTAL)] = Scalars.flush(times(factor, get(j, TOTAL)), Double.MIN_NORMAL);
        state[at(j, MARK)] = Scalars.flush(factor * get(j, MARK), Double.MIN_NORMAL);
    }

    @Override
    public void copy(int j, LaneState from) {
        for (int number = 0; number < NUMBERS; number++) {
            state[at(j, number)] = ((DualLaneState) from).get(j, number);
        }
    }

    /** Averages s and √n, and not θ, so a weight that is non-zero in only a few shards goes back to 0. */
    @Override
    public void blend(int j, ScalarSnapshot ours, LaneState other, ScalarSnapshot theirs, double part) {
        for (int number = 0; number < NUMBERS; number++) {
            double mine = get(j, number), yours = ((DualLaneState) other).get(j, number);
            if (number >= TOTAL) {
                mine = ours.weightSum == 0 ? 0 : mine / ours.weightSum;
                yours = theirs.weightSum == 0 ? 0 : yours / theirs.weightSum;
            }
            state[at(j, number)] = (1 - part) * mine + part * yours;
        }
    }

    @Override
    public void write(int j, DoubleConsumer out) {
        for (int number = 0; number < NUMBERS; number++) {
            out.accept(get(j, number));
        }
    }

    @Override
    public void read(int j, DoubleSupplier in) {
        for (int number = 0; number < NUMBERS; number++) {
            state[at(j, number)] = in.getAsDouble();
        }
    }

    @Override
    void fold(int from, int to, double sigma, double mass, double factor) {
        for (int j = from; j < to && factor != 1; j++) {
            weigh(j, factor);
        }
    }
}
