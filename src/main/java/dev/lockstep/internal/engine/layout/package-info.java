/** How the weights are stored, and the loops over rows. Knows nothing of rules and losses. */
package dev.lockstep.internal.engine.layout;
