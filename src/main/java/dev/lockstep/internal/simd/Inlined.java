package dev.lockstep.internal.simd;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Marks a sweep that C2 may inline, because a call would cost much of its time. The build pads all other sweeps until
 * they are too long to inline, since a caller that inlines several can hit C2's node limit, and box. A warm-up must
 * call a marked sweep directly, or it may never be compiled by itself.
 */
@Target(ElementType.METHOD)
@interface Inlined {}
