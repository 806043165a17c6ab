package dev.lockstep.internal.engine.kernel;

import static java.util.Objects.requireNonNull;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.engine.rule.BlowUpMonitor;
import dev.lockstep.internal.engine.rule.ChainRule;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.engine.rule.PlainRule;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.engine.rule.Schedule;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.ExternalRows;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.internal.rows.RowView;
import dev.lockstep.internal.simd.DoubleDenseRow;
import dev.lockstep.internal.simd.DoubleSparse;
import dev.lockstep.internal.simd.DoubleStep;
import dev.lockstep.internal.simd.FloatSparse;
import dev.lockstep.internal.simd.MixedStep;
import dev.lockstep.internal.simd.OnesSparse;
import dev.lockstep.internal.simd.Scalars;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * One chain of plain SGD, for one shape of state, at an offset {@code at} in an array s. The state is the blow-up
 * monitor, the totals, v and u, and the {@link Scalars}. v and u are laid out as in {@link DoubleDenseRow} for dense
 * rows, and as in {@link DoubleSparse} for sparse ones.
 *
 * <p>A row is passed as the fields of a {@link RowView}. These methods are only the fast path; their callers handle
 * other rows and do the maintenance.
 */
public final class Kernel {
    /** All that a kernel is built from. Its rule has a single lane. */
    public record Options(
            int features, boolean sparse, Rule rule, Decay decay, Averaging averaging, boolean intercept) {}

    /** In a large array, the array's header and the monitor fill a cache line, so that all the rest is aligned. */
    public static final int TOTAL_AT = BlowUpMonitor.SIZE;

    private static final Map<Options, WeakReference<Kernel>> SHARED = new WeakHashMap<>();

    public final Options options;
    public final int features, vAt, scalarsAt, size;
    public final boolean sparse;
    public final Schedule schedule;
    public final ChainRule rule;
    public final DoubleDenseLoops onDoubles;
    public final MixedDenseLoops onFloats;

    /** Faster steps for short dense rows. They decline any other row. */
    public final DoubleStep shortDoubles;

    public final MixedStep shortFloats;

    private final DoubleSparseLoops sparseDoubles;
    private final FloatSparseLoops sparseFloats;
    private final OnesSparseLoops sparseOnes;

    private Kernel(Options options) {
        this.options = options;
        features = options.features;
        sparse = options.sparse;
        int stride = DoubleDenseRow.stride(features);
        vAt = TOTAL_AT + stride;
        scalarsAt = vAt + 2 * stride;
        size = scalarsAt + Scalars.LENGTH;
        schedule = new Schedule(options.rule, options.decay, options.averaging, true);
        rule = new ChainRule(options.rule, schedule, options.intercept, Precision.DOUBLE, scalarsAt);
        onDoubles = new DoubleDenseLoops(features, rule, 3 * stride, true);
        onFloats = new MixedDenseLoops(features, rule, 3 * stride, false);
        sparseDoubles = new DoubleSparseLoops(features, rule, 2 * stride);
        sparseFloats = new FloatSparseLoops(features, rule, 2 * stride);
        sparseOnes = new OnesSparseLoops(features, rule, 2 * stride);
        shortDoubles = DoubleStep.of(features, vAt, scalarsAt, sparse ? null : rule.inlinableLoss());
        shortFloats = MixedStep.of(features, vAt, scalarsAt, sparse ? null : rule.inlinableLoss());
    }

    /** Equal options share a kernel, which then stays in cache for all their models. A user's loss may have state, so it is never shared. */
    public static Kernel of(Options options) {
        if (!PlainRule.isStandard(options.rule.loss())) {
            return new Kernel(options);
        }
        synchronized (SHARED) {
            WeakReference<Kernel> known = SHARED.get(options);
            Kernel kernel = known == null ? null : known.get();
            if (kernel == null) {
                kernel = new Kernel(options);
                SHARED.remove(options);
                SHARED.put(options, new WeakReference<>(kernel));
            }
            return kernel;
        }
    }

    /** Returns the offset of feature j's v in the state. */
    public int indexOfV(int j) {
        return vAt
                + (sparse
                        ? 2 * j
                        : j < DoubleDenseRow.tail(features) ? j : j + DoubleDenseRow.stride(features) - features);
    }

    /** Returns the distance from a feature's v to its u. */
    public int gapToU() {
        return sparse ? 1 : DoubleDenseRow.stride(features);
    }

    /**
     * Takes the fused step, and returns the score before it. Returns NaN, and changes nothing, if the row needs the
     * slow path or is not of this kernel's kind.
     */
    public double tryStep(
            double[] s,
            int at,
            int @Nullable [] indices,
            double @Nullable [] doubles,
            float @Nullable [] floats,
            int from,
            int to,
            double label,
            double weight) {
        if (sparse != (indices != null) || !RowCheck.hasShape(indices, from, to, features)) {
            return Double.NaN;
        }
        int v = at + vAt, scalars = at + scalarsAt;
        if (indices == null) {
            double score = doubles != null
                    ? shortDoubles.tryStep(s, at, doubles, from, label, weight, rule)
                    : shortFloats.tryStep(s, at, requireNonNull(floats), from, label, weight, rule);
            if (!Double.isNaN(score)) {
                return score;
            }
            return doubles != null
                    ? onDoubles.tryStep(doubles, from, label, weight, s, v, s, scalars)
                    : onFloats.tryStep(requireNonNull(floats), from, label, weight, s, v, s, scalars);
        }
        return doubles != null
                ? sparseDoubles.tryStep(s, v, indices, doubles, from, to, label, weight)
                : floats != null
                        ? sparseFloats.tryStep(s, v, indices, floats, from, to, label, weight)
                        : sparseOnes.tryStep(s, v, indices, from, to, label, weight);
    }

    /**
     * Steps through fast-path rows of this kernel's kind and width, and returns the first row that it did not take. It
     * takes no rows in buffers, and no dense rows of under two features in one array.
     */
    public int run(double[] s, int at, Block rows, int row, int to) {
        int v = at + vAt, scalars = at + scalarsAt;
        if (rows.external != null) {
            return inArrays(s, at, rows, rows.external, row, to);
        }
        if (rows.indices == null) {
            return DoubleDenseLoops.takes(rows)
                    ? onDoubles.run(rows, row, to, s, v, s, scalars)
                    : MixedDenseLoops.takes(rows) ? onFloats.run(rows, row, to, s, v, s, scalars) : row;
        }
        return rows.doubles != null
                ? sparseDoubles.run(rows.indices, rows.doubles, rows, row, to, s, v)
                : rows.floats != null
                        ? sparseFloats.run(rows.indices, rows.floats, rows, row, to, s, v)
                        : sparseOnes.run(rows.indices, rows, row, to, s, v);
    }

    /** Checks each row's length, since the owner may have replaced its array with a wrong one. */
    private int inArrays(double[] s, int at, Block rows, ExternalRows arrays, int row, int to) {
        for (; row < to; row++) {
            double[] doubles = arrays.doubleRows == null ? null : arrays.doubleRows[row];
            float[] floats = arrays.floatRows == null ? null : arrays.floatRows[row];
            int length = doubles != null ? doubles.length : floats != null ? floats.length : -1;
            if (Double.isNaN(tryStep(s, at, null, doubles, floats, 0, length, rows.labels[row], rows.weight(row)))) {
                break;
            }
        }
        return row;
    }

    /**
     * {@link DoubleDenseRow#dotWithSum} for a row of valid shape. Before the average starts, that is ⟨x, v⟩. It is not
     * finite if an entry is invalid.
     */
    public double dotWithSum(
            double[] s,
            int at,
            int @Nullable [] indices,
            double @Nullable [] doubles,
            float @Nullable [] floats,
            int from,
            int to,
            double @Nullable [] out,
            int outAt) {
        int v = at + vAt, total = at + TOTAL_AT, n = features;
        double mass = s[at + scalarsAt + Scalars.WEIGHT_SUM] == 0 ? 1 : s[at + scalarsAt + Scalars.MASS];
        if (indices == null) {
            return doubles != null
                    ? onDoubles.one.dotWithSum(doubles, from, s, v, n, mass, out, outAt)
                    : onFloats.one.dotWithSum(requireNonNull(floats), from, s, v, n, mass, out, outAt);
        }
        return doubles != null
                ? DoubleSparse.dotWithSum(indices, doubles, from, to, s, v, total, n, mass, out, outAt)
                : floats != null
                        ? FloatSparse.dotWithSum(indices, floats, from, to, s, v, total, n, mass, out, outAt)
                        : OnesSparse.dotWithSum(indices, from, to, s, v, total, n, mass, out, outAt);
    }
}
