/** The online optimizer and the model it gives. */
@NullMarked
package dev.lockstep.sgd;

import org.jspecify.annotations.NullMarked;
