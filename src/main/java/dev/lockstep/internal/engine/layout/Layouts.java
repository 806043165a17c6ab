package dev.lockstep.internal.engine.layout;

import dev.lockstep.data.Precision;
import dev.lockstep.internal.engine.kernel.Kernel;
import dev.lockstep.internal.engine.rule.DualAveraging;
import dev.lockstep.internal.engine.rule.Rule;
import dev.lockstep.internal.engine.rule.Stability;
import dev.lockstep.internal.engine.rule.Stepper;
import dev.lockstep.internal.simd.DoubleSlice;
import dev.lockstep.internal.simd.Lanes;
import org.jspecify.annotations.Nullable;

/** An engine's layouts for dense and for sparse rows, which may be the same object, and the stepper that they share. */
public record Layouts(Stepper stepper, Layout dense, Layout sparse) {
    /** Both kernels must have the same options, but for the kind of row. */
    public static Layouts ofKernels(Kernel dense, Kernel sparse, Precision precision) {
        Rule rule = dense.options.rule();
        DoubleSlice state = DoubleSlice.of(dense.scalarsAt + Lanes.SINGLE_LENGTH, dense.vAt);
        Lanes lanes = new Lanes(state.array, state.start + dense.scalarsAt);
        Stability stability = new Stability(rule, lanes, state.array, state.start);
        Stepper stepper = new Stepper(rule, lanes, dense.schedule, stability, dense.options.intercept());
        Layout forDense = precision == Precision.FLOAT
                ? new FloatLayout(stepper, dense, state)
                : new KernelLayout(stepper, dense, state);
        return new Layouts(stepper, forDense, new KernelLayout(stepper, sparse, state));
    }

    public static Layouts ofDual(Stepper stepper, int features, DualAveraging dual) {
        Layout both = stepper.rule.isSingle()
                ? new SingleDualLayout(stepper, features, dual)
                : new DualLanesLayout(stepper, features, dual);
        return new Layouts(stepper, both, both);
    }

    /** May reuse the memory of a spare layout. */
    public static Layouts ofLanes(Stepper stepper, int features, Precision precision, @Nullable Layout spare) {
        LanesLayout sparse = new LanesLayout(stepper, features, precision, spare, true);
        if (stepper.rule.sequences() == 2 && stepper.lanes.count == 2) {
            return new Layouts(stepper, new MomentumLayout(sparse), sparse);
        }
        return new Layouts(
                stepper,
                stepper.rule.classes() > 1 && StripedLayout.suits(features) ? new StripedLayout(sparse) : sparse,
                sparse);
    }
}
