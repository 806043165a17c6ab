package dev.lockstep.internal.simd;

import jdk.incubator.vector.VectorShape;

/** The vector shape of every sweep. Load this class only once the module is known to be there. */
final class Species {
    /** The JVM's widest, which {@code -XX:MaxVectorSize} narrows. */
    static final int BITS = VectorShape.preferredShape().vectorBitSize();

    private Species() {}

    static VectorShape shape() {
        return VectorShape.preferredShape();
    }
}
