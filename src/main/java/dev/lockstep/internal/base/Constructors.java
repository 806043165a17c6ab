package dev.lockstep.internal.base;

import java.lang.reflect.Constructor;

/** Makes instances of exported classes from other packages. A public constructor would be API. */
public final class Constructors {
    private Constructors() {}

    /** Calls the one constructor that takes so many arguments. */
    public static <T> T call(Class<T> type, Object... arguments) {
        try {
            for (Constructor<?> constructor : type.getDeclaredConstructors()) {
                if (constructor.getParameterCount() == arguments.length) {
                    constructor.setAccessible(true);
                    return type.cast(constructor.newInstance(arguments));
                }
            }
            throw new NoSuchMethodException();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot make a " + type, e);
        }
    }
}
