/** Unchecked vector sweeps, their scalar forms, lane-wise functions, and the one-time choice of back end. */
package dev.lockstep.internal.simd;
