package dev.lockstep.internal.simd;

import java.lang.reflect.Constructor;

/** Picks one of a family's three forms: {@code Name}, which is scalar, {@code NameSimd} or {@code NameSimdNoFma}. */
final class Twins {
    private Twins() {}

    static <T> T choose(Class<T> family, T scalar) {
        Platform platform = Platform.current();
        return platform.isVector() ? family.cast(create(Variants.of(family, platform.fma()))) : scalar;
    }

    static Object create(Class<?> type) {
        try {
            Constructor<?> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            return constructor.newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot create " + type.getName(), e);
        }
    }
}
