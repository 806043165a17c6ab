package dev.lockstep.internal.simd;

import static dev.lockstep.internal.simd.Lanes.DERIVATIVE;
import static dev.lockstep.internal.simd.Lanes.SCORE;
import static dev.lockstep.internal.simd.Lanes.STEP;
import static dev.lockstep.internal.simd.Lanes.WIDTH;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.DoubleVector.zero;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;
import org.jspecify.annotations.Nullable;

/** What the self-tuning learner adds to the step of one group of {@link Lanes}. σ is always 1. */
final class TuningSimd extends Tuning {
    private static final VectorSpecies<Double> S = VectorSpecies.of(double.class, Species.SHAPE);
    private static final Class<? extends DoubleVector> EXACT = S.vectorType().asSubclass(DoubleVector.class);

    /**
     * The slots for a group's losses and for the step sizes that it last used. These lanes have no other use for them.
     */
    public static final int LOSS = Lanes.ON_TOTAL, TAKEN = Lanes.OLD_MASS;

    /**
     * Writes ⟨x, v⟩ and ⟨x, u⟩ in one sweep, for a group whose u is one vector after its v. The indices must be in
     * range, and null indices mean a dense row.
     */
    @Override
    public void dots(int @Nullable [] indices, double[] x, int count, double[] w, int start, double[] s) {
        DoubleVector v0 = zero(S), v1 = v0, u0 = v0, u1 = v0;
        for (int i = 0; i < count; i++) {
            int at = start + 2 * WIDTH * (indices == null ? i : indices[i]);
            // Two alternating accumulators hide the latency of the multiply-add.
            DoubleVector xi = broadcast(S, x[i]),
                    v = fromArray(S, w, at).fma(xi, v1),
                    u = fromArray(S, w, at + WIDTH).fma(xi, u1);
            v1 = v0;
            v0 = v;
            u1 = u0;
            u0 = u;
        }
        EXACT.cast(EXACT.cast(v1).add(v0)).intoArray(s, Lanes.ON_V);
        EXACT.cast(EXACT.cast(u1).add(u0)).intoArray(s, Lanes.ON_U);
    }

    /**
     * {@link DoubleLanes#update}, specialised for a dense row and such a group. With only one case to compile, it takes
     * a third less time on JDK 17.
     */
    @Override
    public void update(double[] x, int count, double[] w, int start, double[] s) {
        // If c were a plain load, C2 would load each x and broadcast it in a second instruction.
        DoubleVector c = fromArray(S, s, Lanes.COEFFS).add(EXACT.cast(zero(S))),
                e = fromArray(S, s, Lanes.COEFFS + WIDTH);
        for (int i = 0; i < count; i++) {
            int at = start + 2 * WIDTH * i;
            DoubleVector xi = EXACT.cast(broadcast(S, x[i]));
            EXACT.cast(xi.fma(c, fromArray(S, w, at))).intoArray(w, at);
            EXACT.cast(xi.fma(e, fromArray(S, w, at + WIDTH))).intoArray(w, at + WIDTH);
        }
    }

    /**
     * Scores the iterates into s and their averages into t, from ⟨x, v⟩ and from ⟨x, u⟩, which is at {@code s[onU]}.
     * {@code share} is 1/Σp.
     */
    @Override
    public void score(double[] s, double[] t, int onU, double share) {
        DoubleVector onV = fromArray(S, s, Lanes.ON_V),
                rest = fromArray(S, s, Lanes.BIAS_SUM).sub(fromArray(S, s, onU));
        EXACT.cast(onV.add(fromArray(S, s, Lanes.BIAS))).intoArray(s, SCORE);
        EXACT.cast(broadcast(S, share).fma(rest, onV)).intoArray(t, SCORE);
    }

    /**
     * As {@link LaneStep#move}, for a group of this size, at the step size γ/(1 + γ·curvature). γ is the lane's step
     * times the factor, and {@code mass} is Σp before this step's p.
     */
    @Override
    public void move(double[] s, double factor, double curvature, double intercept, double mass, double p, int size) {
        DoubleVector gamma = fromArray(S, s, STEP).mul(broadcast(S, factor));
        DoubleVector divisor = broadcast(S, curvature).fma(gamma, broadcast(S, 1.0)), step = gamma.div(divisor);
        DoubleVector minusStep = zero(S).sub(step),
                c = fromArray(S, s, DERIVATIVE).mul(minusStep),
                bias = broadcast(S, intercept).fma(c, fromArray(S, s, Lanes.BIAS));
        EXACT.cast(c).intoArray(s, Lanes.COEFFS);
        EXACT.cast(c.mul(broadcast(S, mass))).intoArray(s, Lanes.COEFFS + size);
        EXACT.cast(step).intoArray(s, TAKEN);
        EXACT.cast(bias).intoArray(s, Lanes.BIAS);
        EXACT.cast(broadcast(S, p).fma(bias, fromArray(S, s, Lanes.BIAS_SUM))).intoArray(s, Lanes.BIAS_SUM);
    }

    /**
     * Sets the derivatives of the squared loss. A rule would store them one by one, and the vector load that follows
     * would stall.
     */
    @Override
    public void residuals(double[] s, double label) {
        EXACT.cast(fromArray(S, s, SCORE).sub(broadcast(S, label))).intoArray(s, DERIVATIVE);
    }

    /**
     * Sets a group's losses from its scores, and adds them with a weight to {@code sums[at]}. The logistic loss is
     * max(−yz, 0) + 2·artanh(1/(2e^|z| + 1)), within 10⁻⁷. The exponential is the 64th power of a short series, so it
     * needs neither a table nor a clamp.
     */
    @Override
    public void addLosses(double[] s, LossKind loss, double label, double delta, double weight, double[] sums, int at) {
        DoubleVector z = fromArray(S, s, SCORE), one = broadcast(S, 1.0), half = broadcast(S, 0.5), value;
        if (loss == LossKind.LOGISTIC) {
            DoubleVector size = z.abs(),
                    x = size.mul(broadcast(S, 1.0 / 64)),
                    power = broadcast(S, 1.0 / 24).fma(x, broadcast(S, 1.0 / 6));
            power = power.fma(x, half);
            power = power.fma(x, one);
            power = power.fma(x, one);
            power = power.mul(power);
            power = power.mul(power);
            power = power.mul(power);
            power = power.mul(power);
            power = power.mul(power);
            DoubleVector divisor = power.add(power);
            divisor = divisor.fma(power, one);
            DoubleVector r = one.div(divisor),
                    q = r.mul(r),
                    series = broadcast(S, 2.0 / 11).fma(q, broadcast(S, 2.0 / 9));
            series = series.fma(q, broadcast(S, 2.0 / 7));
            series = series.fma(q, broadcast(S, 2.0 / 5));
            series = series.fma(q, broadcast(S, 2.0 / 3));
            series = series.fma(q, broadcast(S, 2.0));
            DoubleVector twice = broadcast(S, -label).fma(z, size);
            value = series.fma(r, twice.mul(half));
        } else if (loss == LossKind.HINGE) {
            DoubleVector shortfall = broadcast(S, -label).fma(z, one),
                    twice = shortfall.abs().add(shortfall);
            value = twice.mul(half);
        } else {
            // Huber's loss is the squared loss of the error, less the squared loss of its excess over δ.
            DoubleVector error = z.sub(broadcast(S, label)),
                    size = error.abs(),
                    over = size.sub(broadcast(S, delta)),
                    twice = over.abs().add(over);
            DoubleVector past = twice.mul(broadcast(S, loss == LossKind.HUBER ? 0.5 : 0)),
                    below = size.sub(past),
                    above = size.add(past);
            value = below.mul(above).mul(half);
        }
        EXACT.cast(value).intoArray(s, LOSS);
        EXACT.cast(broadcast(S, weight).fma(value, fromArray(S, sums, at))).intoArray(sums, at);
    }

    /**
     * The proximal step of the elastic net, on features that have just been updated while P was {@code mass}. Each
     * feature has three factors: its λ₂, its λ₁, and the number of values N that its subgradient is a mean of. A weight
     * stays at 0 while that mean is within ±1, so the noise of single rows does not move it. A weight of 0 also clears
     * its u, so that its average is 0 too.
     *
     * <p>The subgradients are laid out like v, at half its offset from the first weight. Without L1 their array is
     * empty.
     */
    @Override
    public void penalise(
            int @Nullable [] indices,
            double[] factors,
            int count,
            double[] w,
            int start,
            int stride,
            double[] subgradients,
            int first,
            double[] s,
            double share,
            double mass) {
        DoubleVector rate = EXACT.cast(fromArray(S, s, TAKEN).mul(broadcast(S, share))),
                one = EXACT.cast(broadcast(S, 1.0)),
                masses = EXACT.cast(broadcast(S, mass));
        for (int i = 0; i < count; i++) {
            int j = indices == null ? i : indices[i], at = start + stride * j;
            DoubleVector v = fromArray(S, w, at),
                    u = fromArray(S, w, at + WIDTH),
                    divisor = broadcast(S, factors[3 * j]).fma(rate, one);
            if (subgradients.length == 0) {
                DoubleVector next = v.div(divisor), change = next.sub(v);
                EXACT.cast(next).intoArray(w, at);
                EXACT.cast(change.fma(masses, u)).intoArray(w, at + WIDTH);
            } else {
                DoubleVector pull = rate.mul(broadcast(S, factors[3 * j + 1])),
                        band = pull.mul(broadcast(S, factors[3 * j + 2])),
                        past = band.sub(pull);
                DoubleVector sum = fromArray(S, subgradients, (at - first) >> 1).fma(past, v),
                        over = sum.sub(band),
                        under = sum.add(band);
                DoubleVector twice = over.abs().add(over).add(under.sub(under.abs())),
                        soft = twice.mul(broadcast(S, 0.5));
                DoubleVector next = soft.div(divisor),
                        change = next.sub(v),
                        held = sum.sub(soft),
                        tiny = broadcast(S, Double.MIN_NORMAL);
                DoubleVector alive = next.abs().div(next.abs().add(tiny)), moved = change.fma(masses, u);
                EXACT.cast(held.div(band.add(tiny))).intoArray(subgradients, (at - first) >> 1);
                EXACT.cast(next).intoArray(w, at);
                EXACT.cast(moved.mul(alive)).intoArray(w, at + WIDTH);
            }
        }
    }
}
