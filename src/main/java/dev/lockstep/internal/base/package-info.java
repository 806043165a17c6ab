/** Argument checks, and waiting for an executor. */
package dev.lockstep.internal.base;
