package dev.lockstep.internal.simd;

import jdk.incubator.vector.VectorShape;

/** The shape of every sweep: the JVM's widest. Load this class only once the module is known to be there. */
final class Species {
    static final VectorShape SHAPE = VectorShape.preferredShape();
    static final int BITS = SHAPE.vectorBitSize();

    private Species() {}
}
