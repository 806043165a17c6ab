/** Argument checks, waiting for an executor, and scratch space for each thread. */
package dev.lockstep.internal.base;
