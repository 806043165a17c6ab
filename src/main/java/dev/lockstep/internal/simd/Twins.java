package dev.lockstep.internal.simd;

/** Picks one of a family's three forms: {@code Name}, which is scalar, {@code NameSimd} or {@code NameSimdNoFma}. */
final class Twins {
    static final String VECTOR_SUFFIX = Platform.current().fma() ? "Simd" : "SimdNoFma";

    private Twins() {}

    /** Loads the vector forms by name, so that nothing links to the vector module where it is absent. */
    static <T> T choose(Class<T> family, T scalar) {
        String name = family.getName() + VECTOR_SUFFIX;
        try {
            return Platform.current().isVector()
                    ? family.cast(Class.forName(name).getDeclaredConstructor().newInstance())
                    : scalar;
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot load " + name, e);
        }
    }
}
