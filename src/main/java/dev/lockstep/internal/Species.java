package dev.lockstep.internal;

import jdk.incubator.vector.VectorShape;

/** The vector shape of every sweep. Load this class only once the module is known to be there. */
final class Species {
    /** Tests set the property to run, emulated, a width that their CPU lacks. */
    static final int BITS = Integer.getInteger(
            "lockstep.internal.bits", VectorShape.preferredShape().vectorBitSize());

    private Species() {}

    static VectorShape shape() {
        return VectorShape.forBitSize(BITS);
    }
}
