package dev.lockstep.internal.base;

import dev.lockstep.fit.RefusedLabelException;
import dev.lockstep.sgd.DivergenceException;
import java.util.function.BiFunction;
import java.util.function.LongFunction;

/**
 * Creates the exported exceptions whose constructors are not public. Each class registers its constructor when it is
 * initialised.
 */
public final class Exceptions {
    public static final SharedAccessor<LongFunction<DivergenceException>> DIVERGENCE =
            new SharedAccessor<>(DivergenceException.class);
    public static final SharedAccessor<BiFunction<Double, String, RefusedLabelException>> REFUSED_LABEL =
            new SharedAccessor<>(RefusedLabelException.class);

    private Exceptions() {}

    public static DivergenceException divergence(long step) {
        return DIVERGENCE.get().apply(step);
    }

    public static RefusedLabelException refusedLabel(double label, String cause) {
        return REFUSED_LABEL.get().apply(label, cause);
    }
}
