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

/**
 * Copies of a sweep's class that differ in one constant, which C2 then compiles in. Each copy has its own profile too.
 * A <i>family</i> is a sweep's base class, which its scalar and vector forms share.
 */
public final class Clones {
    private static final Map<List<Object>, Object> MADE = new ConcurrentHashMap<>();
    private static final AtomicBoolean WARNED = new AtomicBoolean();

    private Clones() {}

    /**
     * Returns a family's vector form for this constant. The vector back end is chosen only if the class files could be
     * read.
     */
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

    /**
     * Returns the fastest form of a family that has no constant: the generated variant of its {@code Simd} class, or
     * else the scalar form.
     */
    static <T> T choose(Class<T> family, T scalar) {
        Platform platform = Platform.current();
        return platform.isVector() ? family.cast(create(Variants.of(family, platform.fma()))) : scalar;
    }

    /**
     * Returns an instance of a new copy of a warm-up driver's class, which must be in the lookup's package. Returns the
     * driver itself if its class file cannot be read.
     */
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

    /** Returns a clone's integer constant, or 0 if the class is running as the original. */
    static int count(MethodHandles.Lookup copy) {
        return Objects.requireNonNullElse(constant(copy, Integer.class), 0);
    }

    /** Returns the constant of the clone that this lookup comes from. */
    static <T> T constant(MethodHandles.Lookup copy, Class<T> type) {
        try {
            return MethodHandles.classData(copy, ConstantDescs.DEFAULT_NAME, type);
        } catch (IllegalAccessException e) {
            throw new LinkageError("cannot read the constant of " + copy, e);
        }
    }
}
