package dev.lockstep.spark;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Holds a stage's uid. Spark's base classes ask for it in their constructors, before Java lets a subclass set a field, so a
 * stage first puts it in a thread-local variable.
 */
@DefaultSerializer(JavaSerializer.class) // Kryo cannot write a record, and users broadcast stages.
record Uid(String name) implements Serializable {
    private static final ThreadLocal<String> UNDER_CONSTRUCTION = ThreadLocal.withInitial(() -> "");

    static Uid beforeConstruction(String name) {
        UNDER_CONSTRUCTION.set(name);
        return new Uid(name);
    }

    /** The field is null while the base classes are being constructed. */
    static String nameOf(@Nullable Uid field) {
        return field == null ? UNDER_CONSTRUCTION.get() : field.name;
    }
}
