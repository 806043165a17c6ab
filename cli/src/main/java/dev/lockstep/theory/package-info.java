/** Experiments that set the theory of averaged SGD against the library, and the rows that they run on. */
@NullMarked
package dev.lockstep.theory;

import org.jspecify.annotations.NullMarked;
