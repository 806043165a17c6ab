/** The one training loop, its policy, and the sources of its rows. */
package dev.lockstep.internal.train;
