package dev.lockstep.internal.simd;

import java.io.IOException;
import java.io.InputStream;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Copies of a sweep's class that differ in one constant, which C2 then compiles in. Each has its own profile too. */
public final class Clones {
    private static final Map<List<Object>, Optional<?>> MADE = new ConcurrentHashMap<>();

    private Clones() {}

    /** Returns the vector form of a family for this constant, or nothing where a class loader does not show its bytes. */
    static <T> Optional<T> of(Class<T> family, Object constant) {
        return MADE.computeIfAbsent(
                        List.of(family, constant),
                        key -> define(MethodHandles.lookup(), family.getSimpleName() + Twins.VECTOR_SUFFIX, constant))
                .map(family::cast);
    }

    /** Returns an instance of a new copy of the named class, which must be in the lookup's package. */
    public static Optional<Object> define(MethodHandles.Lookup lookup, String name, Object constant) {
        try (InputStream in = lookup.lookupClass().getResourceAsStream(name + ".class")) {
            if (in == null) {
                return Optional.empty();
            }
            Class<?> copy = lookup.defineHiddenClassWithClassData(in.readAllBytes(), constant, true)
                    .lookupClass();
            Constructor<?> constructor = copy.getDeclaredConstructor();
            constructor.setAccessible(true);
            return Optional.of(constructor.newInstance());
        } catch (IOException | ReflectiveOperationException e) {
            throw new LinkageError("cannot copy " + name, e);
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
