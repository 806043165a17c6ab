package dev.lockstep.internal.base;

import java.lang.invoke.MethodHandles;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An accessor that an exported class registers from its static initialiser, so that internal code can reach members
 * that must not be public.
 */
public final class SharedAccessor<T> {
    private final Class<?> owner;

    /** The JVM's lock on the owner's initialisation makes this write visible to other threads. */
    private @Nullable T accessor;

    public SharedAccessor(Class<?> owner) {
        this.owner = owner;
    }

    public void share(T shared) {
        accessor = shared;
    }

    public T get() {
        T known = accessor;
        return known != null ? known : afterInitialising();
    }

    private T afterInitialising() {
        try {
            MethodHandles.lookup().ensureInitialized(owner);
            return Objects.requireNonNull(accessor);
        } catch (IllegalAccessException e) {
            throw new LinkageError("cannot initialise " + owner, e);
        }
    }
}
