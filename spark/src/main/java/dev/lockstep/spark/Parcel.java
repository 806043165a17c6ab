package dev.lockstep.spark;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import java.io.Serializable;

/**
 * Wraps everything that is broadcast, shuffled, cached or collected, so that it uses Java's serialization under any {@code
 * spark.serializer}. Kryo cannot write a record or a lambda, and runs no {@code readObject}.
 */
@DefaultSerializer(JavaSerializer.class)
final class Parcel<T> implements Serializable {
    private static final long serialVersionUID = 1;

    @SuppressWarnings("serial") // Every content is serializable.
    final T content;

    Parcel(T content) {
        this.content = content;
    }
}
