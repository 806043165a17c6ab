package dev.lockstep.internal;

import java.util.function.Supplier;

/** Picks one of a family's three forms: {@code Name}, {@code NameSimd} or {@code NameSimdNoFma}. */
final class Twins {
    private Twins() {}

    /** Loads the vector forms by name, so that nothing links to the vector module where it is absent. */
    static <T> T choose(Class<T> family, Supplier<T> scalar) {
        Platform platform = Platform.current();
        if (!platform.isVector()) {
            return scalar.get();
        }
        String name = family.getName() + (platform.fma() ? "Simd" : "SimdNoFma");
        try {
            return Class.forName(name)
                    .asSubclass(family)
                    .getDeclaredConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot load " + name, e);
        }
    }
}
