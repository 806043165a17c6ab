/** The fused step of one chain, on state in someone else's array. Everything here is immutable. */
package dev.lockstep.internal.engine.kernel;
