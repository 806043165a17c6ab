package dev.lockstep.internal.simd;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Marks a sweep that C2 may inline, because a call would cost it much of its time. The build pads all others until they are too long for that, since a caller
 * that takes in several can run out of room, and box. A warm-up must call a marked sweep directly, or it may never be compiled by itself.
 */
@Target(ElementType.METHOD)
@interface Inlined {}
