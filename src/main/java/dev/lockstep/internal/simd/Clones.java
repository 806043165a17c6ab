package dev.lockstep.internal.simd;

import java.io.IOException;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** Copies of a sweep's class that differ in one constant, which C2 then compiles in. Each has its own profile too. */
public final class Clones {
    private static final Map<List<Object>, Object> MADE = new ConcurrentHashMap<>();
    private static final AtomicBoolean WARNED = new AtomicBoolean();

    private Clones() {}

    /** Returns the vector form of a family for this constant. The vector back end runs only if their bytes were read. */
    static <T> T of(Class<T> family, Object constant) {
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

    /** Returns an instance of a new copy of the warm-up's driver, which is in the lookup's package, or nothing if its bytes are gone. */
    public static Optional<Object> define(MethodHandles.Lookup lookup, Class<?> driver, Object constant) {
        try {
            return Optional.of(copy(lookup, driver, constant));
        } catch (IOException e) {
            // Scalar code has no vectors to box, so it loses nothing.
            if (Platform.current().isVector() && !WARNED.getAndSet(true)) {
                Platform.warn("may still allocate after warmUp()", ClassFiles.reason(e), ClassFiles.CURE);
            }
            return Optional.empty();
        }
    }

    private static Object copy(MethodHandles.Lookup lookup, Class<?> type, Object constant) throws IOException {
        try {
            return Twins.create(lookup.defineHiddenClassWithClassData(ClassFiles.of(type), constant, true)
                    .lookupClass());
        } catch (IllegalAccessException e) {
            throw new LinkageError("cannot copy " + type.getName(), e);
        }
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
