/** Unchecked vector sweeps, their scalar twins, and the one-time choice between them. Not part of the API. */
@NullMarked
package dev.lockstep.internal;

import org.jspecify.annotations.NullMarked;
