package dev.lockstep.internal.simd;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/** The vector shapes that the sweeps use. Load this class only once the vector module is known to be present. */
final class Species {
    static final int BITS = Math.min(512, VectorShape.preferredShape().vectorBitSize());
    static final VectorShape SHAPE = VectorShape.forBitSize(BITS);

    /** As many floats as a vector has doubles. */
    static final VectorSpecies<Float> HALF =
            VectorSpecies.of(float.class, VectorShape.forBitSize(Math.max(64, BITS / 2)));

    static final Class<? extends FloatVector> HALF_EXACT = HALF.vectorType().asSubclass(FloatVector.class);

    private Species() {}
}
