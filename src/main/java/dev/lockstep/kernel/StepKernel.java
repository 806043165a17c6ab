package dev.lockstep.kernel;

import dev.lockstep.data.Rows;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.bridge.Internals;
import dev.lockstep.internal.engine.Engine;
import dev.lockstep.internal.engine.WarmUp;
import dev.lockstep.internal.engine.kernel.Kernel;
import dev.lockstep.internal.engine.rule.Decay;
import dev.lockstep.internal.engine.rule.PlainRule;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.engine.rule.StepAndPenalty;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.RowCheck;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.DivergenceException;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.RefusedRowException;
import dev.lockstep.sgd.Sgd;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The whole step of averaged SGD on a linear model, fused, on state in your own array. For a row x with label y it takes
 *
 * <pre>z = ⟨θ, x⟩ + b,   g = ℓ′(y, z),   θ ← (1 − γλ)θ − γgx,   b ← b − γg</pre>
 *
 * and keeps the {@linkplain Average average} of the iterates, which is the <i>estimate</i>. An {@link Sgd} runs the same loops.
 *
 * <p>A kernel is made once for a shape, and is immutable. A model is the {@link #stateSize} doubles from an offset {@code at} in an array, so
 * one array can hold many. No call touches anything outside that range. Threads may step different models at once, or predict from one that
 * none is stepping.
 *
 * <p>The state is opaque. A copy of its bits, as by {@link System#arraycopy}, continues with the same results under any kernel of the same
 * options, in this release, on the same JDK and {@link Backend}. Its layout depends on the vector width and may change in another release.
 * Nothing in it tells which kernel made it. To keep a model beyond that, keep its {@linkplain #estimateInto weights}; to train on from a file, use an {@code Sgd}.
 *
 * <p>A step or prediction takes O(features) on a dense row and O(count) on a sparse one. About every 8/(γλ) steps, and every
 * 177/(1 − forget) under the exponential average, a step also takes O(features). After {@link #warmUp} nothing allocates, but for scratch space
 * on a thread's first row that has weight 0, is of extreme size, or is its longest yet in a buffer.
 *
 * <p>Every argument is checked before anything is written:
 *
 * <ul>
 *   <li>A model or row that leaves its array throws {@link IndexOutOfBoundsException}.
 *   <li>A row of the other kind than the kernel was built for throws {@link IllegalArgumentException}.
 *   <li>A bad label, an index out of range or a value that is not finite throws {@link RefusedRowException}.
 *   <li>Zeros that were never {@linkplain #reset reset} throw {@link IllegalStateException}.
 *   <li>A step that finds a blow-up throws {@link DivergenceException}, as does every later use of that model until it is reset.
 * </ul>
 */
public final class StepKernel {
    private final Kernel kernel;

    private StepKernel(Kernel kernel) {
        this.kernel = kernel;
    }

    /**
     * Starts building a kernel for rows with this number of features.
     *
     * @throws IllegalArgumentException unless features is from 0 to 2²⁹
     */
    public static Builder builder(int features) {
        return new Builder(Require.within("features", features, 0, Engine.MAX_FEATURES));
    }

    /** Returns the number of features. */
    public int features() {
        return kernel.features;
    }

    /** Returns the doubles that one model takes: three for each feature, rounded up to whole vectors, and 16 more. */
    public int stateSize() {
        return kernel.size;
    }

    /**
     * Gets the JIT to compile this kernel, by running it on synthetic rows and a state of its own. A loss of your own
     * is called on those rows too. Until then steps allocate, and are many times slower. It takes about a second, and
     * gives up after 20.
     *
     * @return whether the steps were seen to have stopped allocating; false on a JVM that counts no allocation
     */
    public boolean warmUp() {
        KernelRunner.link(kernel);
        return WarmUp.run(kernel.options);
    }

    /** Starts a new model, with all its weights 0, whatever was there. Takes O(features). */
    public void reset(double[] state, int at) {
        KernelRunner.reset(kernel, checked(state, at), at);
    }

    /** Learns from the dense row that starts at an offset in x. Returns z, the iterate's score before the update. */
    public double step(double[] state, int at, double[] x, int offset, double label) {
        int end = denseEnd(Require.given("x", x).length, offset);
        checkApart(checked(state, at), at, x, offset, end);
        double score = kernel.shortDoubles.tryStep(state, at, x, offset, label, 1, kernel.rule);
        return !Double.isNaN(score)
                ? KernelRunner.finishStep(kernel, state, at, score)
                : KernelRunner.step(kernel, state, at, null, x, null, offset, end, label);
    }

    /** The same for a row of floats. The arithmetic is still double. */
    public double step(double[] state, int at, float[] x, int offset, double label) {
        int end = denseEnd(Require.given("x", x).length, offset);
        double score = kernel.shortFloats.tryStep(checked(state, at), at, x, offset, label, 1, kernel.rule);
        return !Double.isNaN(score)
                ? KernelRunner.finishStep(kernel, state, at, score)
                : KernelRunner.step(kernel, state, at, null, null, x, offset, end, label);
    }

    /** Learns from the sparse row of {@code count} entries at an offset in both arrays. Its indices may come in any order and repeat. Returns z. */
    public double step(double[] state, int at, int[] indices, double[] values, int offset, int count, double label) {
        int end = sparseEnd(indices, Require.given("values", values).length, offset, count);
        checkApart(checked(state, at), at, values, offset, end);
        return KernelRunner.step(kernel, state, at, indices, values, null, offset, end, label);
    }

    /** The same for float values. */
    public double step(double[] state, int at, int[] indices, float[] values, int offset, int count, double label) {
        int end = sparseEnd(indices, Require.given("values", values).length, offset, count);
        return KernelRunner.step(kernel, checked(state, at), at, indices, null, values, offset, end, label);
    }

    /** The same where every value is 1. */
    public double step(double[] state, int at, int[] indices, int offset, int count, double label) {
        int end = sparseEnd(indices, Integer.MAX_VALUE, offset, count);
        return KernelRunner.step(kernel, checked(state, at), at, indices, null, null, offset, end, label);
    }

    /**
     * Learns from the rows {@code from} up to {@code to}, with their weights. The result equals that of single steps up
     * to rounding, and is faster on dense rows in one array. If a row is refused, those before it stay applied.
     */
    public void train(double[] state, int at, Rows rows, int from, int to) {
        Block block = Internals.of(rows);
        Objects.checkFromToIndex(from, to, block.size());
        checkKind(block.isSparse());
        if (from < to) {
            RowCheck.width(block, from, kernel.features);
            checkApart(checked(state, at), at, block.doubles, block.from(from), block.to(to - 1));
        }
        KernelRunner.train(kernel, checked(state, at), at, block, from, to);
    }

    /** Returns the estimate's score of a dense row, and changes nothing. A score that overflows throws {@link DivergenceException}. */
    public double predict(double[] state, int at, double[] x, int offset) {
        int end = denseEnd(Require.given("x", x).length, offset);
        return KernelRunner.predict(kernel, checked(state, at), at, null, x, null, offset, end);
    }

    /** The same for a row of floats. */
    public double predict(double[] state, int at, float[] x, int offset) {
        int end = denseEnd(Require.given("x", x).length, offset);
        return KernelRunner.predict(kernel, checked(state, at), at, null, null, x, offset, end);
    }

    /** The same for a sparse row. */
    public double predict(double[] state, int at, int[] indices, double[] values, int offset, int count) {
        int end = sparseEnd(indices, Require.given("values", values).length, offset, count);
        return KernelRunner.predict(kernel, checked(state, at), at, indices, values, null, offset, end);
    }

    /** The same for float values. */
    public double predict(double[] state, int at, int[] indices, float[] values, int offset, int count) {
        int end = sparseEnd(indices, Require.given("values", values).length, offset, count);
        return KernelRunner.predict(kernel, checked(state, at), at, indices, null, values, offset, end);
    }

    /** The same where every value is 1. */
    public double predict(double[] state, int at, int[] indices, int offset, int count) {
        int end = sparseEnd(indices, Integer.MAX_VALUE, offset, count);
        return KernelRunner.predict(kernel, checked(state, at), at, indices, null, null, offset, end);
    }

    /**
     * Writes the estimate's weights and returns its intercept, in O(features). It leaves the model as it is.
     *
     * @throws IllegalArgumentException unless the buffer has one element for each feature
     * @throws DivergenceException if the model has blown up, or seems to be doing so; the buffer is then as it was
     */
    public double estimateInto(double[] state, int at, double[] weights) {
        return KernelRunner.estimateInto(
                kernel, checked(state, at), at, Require.buffer("weights", weights, kernel.features, "features"));
    }

    private double[] checked(double[] state, int at) {
        checkRange("at", at, kernel.size, "state", Require.given("state", state).length);
        return state;
    }

    private int denseEnd(int length, int offset) {
        checkKind(false);
        return checkRange("offset", offset, kernel.features, "x", length);
    }

    private int sparseEnd(int[] indices, int values, int offset, int count) {
        checkKind(true);
        return checkRange(
                "offset",
                offset,
                count,
                "the row's arrays",
                Math.min(Require.given("indices", indices).length, values));
    }

    private static int checkRange(String name, int offset, int count, String array, int length) {
        if ((offset | count) < 0 || count > length - offset) {
            throw outOfRange(name, offset, count, array, length);
        }
        return offset + count;
    }

    private static IndexOutOfBoundsException outOfRange(String name, int offset, int count, String array, int length) {
        return new IndexOutOfBoundsException(name + " is " + offset + "; " + count
                + " elements from there must lie within the " + length + " of " + array);
    }

    private void checkKind(boolean sparse) {
        if (sparse != kernel.sparse) {
            throw new IllegalArgumentException(
                    sparse
                            ? "the row is sparse, and this kernel is dense; use buildSparse"
                            : "the row is dense, and this kernel is sparse; use buildDense");
        }
    }

    @SuppressWarnings("ReferenceEquality") // Only the same array can overlap.
    private void checkApart(double[] state, int at, double @Nullable [] values, int from, int to) {
        if (values == state && from < at + kernel.size && at < to) {
            throw new IllegalArgumentException("the row overlaps the model's state; they must lie apart");
        }
    }

    /**
     * The options of a kernel, with the defaults of {@link Sgd.Builder}. Only the step size has no default. An invalid
     * option throws {@link IllegalArgumentException}.
     */
    public static final class Builder {
        private final int features;
        private Loss loss = Loss.logistic();
        private double stepSize, l2;
        private Average average = Average.uniform();
        private boolean intercept = true;

        private Builder(int features) {
            this.features = features;
        }

        /** Sets the loss, which may be your own but not softmax; logistic by default. Threads that share the kernel share it too. */
        public Builder loss(Loss loss) {
            this.loss = Require.given("loss", loss);
            return this;
        }

        /** Sets the constant step size γ. */
        public Builder stepSize(double stepSize) {
            this.stepSize = Require.positive("stepSize", stepSize);
            return this;
        }

        /** Sets λ in the penalty (λ/2)‖θ‖², which excludes the intercept; 0 by default. γλ must be below 1. */
        public Builder l2(double l2) {
            this.l2 = Require.notNegative("l2", l2);
            return this;
        }

        /** Sets the average; uniform from the start by default. */
        public Builder average(Average average) {
            this.average = Require.given("average", average);
            return this;
        }

        /** Sets whether to fit an intercept; true by default. */
        public Builder intercept(boolean intercept) {
            this.intercept = intercept;
            return this;
        }

        /**
         * Returns a kernel for dense rows.
         *
         * @throws IllegalStateException if no step size was set
         * @throws IllegalArgumentException if options do not go together
         */
        public StepKernel buildDense() {
            return build(false);
        }

        /** The same for sparse rows. The states of the two kinds are laid out differently. */
        public StepKernel buildSparse() {
            return build(true);
        }

        private StepKernel build(boolean sparse) {
            if (stepSize == 0) {
                throw new IllegalStateException("set a step size, such as stepSize(0.01)");
            }
            StepAndPenalty chain = new StepAndPenalty(stepSize, l2);
            chain.requireShrinking();
            Rule rule = new PlainRule(loss, List.of(chain), false);
            return new StepKernel(Kernel.of(
                    new Kernel.Options(features, sparse, rule, new Decay(0, 1), Internals.of(average), intercept)));
        }
    }
}
