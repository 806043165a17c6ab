/** Where the weights lie, and the loops over rows. Knows nothing of why a coefficient is what it is. */
package dev.lockstep.internal.engine.layout;
