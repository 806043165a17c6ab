/** Unchecked vector sweeps, their scalar twins, lane-wise functions, and the one-time choice of back end. */
package dev.lockstep.internal.simd;
