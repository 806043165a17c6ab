package dev.lockstep.internal.base;

import java.lang.ref.WeakReference;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Supplier;

/**
 * Scratch space for each thread. A plain {@link ThreadLocal} would let a pooled thread keep the library's class loader alive after a
 * redeploy. Here the thread holds its value only weakly, and the library holds it for as long as the thread lives.
 */
public final class PerThread<T> {
    private final Map<Thread, T> values = Collections.synchronizedMap(new WeakHashMap<>());

    @SuppressWarnings("ThreadLocalUsage") // Each instance is itself a constant.
    private final ThreadLocal<WeakReference<T>> cache = new ThreadLocal<>();

    private final Supplier<T> factory;

    public PerThread(Supplier<T> factory) {
        this.factory = factory;
    }

    /** Allocates and locks only on a thread's first call. */
    public T get() {
        WeakReference<T> cached = cache.get();
        T value = cached == null ? null : cached.get();
        return value != null ? value : create();
    }

    private T create() {
        T value = values.computeIfAbsent(Thread.currentThread(), thread -> factory.get());
        cache.set(new WeakReference<>(value));
        return value;
    }
}
