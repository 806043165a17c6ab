/** The online optimizer and the model it gives, with feature hashing and with snapshots for other threads. */
@NullMarked
package dev.lockstep.sgd;

import org.jspecify.annotations.NullMarked;
