/** From a row's scores to the coefficients of its update. Knows nothing of memory or vectors. */
package dev.lockstep.internal.engine.rule;
