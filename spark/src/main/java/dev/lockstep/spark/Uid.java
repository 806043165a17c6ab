package dev.lockstep.spark;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A stage's name. Spark's base classes ask for it in their constructors, before Java lets a subclass set a field, so a
 * stage announces it to its own thread first.
 */
@DefaultSerializer(JavaSerializer.class) // Kryo cannot write a record, and users broadcast stages.
record Uid(String name) implements Serializable {
    private static final ThreadLocal<String> ANNOUNCED = ThreadLocal.withInitial(() -> "");

    static Uid announce(String name) {
        ANNOUNCED.set(name);
        return new Uid(name);
    }

    /** The field is null while the base classes are being constructed. */
    static String nameOf(@Nullable Uid field) {
        return field == null ? ANNOUNCED.get() : field.name;
    }
}
