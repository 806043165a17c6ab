/** The online optimizer and the model it gives, with hashing before it and snapshots for other threads. */
@NullMarked
package dev.lockstep.sgd;

import org.jspecify.annotations.NullMarked;
