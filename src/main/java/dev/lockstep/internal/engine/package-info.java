/** A rule on a layout: folds, estimates, divergence, copies and merges. */
package dev.lockstep.internal.engine;
