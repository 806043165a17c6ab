package dev.lockstep.internal.simd;

import java.io.IOException;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Copies of a sweep's class that differ in one constant, which C2 then compiles in. Each has its own profile too. */
public final class Clones {
    private static final Map<List<Object>, Object> MADE = new ConcurrentHashMap<>();
    private static final AtomicBoolean WARNED = new AtomicBoolean();

    private Clones() {}

    /** Returns the vector form of a family for this constant. The vector back end runs only if their bytes were read. */
    public static <T> T of(Class<T> family, Object constant) {
        return family.cast(MADE.computeIfAbsent(List.of(family, constant), key -> {
            try {
                return copy(
                        MethodHandles.lookup(),
                        Variants.of(family, Platform.current().fma()),
                        constant);
            } catch (IOException e) {
                throw new LinkageError("cannot copy the vector form of " + family.getName(), e);
            }
        }));
    }

    /** Returns the fastest form of a family that has no constant: {@code NameSimd} as the build derives it, or else the scalar one. */
    static <T> T choose(Class<T> family, T scalar) {
        Platform platform = Platform.current();
        return platform.isVector() ? family.cast(create(Variants.of(family, platform.fma()))) : scalar;
    }

    /** Returns an instance of a new copy of a warm-up driver's class, which is in the lookup's package; or the driver, if its bytes are gone. */
    @SuppressWarnings("unchecked") // The copy implements the same interfaces.
    static <T> Consumer<T> coldCopy(MethodHandles.Lookup lookup, Consumer<T> driver) {
        try {
            return (Consumer<T>) copy(lookup, driver.getClass(), 0);
        } catch (IOException e) {
            // Scalar code has no vectors to box, so it loses nothing.
            if (Platform.current().isVector() && !WARNED.getAndSet(true)) {
                Platform.warn("may still allocate after warmUp()", ClassFiles.reason(e), ClassFiles.CURE);
            }
            return driver;
        }
    }

    private static Object copy(MethodHandles.Lookup lookup, Class<?> type, Object constant) throws IOException {
        try {
            return create(lookup.defineHiddenClassWithClassData(ClassFiles.of(type), constant, true)
                    .lookupClass());
        } catch (IllegalAccessException e) {
            throw new LinkageError("cannot copy " + type.getName(), e);
        }
    }

    private static Object create(Class<?> type) {
        try {
            Constructor<?> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            return constructor.newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot create " + type.getName(), e);
        }
    }

    /** The same for a family whose vector form also runs as it is, with the count 0. */
    static int count(MethodHandles.Lookup copy) {
        return Objects.requireNonNullElse(constant(copy, Integer.class), 0);
    }

    /** The constant of the copy that this lookup is from. */
    static <T> T constant(MethodHandles.Lookup copy, Class<T> type) {
        try {
            return MethodHandles.classData(copy, ConstantDescs.DEFAULT_NAME, type);
        } catch (IllegalAccessException e) {
            throw new LinkageError("cannot read the constant of " + copy, e);
        }
    }
}
