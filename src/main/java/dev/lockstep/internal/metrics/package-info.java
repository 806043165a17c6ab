/** How well a model scores labelled rows. */
package dev.lockstep.internal.metrics;
